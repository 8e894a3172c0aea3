from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.datasets import make_classification, make_regression
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import metaal
from metaal.comparison import Comparison, runs
from metaal.datasets import Dataset, split_dataset
from metaal.simulation import Simulation
from metaal.tables import write_table

X, y = make_classification(240, 6, n_informative=4, n_classes=3, random_state=0)
TASK = Dataset("blobs", X, y)


def compare(data=TASK, strategies="margin", **settings):
    return metaal.compare(data, strategies, **{"learner": "logistic", "seeds": 2, "budget": 20, **settings})


def numbers(comparison):
    return comparison.runs.drop(columns=["query_seconds", "fit_seconds"])


@pytest.fixture
def simulated(monkeypatch):
    """Grows by one for each run that is really made. Leaves out the report, which is slow to draw."""
    made, simulate = [], runs.simulate
    monkeypatch.setattr(runs, "simulate", lambda *arguments: made.append(1) or simulate(*arguments))
    monkeypatch.setattr(Comparison, "save", lambda *arguments: None)
    return made


def test_a_run_is_a_loop_on_the_seeds_split():
    split = split_dataset(TASK, 1)
    loop = metaal.Loop(split.pool.X, "logistic", "margin", seed=1)
    for size in (10, 10, 5):
        rows = loop.ask(size)
        loop.tell(rows, split.pool.y[rows])
    predicted = (
        LogisticRegression().fit(split.pool.X[loop.labeled], split.pool.y[loop.labeled]).predict(split.test.X)
    )
    last = compare(budget=25).runs.query("strategy == 'margin' and seed == 1").iloc[-1]
    assert last["labels"] == 25
    assert last["accuracy"] == pytest.approx(metrics.accuracy_score(split.test.y, predicted))
    assert last["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(split.test.y, predicted)
    )
    assert last["macro_f1"] == pytest.approx(metrics.f1_score(split.test.y, predicted, average="macro"))


def test_junk_is_rejected_and_costs_a_label():
    seen = []

    def spy(pool, n, rng):
        seen.append((len(pool.labeled), len(pool.rejected)))
        return pool.sample(n, rng)

    compare(strategies=[spy], flaw="junk", budget=40, seeds=1)
    assert [sum(counts) for counts in seen] == [0, 10, 20, 30]
    assert seen[-1][1] > 0


@pytest.mark.parametrize(("flaw", "direction"), [("overconfident", 1), ("underconfident", -1)])
def test_tempering_changes_confidence_and_no_prediction(flaw, direction):
    sound, flawed = (
        Simulation(split_dataset(TASK, 0), "logistic", "random", flaw=its) for its in ("none", flaw)
    )
    for simulation in (sound, flawed):
        simulation.answer(np.arange(30))
    before, after = (simulation.loop.pool().proba(np.arange(50)) for simulation in (sound, flawed))
    assert (direction * (after.max(1) - before.max(1)) > 0).all()
    assert after.sum(1) == pytest.approx(1)
    assert (sound.outcome().test_predictions == flawed.outcome().test_predictions).all()


def test_a_simulation_predicts_whenever_it_has_no_labels():
    simulation = Simulation(split_dataset(TASK, 0), "logistic", "random")
    simulation.answer(np.arange(30))
    simulation.loop.forget(np.arange(30))
    assert simulation.outcome().test_predictions.tolist() == [0] * 80


def test_a_small_pool_keeps_its_last_score():
    comparison = compare({"small": (X[:30], y[:30]), "large": (X, y)}, budget=40)
    small = comparison.curves()[0]
    assert (small[..., 1] == small[..., 3]).all()
    assert comparison.labels.tolist() == [10, 20, 30, 40]
    assert "small ran out" in comparison.warnings[0]


def test_regression_gains_do_not_depend_on_the_unit_of_a_target():
    first, (other, target) = (make_regression(150, 4, noise=20, random_state=seed) for seed in (0, 1))
    settings = {"strategies": "lcmd", "task": "regression", "learner": "linear"}
    meters, millimeters = (compare([first, (other, unit * target)], **settings).table for unit in (1, 1000))
    assert meters.loc["lcmd", "gain"] == pytest.approx(millimeters.loc["lcmd", "gain"])
    assert meters.loc["lcmd", "gain"] == pytest.approx(meters["score"]["random"] - meters["score"]["lcmd"])
    assert meters["score"].is_monotonic_increasing


def test_a_table_in_memory_may_hold_text_and_gaps():
    table = pd.DataFrame(
        {
            "size": X[:, 0],
            "shade": np.array(["red", "blue", "pink", "rose"])[y + (y == 2) * (X[:, 1] > 0)],
            "label": y.astype(str),
        }
    )
    table.loc[3, "size"] = np.nan
    assert compare(table, budget=40).table["final"].min() > 0.9


