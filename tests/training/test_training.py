import sys
from importlib import import_module

import lightgbm
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from typer.testing import CliRunner

from metaal import Loop, MetaalError, compare, load_policy, train
from metaal.cli import app
from metaal.datasets import Dataset
from metaal.datasets.synthetic import synthetic_task
from metaal.envs import COLUMNS, LabelingEnv
from metaal.policies import Policy
from metaal.training.boosting import as_trees
from metaal.training.checkpoint import Checkpoint
from metaal.training.examples import ExampleTrainer
from metaal.training.judge import Judge
from metaal.training.trials import corrected, group_sums

FEATURES = COLUMNS[:-1]
QUICK = {"budget": 12, "batch_size": 4, "pool_size": 100, "test_size": 100, "workers": 1, "progress": False}
FEATURE_TABLE = np.random.default_rng(0).normal(size=(500, len(FEATURES))).astype(np.float32)


def linear(**weights):
    return Policy.linear(weights).widened(FEATURES)


def test_exported_trees_score_as_lightgbm_does():
    table = lightgbm.Dataset(FEATURE_TABLE, FEATURE_TABLE[:, 0] * FEATURE_TABLE[:, 5])
    booster = lightgbm.train({"verbose": -1, "num_threads": 1}, table, 20)
    np.testing.assert_allclose(
        as_trees(booster).score(FEATURE_TABLE), booster.predict(FEATURE_TABLE), atol=1e-4
    )


def test_the_network_scores_as_its_policy_file_does():
    pytest.importorskip("stable_baselines3")
    import torch

    from metaal.training.network import Extractor
    from metaal.training.scorer import hidden_sizes

    policy = load_policy("ppo")
    extractor = Extractor(len(FEATURES), hidden_sizes(policy.terms))
    scorer = extractor.scorer
    scorer.load(policy.terms, torch.from_numpy(3 * FEATURE_TABLE + 1))
    observation = torch.from_numpy(np.c_[FEATURE_TABLE, np.arange(500) > 0].astype(np.float32))
    scores = extractor.forward_actor(observation[None])[0].detach().numpy()
    assert scores[0] < -1e6
    np.testing.assert_allclose(scores[1:], policy.score(FEATURE_TABLE)[1:], atol=1e-3)
    np.testing.assert_allclose(
        policy.with_terms(scorer.terms()).score(FEATURE_TABLE)[1:], scores[1:], atol=1e-3
    )


def test_ppo_improves_a_bad_policy():
    pytest.importorskip("stable_baselines3")
    settings = QUICK | {"learners": "quick_logistic", "budget": 8, "batch_size": 2}
    start = linear(outlier_score=0.3)
    policy = train([], method="ppo", episodes=500, start=start, **settings)
    weights = dict(zip(FEATURES, policy.terms[0].weights, strict=True))
    assert weights["outlier_score"] < 0.3
    assert policy.provenance.results["differences"]["the policy it started from"][0] > 0


def regression_named(method):
    if method == "network":
        pytest.importorskip("torch")
    module, name = {"network": ("scorer", "network_for_gains"), "lightgbm": ("boosting", "trees_for_gains")}[
        method
    ]
    return getattr(import_module(f"metaal.training.{module}"), name)


def made_up_trials(worth, noise, n=1500):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(n, 12, len(FEATURES))).astype(np.float32)
    members = rng.random((n, 16, 12)) < 0.3
    gains = group_sums(worth(features), members) + noise * rng.normal(size=(n, 16))
    return [features, members, gains.astype(np.float32)]


@pytest.mark.parametrize("method", ["lightgbm", "network"])
def test_the_correction_finds_what_single_rows_are_worth_from_the_gains_of_groups(method):
    start = linear(confidence=1)
    trials = made_up_trials(lambda table: 0.2 * (table[..., 0] + table[..., 3]), noise=0.5)
    policy = start.with_terms(corrected(start, regression_named(method), trials))
    correction = policy.score(FEATURE_TABLE) - start.score(FEATURE_TABLE)
    assert np.corrcoef(correction, FEATURE_TABLE[:, 3])[0, 1] > 0.8


