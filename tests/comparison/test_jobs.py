"""Comparisons of each kind of job, from files as a user has them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_multilabel_classification
from sklearn.metrics import f1_score, mean_absolute_error

import metaal
from metaal.comparison.runs import TEST_SIZE
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets
from metaal.policies import Policy


def page(comparison, folder):
    comparison.save(folder)
    return (folder / "report.html").read_text(encoding="utf-8")


def test_tags_are_scored_as_scikit_learn_scores_a_loop():
    X, Y = make_multilabel_classification(150, 8, n_classes=3, random_state=0)
    comparison = metaal.compare((X, Y), "closest_tag", task="multilabel", seeds=1, budget=20)
    split = split_dataset(load_datasets((X, Y), task="multilabel")[0], 0, test_size=TEST_SIZE)
    loop = metaal.Loop(split.pool.X, strategy="random", task="multilabel", classes=[0, 1, 2])
    for _ in range(2):
        rows = loop.ask(10)
        loop.tell(rows, [np.flatnonzero(tags).tolist() for tags in split.pool.y[rows]])
    predicted = [np.isin(range(3), tags) for tags in loop.predict(split.test.X)]
    assert comparison.runs["micro_f1"].iloc[-1] == pytest.approx(
        f1_score(split.test.y, predicted, average="micro")
    )


def test_entities_go_by_the_words_read(tmp_path):
    rng = np.random.default_rng(0)
    names = ["".join(rng.choice(list("abcdefgh"), 5)).title() for _ in range(60)]
    words = rng.choice(["so", "then", "we", "all", "had", "left"], (60, 8))
    texts = [
        f"{name} met {' '.join(its[: 2 + row % 7])}"
        for row, (name, its) in enumerate(zip(names, words, strict=True))
    ]
    table = pd.DataFrame(
        {"text": texts, "spans": [[{"start": 0, "end": 5, "label": f"P{row % 9 > 0}"}] for row in range(60)]}
    )
    table.to_json(tmp_path / "people.jsonl", orient="records", lines=True)
    settings = {"task": "entities", "embed": "none", "seeds": 1, "budget": 100, "batch_size": 5}
    comparison = metaal.compare(tmp_path / "people.jsonl", "mnlp", **settings)
    last = comparison.runs.iloc[-1]
    assert 4 * last["labels"] <= last["cost"] <= 10 * last["labels"]
    assert comparison.table["final"].min() > 0.6
    assert "100 words in batches of 5" in str(comparison)


def test_suggestions_are_scored_on_the_whole_pool():
    X, y = make_classification(100, 5, class_sep=3, flip_y=0, random_state=0)
    table = pd.DataFrame(X).assign(guess=np.where(np.arange(100) % 5, y, 1 - y), label=y)
    settings = {"suggestions": "guess", "seeds": 1, "budget": 100, "batch_size": 25}
    comparison = metaal.compare(table, "confident_learning", **settings)
    assert comparison.runs["accuracy"].min() > 0.8
    assert comparison.table["final"].tolist() == [1, 1]
    assert "80.0% of those are right" in str(comparison)


def test_a_search_reports_where_a_loop_with_that_recall_stops(tmp_path):
    X, y = make_classification(400, 5, weights=[0.85], class_sep=2, flip_y=0, random_state=0)
    comparison = metaal.compare((X, y), "highest_probability", find="1", recall=0.8, seeds=1, batch_size=20)
    pool = split_dataset(load_datasets((X, y), group="none")[0], 0, test_size=0).pool
    loop, read = metaal.Loop(pool.X, strategy="highest_probability", find=1, recall=0.8), []
    while len(rows := loop.ask(20)):
        loop.tell(rows, pool.y[rows])
        read += pool.y[rows].tolist()
    row = comparison.table.loc["highest_probability"]
    assert row["read_at_stop"] == len(read) / 400 < 1
    assert row["recall_at_stop"] == pytest.approx(sum(read) / y.sum())
    assert row["read_at_recall"] == pytest.approx(
        np.searchsorted(np.cumsum(read), 0.8 * y.sum()) / 400, abs=0.03
    )
    assert comparison.table.loc["random", "read_at_recall"] == pytest.approx(0.8, abs=0.12)
    assert "Recall by rows read" in page(comparison, tmp_path)


def test_a_search_with_a_budget_makes_no_claim_beyond_it():
    X, y = make_classification(400, 5, weights=[0.85], random_state=0)
    comparison = metaal.compare((X, y), "highest_probability", find=1, seeds=2, budget=20)
    assert comparison.table["read_at_stop"].isna().all()
    assert "does not always reach 95% recall" in comparison.verdict
    with pytest.raises(metaal.MetaalError, match=r"no class in data called 'yes'.*0, 1"):
        metaal.compare((X, y), "highest_probability", find="yes")


def test_a_policy_gets_its_own_feature(blobs):
    calls, policy = [], Policy.linear({"first": 1}, "classification")

    def first(pool, rows):
        calls.append(len(rows))
        return -rows

    settings = {"learner": "logistic", "seeds": 1, "budget": 20}
    with pytest.raises(metaal.MetaalError, match="'first'"):
        metaal.compare(blobs, {"mine": policy}, **settings)
    assert (
        "mine" in metaal.compare(blobs, {"mine": policy}, features={"first": first}, **settings).table.index
    )
    assert calls


def test_an_own_error_is_relative_across_datasets_and_keeps_its_unit_in_one():
    rng = np.random.default_rng(0)
    X, other = rng.normal(size=(2, 90, 3))
    y = X.sum(1) + rng.normal(size=90)
    settings = {
        "task": "regression",
        "learner": "linear",
        "metric": mean_absolute_error,
        "seeds": 1,
        "budget": 20,
    }
    meters, millimeters = (
        metaal.compare([(X, y), (other, unit * y)], "lcmd", **settings) for unit in (1, 1000)
    )
    pd.testing.assert_series_equal(meters.table["gain"], millimeters.table["gain"])
    assert 500 < metaal.compare((X, 1000 * y), "lcmd", **settings).table["final"].min() < 1500