def test_an_own_metric_gets_the_users_labels_and_decides_the_table():
    names, seen = np.array(["low", "mid", "top"])[y], set()

    def top_recall(truth, predicted):
        seen.update([*truth, *predicted])
        return metrics.recall_score(truth, predicted, labels=["top"], average="macro")

    comparison = compare((X, names), metric=top_recall)
    assert seen == {"low", "mid", "top"}
    assert comparison.table["score"]["margin"] == pytest.approx(
        comparison.runs.query("strategy == 'margin'")["top_recall"].mean()
    )
    assert "Score: top_recall" in str(comparison)


@pytest.mark.parametrize(("suffix", "kind"), [("csv", int), ("csv", bool), ("parquet", int)])
def test_a_metric_of_scikit_learn_finds_its_positive_class_in_a_file(tmp_path, suffix, kind):
    write_table(
        pd.DataFrame(X, columns=list("abcdef")).assign(label=(y % 2).astype(kind)),
        tmp_path / f"rows.{suffix}",
    )
    assert 0.1 < compare(tmp_path / f"rows.{suffix}", metric=metrics.f1_score).table["score"].min() < 1


def test_an_own_loss_gains_by_falling():
    by_loss, by_score = compare(metric=metrics.zero_one_loss).table, compare().table
    assert list(by_loss.index) == list(by_score.index)
    assert by_loss["gain"]["margin"] == pytest.approx(by_score["gain"]["margin"])


def test_a_strategy_sees_the_signals_and_the_learner_does_not():
    seen = []

    def spy(pool, n, rng):
        seen.append((set(pool.signals["source"]), pool.data.matrix.shape[1]))
        return pool.sample(n, rng)

    table = pd.DataFrame(X).assign(source=["a", "b"] * 120, label=y)
    compare(table, [spy], signals="source", seeds=1)
    assert seen[0] == ({"a", "b"}, 6)


def test_budgets_and_curves_go_by_cost():
    def cheapest_first(pool, n, rng):
        return pool.open[np.argsort(pool.cost[pool.open])[:n]]

    table = pd.DataFrame(X).assign(price=[1, 10] * 120, label=y)
    comparison = compare(table, [cheapest_first], cost="price", budget=60, batch_size=5, seeds=6)
    ends = comparison.runs.groupby(["strategy", "seed"]).last()
    assert ends.loc["cheapest_first", "labels"].tolist() == [60] * 6
    assert ends.loc["random", "labels"].max() <= 25
    assert comparison.mean_curves.index[-1] == 60
    run = comparison.runs.query("strategy == 'random' and seed == 0")
    assert comparison.curves()[0, 0, 1, 9] == pytest.approx(np.interp(30, run["cost"], run["accuracy"]))
    assert comparison.verdict.startswith("cheapest_first beats random")
    assert "units of cost" in comparison.verdict


def test_a_pipeline_gets_the_rows_as_numbers():
    table = pd.DataFrame(X).assign(shade=["red", "blue"] * 120, label=y)
    pipeline = make_pipeline(FunctionTransformer(unchanged), LogisticRegression(max_iter=300))
    assert compare(table, learner=pipeline).table["score"].equals(compare(table).table["score"])


def test_patients_with_near_identical_rows_give_no_lead():
    rng, who = np.random.default_rng(0), np.repeat(np.arange(90), 8)
    rows = rng.normal(size=(90, 10))[who] + 0.05 * rng.normal(size=(720, 10))
    data = rows, rng.integers(2, size=90)[who]
    settings = {"strategies": "coreset", "learner": KNeighborsClassifier(1), "seeds": 5, "budget": 60}
    by_row, by_default = compare(data, group="none", **settings), compare(data, **settings)
    assert by_row.table["final"].min() > 0.7
    assert by_default.verdict.startswith("No strategy")
    assert by_default.table["final"].max() < 0.6


@pytest.mark.parametrize("name", ["runs.csv", "curves.png", "report.html", "finished.jsonl"])
def test_a_file_that_no_comparison_wrote_is_replaced_only_on_request(tmp_path, simulated, name):
    (tmp_path / name).write_text("my own")
    with pytest.raises(metaal.MetaalError, match=f"{name} exists.*--overwrite"):
        compare(out=tmp_path)
    assert ((tmp_path / name).read_text(), simulated) == ("my own", [])
    compare(out=tmp_path, overwrite=True, seeds=1)
    assert b"my own" not in (tmp_path / "finished.jsonl").read_bytes()


def test_more_seeds_and_strategies_reuse_what_still_holds(tmp_path, simulated):
    compare(out=tmp_path)
    extended = compare(strategies="margin,entropy", seeds=3, target=0.5, out=tmp_path)
    assert len(simulated) == 9
    pd.testing.assert_frame_equal(numbers(extended), numbers(compare(strategies="margin,entropy", seeds=3)))