@pytest.mark.parametrize("method", ["lightgbm", "network"])
def test_trials_that_are_all_noise_leave_the_policy_nearly_as_it_was(method):
    start, trials = linear(confidence=1), made_up_trials(lambda table: 0 * table[..., 0], noise=1)
    policy = start.with_terms(corrected(start, regression_named(method), trials))
    assert np.corrcoef(policy.score(FEATURE_TABLE), start.score(FEATURE_TABLE))[0, 1] > 0.95


def test_trials_improve_a_bad_policy():
    settings = QUICK | {"learners": "quick_logistic", "budget": 30, "batch_size": 10, "test_size": 300}
    policy = train([], episodes=120, start=linear(outlier_score=1, margin=1), **settings)
    assert policy.provenance.results["differences"]["the policy it started from"][0] > 0


def test_the_ranker_learns_from_its_teacher():
    teacher = linear(margin=-1, density=1)
    student = train([], teacher=teacher, episodes=96, **QUICK)
    env = LabelingEnv(tasks=[])
    env.reset(seed=0)
    features = [env.step(100)[0] for _ in range(10)][-1][:, :-1]
    assert spearmanr(student.score(features), teacher.score(features)).statistic > 0.7


def test_data_in_memory_serves_too(blobs):
    policy = train({"blobs": blobs, "turned": (-blobs[0], blobs[1])}, episodes=16, held_out="turned", **QUICK)
    assert list(policy.provenance.datasets) == ["blobs", "turned"]


def test_an_ignored_column_plays_no_part(blobs):
    table = pd.DataFrame(blobs[0]).add_prefix("x").assign(label=blobs[1])
    leaky = train(table.assign(outcome=blobs[1]), ignore="outcome", episodes=8, **QUICK)
    assert leaky == train(table, episodes=8, **QUICK)


def test_the_same_seed_gives_the_same_policy():
    first, second = (train([], episodes=16, **QUICK).to_json() for _ in range(2))
    assert first == second


def test_an_interrupted_training_resumes(tmp_path, monkeypatch):
    practice, calls = ExampleTrainer.practice, []

    def interrupted(self, progress):
        calls.append(progress)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return practice(self, progress)

    monkeypatch.setattr(ExampleTrainer, "practice", interrupted)
    recipe = {"episodes": 32, "out": tmp_path / "policy.json", **QUICK}
    with pytest.raises(KeyboardInterrupt):
        train([], **recipe)
    with pytest.raises(MetaalError, match="other data or settings"):
        train([], **recipe, seed=1)
    resumed = train([], **recipe)
    assert calls == [0, 0.25, 0.5, 0.5, 0.75]
    assert resumed == train([], **recipe | {"out": None})
    assert [path.name for path in tmp_path.iterdir()] == ["policy.json"]


def test_resuming_with_another_limit_judges_all_checkpoints_on_the_same_jobs(tmp_path, monkeypatch):
    def later_is_better_but_more_jobs_are_harder(self, strategy, draw=0):
        episodes = strategy.provenance.episodes if isinstance(strategy, Policy) else 0
        if (episodes, self.n_runs) == (32, 12):
            raise KeyboardInterrupt
        return episodes - 1000.0 * self.n_runs + np.arange(self.n_runs)

    monkeypatch.setattr(Judge, "areas", later_is_better_but_more_jobs_are_harder)
    monkeypatch.setattr(ExampleTrainer, "practice", lambda self, progress: 16)
    with pytest.raises(KeyboardInterrupt):
        train([], episodes=32, out=tmp_path / "policy.json", **QUICK)
    assert train([], episodes=960, out=tmp_path / "policy.json", **QUICK).provenance.episodes == 960


@pytest.mark.parametrize(("loss", "kept"), [(0.1, 32), (10, 16)])
def test_the_latest_checkpoint_is_kept_unless_it_is_clearly_worse(loss, kept, monkeypatch):
    def noisy_and_declining(self, strategy, draw=0):
        episodes = strategy.provenance.episodes if isinstance(strategy, Policy) else 0
        luck = np.random.default_rng(episodes).normal(size=self.n_runs)
        return luck - luck.mean() - loss * episodes / 16

    monkeypatch.setattr(Judge, "areas", noisy_and_declining)
    monkeypatch.setattr(ExampleTrainer, "practice", lambda self, progress: 16)
    assert train([], episodes=32, **QUICK).provenance.episodes == kept


def test_practice_from_before_the_first_checkpoint_is_not_inherited(tmp_path):
    Checkpoint.resume(tmp_path, "a recipe", linear(margin=-1))
    (tmp_path / "examples-000000.npz").touch()
    Checkpoint.resume(tmp_path, "another recipe", linear(margin=-1))
    assert [path.name for path in tmp_path.iterdir()] == ["state.json"]


@pytest.mark.parametrize("theirs", ["policy.json", "policy.json.checkpoint/notes.txt"])
def test_files_that_training_did_not_make_are_left_alone(theirs, tmp_path):
    (tmp_path / theirs).parent.mkdir(exist_ok=True)
    (tmp_path / theirs).write_text('{"mine": 1}')
    with pytest.raises(MetaalError, match=r"not a policy|in the way"):
        train([], episodes=8, out=tmp_path / "policy.json", **QUICK)
    assert (tmp_path / theirs).read_text() == '{"mine": 1}'


def test_a_training_that_changed_nothing_says_so(monkeypatch):
    monkeypatch.setattr("metaal.training.methods.corrected", lambda start, *_: start.terms)
    policy = train([], episodes=8, start="learned", **QUICK)
    assert str(policy).startswith("Training changed nothing")
    assert "started from" not in policy.provenance.results["differences"]
    assert policy.provenance.settings["start"] == "learned"


def test_training_starts_from_plain_margin_and_follows_each_refit(monkeypatch):
    players, practice = [], ExampleTrainer.practice

    def watched(self, progress):
        players.append(self.policy)
        return practice(self, progress)

    monkeypatch.setattr(ExampleTrainer, "practice", watched)
    policy = train([], episodes=48, **QUICK | {"budget": 20, "batch_size": 10})
    weights = dict(zip(FEATURES, players[0].terms[0].weights, strict=True))
    assert [name for name, weight in weights.items() if weight] == ["margin"]
    assert policy.provenance.settings["start"] == "margin"
    assert len({player.to_json() for player in players}) > 1


def test_new_features_start_with_no_weight(monkeypatch):
    monkeypatch.setattr("metaal.training.methods.corrected", lambda start, *_: start.terms)
    features = {"row": lambda pool, rows: rows}
    policy = train([], episodes=8, start="learned", features=features, **QUICK)
    assert "row" in policy.features
    picks = [Loop(FEATURE_TABLE, strategy=one, features=features).ask(5) for one in (policy, "learned")]
    np.testing.assert_array_equal(*picks)


def test_a_policy_lists_the_subset_that_it_was_trained_on():
    policy = train([], episodes=8, features=["margin", "rejections"], **QUICK)
    assert policy.features == ["margin", "rejected_likeness"]


def test_a_policy_learns_that_cheap_rows_pay():
    settings = QUICK | {"learners": "quick_logistic", "budget": 30, "batch_size": 10, "test_size": 300}
    policy = train([], episodes=48, priced=1, features=["margin"], **settings)
    cost = np.geomspace(1, 10, len(FEATURE_TABLE))
    loop = Loop(FEATURE_TABLE, "logistic", policy, cost=cost)
    loop.tell(range(20), FEATURE_TABLE[:20, 0] > 0)
    assert cost[loop.ask(10)].mean() < 0.6 * cost.mean()


def test_a_cluster_gives_the_same_policy():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(protocol="tcp", host="127.0.0.1", **options) as cluster:
        there = train([], episodes=16, scheduler=cluster.scheduler_address, **QUICK)
    assert there == train([], episodes=16, **QUICK)