@pytest.mark.parametrize(
    "change",
    [
        {"budget": 30},
        {"batch_size": 5},
        {"pool_size": 50},
        {"flaw": "noisy"},
        {"metric": metrics.matthews_corrcoef},
        {"data": replace(TASK, groups=np.arange(240) // 2)},
        {"flaw": "overconfident"},
        {"learner": LogisticRegression(C=2)},
        {"data": replace(TASK, X=2 * X)},
        {"data": replace(TASK, y=np.roll(y, 1))},
    ],
)
def test_runs_made_otherwise_are_not_reused(tmp_path, simulated, change):
    settings = {"learner": LogisticRegression(), "seeds": 1, "out": tmp_path}
    for changes, total in (({}, 2), ({}, 2), (change, 4)):
        compare(**{**settings, **changes})
        assert len(simulated) == total


def unchanged(X):
    return X


def first_rows(pool, n, rng):
    return pool.open[:n]


def test_runs_of_the_users_own_code_are_not_reused(tmp_path, simulated):
    learner = make_pipeline(FunctionTransformer(unchanged), LogisticRegression())
    for _ in range(2):
        compare(strategies=[first_rows], seeds=1, out=tmp_path)
        compare(learner=learner, seeds=1, out=tmp_path)
    assert len(simulated) == 2 + 2 + 1 + 2


def test_an_interruption_loses_only_the_run_under_way(tmp_path, simulated, monkeypatch):
    simulate = runs.simulate

    def interrupted(*arguments):
        if len(simulated) == 3:
            raise KeyboardInterrupt
        return simulate(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(runs, "simulate", interrupted)
        compare(out=tmp_path)
    journal = tmp_path / "finished.jsonl"
    journal.write_bytes(journal.read_bytes()[:-9])
    compare(out=tmp_path)
    resumed = compare(out=tmp_path)
    assert len(simulated) == 5
    pd.testing.assert_frame_equal(numbers(resumed), numbers(compare()))


def test_the_numbers_are_the_same_on_one_worker_two_and_a_cluster():
    class Counting:
        calls = 0

        def __call__(self, pool, n, rng):
            self.calls += 1
            return pool.open[self.calls :][:n]

    settings = {"strategies": ["badge", Counting()], "learner": ExtraTreesClassifier(3)}
    alone = numbers(compare(**settings, workers=1))
    pd.testing.assert_frame_equal(alone, numbers(compare(**settings, workers=2)))
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, dashboard_address=None) as cluster:
        pd.testing.assert_frame_equal(
            alone, numbers(compare(**settings, scheduler=cluster.scheduler_address))
        )
        assert cluster.scheduler.n_tasks >= 6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"strategies": "margn"}, "Did you mean 'margin'"),
        ({"strategies": "random"}, "nothing to compare"),
        ({"strategies": [lambda pool, n, rng: [0] * n]}, "on blobs, seed 0: The strategy must return"),
        ({"learner": "logistc"}, "Did you mean"),
        ({"seeds": 0}, "number of seeds"),
        ({"seeds": 10**9}, "limit"),
        ({"workers": 0}, "number of workers"),
        ({"batch_size": 50}, "more than the budget"),
        ({"flaw": "junky"}, "Did you mean 'junk'"),
        ({"task": "ranking"}, "no task"),
        ({"metric": "rmse"}, "no classification metric"),
        ({"metric": metrics.f1_score}, "f1_score fails on the labels of blobs.*multiclass"),
        ({"metric": metrics.get_scorer("accuracy")}, "not a scorer"),
        ({"data": pd.DataFrame(X).assign(label=y), "signals": "label"}, "must hide"),
        ({"target": 90}, "fraction"),
        ({"label_price": 1}, "and of an error"),
        ({"label_price": float("nan"), "error_price": 1}, "above 0"),
        ({"data": []}, "no dataset"),
        ({"data": X}, r"tuple \(X, y\)"),
        ({"data": (X, y[:-1])}, "240 rows but y has 239"),
        ({"data": (X, 0 * y)}, "two different labels"),
        ({"data": (X, X[:, 0])}, "regression"),
        ({"data": [TASK, (X, y)]}, "the same data"),
        ({"data": (X, y), "task": "regression", "learner": "linear"}, "no regression strategy"),
    ],
)
def test_bad_input_is_refused_by_name(settings, message):
    with pytest.raises(metaal.MetaalError, match=message):
        compare(**settings)


def test_results_stay_out_of_the_data_folder(tmp_path):
    with pytest.raises(metaal.MetaalError, match="outside"):
        compare(tmp_path, out=tmp_path / "results")
    assert not list(tmp_path.iterdir())