def test_the_policy_is_not_written_over_or_among_the_data(tmp_path):
    table = tmp_path / "a.csv"
    pd.DataFrame({"x": FEATURE_TABLE[:, 0], "label": np.arange(500) % 2}).to_csv(table, index=False)
    with pytest.raises(MetaalError, match="overwrite it"):
        train(table, out=table, episodes=1, **QUICK)
    with pytest.raises(MetaalError, match="read as data"):
        train(tmp_path, out=tmp_path / "policy.json", episodes=1, **QUICK)


@pytest.mark.parametrize("method", ["lightgbm", "network", "ppo"])
def test_a_policy_trained_on_two_files_serves_on_a_third(method, tmp_path):
    if method != "lightgbm":
        pytest.importorskip("stable_baselines3")
    tasks = {name: synthetic_task(np.random.default_rng(seed), 200) for seed, name in enumerate("abc")}
    for name, task in tasks.items():
        pd.DataFrame(task.X).add_prefix("x").assign(kind=task.y).to_csv(tmp_path / f"{name}.csv", index=False)
    (tmp_path / "env.toml").write_text("budget = 8\nbatch_size = 4\npool_size = 100\ntest_size = 50\n")
    out = tmp_path / "policy.json"
    arguments = [tmp_path / "a.csv", tmp_path / "b.csv", "--env", tmp_path / "env.toml", "--out", out]
    options = f"--method {method} --from learned --label kind --episodes 16 --workers 1 --held-out b"
    result = CliRunner().invoke(
        app, ["train", *map(str, arguments), *options.split()], catch_exceptions=False
    )
    assert "held-out data (b; " in result.output
    assert "margin" in result.output
    assert {"a", "b"} < set(load_policy(out).provenance.datasets)
    assert str(tmp_path) not in out.read_text()
    assert len(Loop(tasks["c"].X, strategy=out).ask(5)) == 5
    comparison = compare(
        tmp_path / "c.csv", strategies=[out, "random"], label="kind", seeds=2, budget=20, workers=1
    )
    assert "policy" in str(comparison)


@pytest.mark.parametrize("method", ["lightgbm", "ppo"])
def test_a_regression_policy_trains_and_knows_its_task(method):
    if method == "ppo":
        pytest.importorskip("stable_baselines3")
    policy = train("diabetes", method=method, task="regression", learners="linear", episodes=16, **QUICK)
    assert "half of the rows of diabetes" in str(policy)
    assert "lcmd" in str(policy)
    loop = Loop(FEATURE_TABLE, "linear", policy, task="regression")
    loop.tell(range(20), FEATURE_TABLE[:20, 0])
    assert len(loop.explain(loop.ask(5))) == 5
    with pytest.raises(MetaalError, match="regression policy"):
        Loop(FEATURE_TABLE, strategy=policy)


def test_ppo_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(MetaalError, match=r"pip install \"\.\[rl\]\""):
        train(method="ppo")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"method": "dqn"}, "ppo, lightgbm"),
        ({"definition": "x.toml"}, "no environment setting"),
        ({"minutes": 0}, "above 0"),
        ({"data": Dataset("ids", FEATURE_TABLE, np.arange(500))}, "500 classes in 500 rows"),
        ({"teacher": "lerned"}, "shipped policy: learned"),
        ({"workers": 0}, "number of workers"),
        ({"data": FEATURE_TABLE}, "Give a file"),
        ({"data": "iris", "held_out": "wine"}, "called 'wine'"),
        ({"out": "."}, "is a folder"),
        ({"data": "iris", "held_out": ["wine"]}, "no dataset to hold out"),
        ({"data": ["iris", "wine"], "held_out": ["iris", "wine"]}, "Every dataset"),
    ],
)
def test_bad_arguments_are_refused_before_any_training(arguments, cause):
    with pytest.raises(MetaalError, match=cause):
        train(**{"episodes": 1} | arguments)
