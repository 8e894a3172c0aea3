from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.svm import LinearSVC

import metaal
from metaal import Loop, MetaalError
from metaal.envs import LabelingEnv

STRATEGIES = ["learned", "highest_probability", "asreview", "autotar"]
TOPIC = ["knee", "cartilage", "stem", "cells", "injection", "osteoarthritis"]


@pytest.fixture(scope="module")
def frauds():
    """1,000 rows, of which 30 lie apart."""
    rng = np.random.default_rng(0)
    is_fraud = rng.permutation(1000) < 30
    return rng.normal(size=(1000, 6)) + 1.8 * is_fraud[:, None], np.where(is_fraud, "fraud", "sound")


@pytest.fixture(scope="module")
def papers():
    """400 records, of which 16 often use the words of one topic."""
    rng = np.random.default_rng(0)
    words = [*TOPIC, *("".join(rng.choice(list("abcdefghij"), 7)) for _ in range(300))]
    relevant = rng.permutation(400) < 16
    abstracts = [" ".join([*rng.choice(words, 60), *rng.choice(TOPIC, 6 * one)]) for one in relevant]
    titles = [" ".join(rng.choice(words, 6)) for _ in relevant]
    return pd.DataFrame({"title": titles, "abstract": abstracts}), np.where(relevant, "include", "exclude")


def screen(loop, y, rounds=1000, n=20):
    for _ in range(rounds):
        if not len(rows := loop.ask(n)):
            break
        loop.tell(rows, y[rows])
    return loop


def one_of_each(y):
    return np.unique(y, return_index=True)[1]


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_each_strategy_finds_most_in_a_fifth_of_the_records(papers, strategy):
    X, y = papers
    loop = Loop(X, strategy=strategy, find="include")
    loop.tell(one_of_each(y), y[one_of_each(y)])
    assert screen(loop, y, rounds=8, n=10).progress.found >= 13


def test_asreview_ranks_as_its_published_settings_do(papers):
    X, y = papers
    known = np.arange(120)
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
    features, relevant = tfidf.fit_transform(X.title + " " + X.abstract), y[known] == "include"
    weights = np.where(relevant, 1, relevant.sum() / (9.8 * (~relevant).sum()))
    svm = LinearSVC(C=0.11).fit(features[known], relevant, weights * len(known) / weights.sum())
    expected = 120 + np.argsort(-svm.decision_function(features[120:]))[:5]
    rows = metaal.select(X, 5, labeled=known, labels=y[known], strategy="asreview", find="include")
    assert rows.tolist() == expected.tolist()


@pytest.mark.parametrize("strategy", ["learned", "highest_probability", "autotar"])
def test_a_description_is_enough_to_start(papers, strategy):
    X, y = papers
    loop = Loop(X, strategy=strategy, find="include", classes={"include": "Stem cells for knee cartilage"})
    assert (y[loop.ask(10)] == "include").sum() >= 5


def test_one_relevant_row_is_enough_to_start(frauds):
    X, y = frauds
    loop = Loop(X, find="fraud")
    loop.tell(one_of_each(y)[0], "fraud")
    assert (y[loop.ask(10)] == "fraud").sum() >= 7


def test_from_nothing_the_policy_finds_more_than_highest_probability(frauds):
    X, y = frauds

    def found(strategy):
        return sum(
            screen(Loop(X, "auto", strategy, seed, find="fraud"), y, 2, 10).progress.found
            for seed in range(5)
        )

    assert found("learned") > 2 * found("highest_probability")


def test_the_loop_stops_early_at_the_target_and_the_hypergeometric_test_later(frauds):
    X, y = frauds
    calibrated = screen(Loop(X, find="fraud", recall=0.95), y).progress
    hypergeometric = screen(Loop(X, find="fraud", recall=0.95, stop="hypergeometric"), y).progress
    assert calibrated.is_reached and calibrated.found >= 29
    assert 0.95 <= calibrated.lower_bound <= calibrated.estimate <= 1
    assert calibrated.read < 650 < hypergeometric.read < 1000
    assert [found for _, found in calibrated.curve] == list(range(1, calibrated.found + 1))
    assert "you can stop" in str(calibrated)


def test_skipped_rows_hold_off_the_stop_until_they_are_answered(frauds):
    X, y = frauds
    loop = screen(Loop(X, strategy="highest_probability", find="fraud", recall=0.95), y, rounds=2)
    loop.forget(skipped := loop.labeled[y[loop.labeled] == "fraud"][:4])
    loop.skip(skipped)
    progress = screen(loop, y, n=100).progress
    assert not progress.is_reached and progress.lower_bound <= 26 / 30
    assert "skipped" in str(progress)
    loop.tell(skipped, y[skipped])
    assert loop.progress.is_reached


def test_no_claim_is_made_while_a_row_is_out(frauds):
    X, y = frauds
    loop = Loop(X, strategy="highest_probability", find="fraud", recall=0.9)
    out = loop.ask(1)
    assert screen(loop, y).progress.is_done and not loop.progress.is_reached
    loop.tell(out, y[out])
    assert loop.progress.is_reached


def test_the_order_of_answers_within_a_batch_does_not_move_the_bound(frauds):
    X, y = frauds
    bounds = set()
    for arrange in (lambda rows: rows, lambda rows: rows[np.argsort(y[rows])]):
        loop = Loop(X, strategy="random", find="fraud")
        for row in arrange(loop.ask(700)):
            loop.tell(row, y[row])
        bounds.add(loop.progress.lower_bound)
    assert len(bounds) == 1


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_pool_with_no_relevant_row_is_read_to_its_end_without_a_claim(frauds, strategy):
    loop = Loop(frauds[0][:120], strategy=strategy, find="fraud", recall=0.95)
    progress = screen(loop, np.full(120, "sound"), n=50).progress
    assert (progress.read, progress.is_reached, progress.lower_bound, progress.estimate) == (
        120,
        False,
        None,
        None,
    )
    assert str(progress) == "All 120 rows are read, and none is labeled 'fraud'."


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_pool_of_nothing_else_is_read_up_to_the_target(frauds, strategy):
    loop = Loop(frauds[0][:100], strategy=strategy, find="fraud", recall=0.9)
    progress = screen(loop, np.full(100, "fraud"), n=10).progress
    assert (progress.found, progress.lower_bound) == (90, 0.9)
    assert "Every row that was read is relevant" in str(progress)


def test_any_other_class_is_irrelevant_and_the_model_can_be_saved(frauds, tmp_path):
    X, y = frauds
    y = np.where(y == "fraud", 0, 1 + np.arange(1000) % 2)
    loop = screen(Loop(X, find=np.int64(0)), y, rounds=6)
    loop.save_model(tmp_path / "model")
    predicted = metaal.load_model(tmp_path / "model").predict(X)
    assert predicted.tolist() == loop.predict().tolist()
    assert np.mean((predicted == 0) == (y == 0)) > 0.98


@pytest.mark.parametrize(
    "awkward",
    [
        lambda X: np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X),
        lambda X: X * [1, 1e4, 1, 1, 1e-3, 1] + 1e3,
        lambda X: np.round(3 * X).astype(int),
        lambda X: sparse.csr_matrix(X),
        lambda X: np.tile(X, 60),
    ],
    ids=["gaps", "mixed units", "integers", "sparse", "wide"],
)
def test_awkward_numbers(frauds, awkward):
    X, y = frauds
    assert screen(Loop(awkward(X), find="fraud"), y, rounds=6).progress.found >= 26


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_tiny_pools_of_copies_and_long_batches(strategy):
    for n_rows in (1, 2, 9, 300):
        y = np.arange(n_rows) % 2
        loop = screen(Loop(np.ones((n_rows, 2)), strategy=strategy, find=1), y, rounds=1, n=4)
        assert screen(loop, y, n=250).progress.read == n_rows


def test_select_takes_a_model_or_probabilities_of_your_own(frauds):
    X, y = frauds
    model = LogisticRegression().fit(X[:300], y[:300])
    known = {"labeled": np.arange(300), "labels": y[:300], "find": "fraud"}
    for given in ({"model": model}, {"proba": model.predict_proba(X)}, {}):
        assert (y[metaal.select(X, 10, **known, **given)] == "fraud").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"recall": 0.95}, "Name their class with `find`"),
        ({"find": 1, "recall": 95}, "such as 0.95"),
        ({"find": ["a", "b"]}, "the one class"),
        ({"find": 1, "stop": "hypergeometrc"}, "Did you mean 'hypergeometric'"),
        ({"find": 1, "task": "regression"}, "can't be used for regression"),
        ({"find": 1, "strategy": "margin"}, "highest_probability"),
        ({"find": "inclde", "classes": ["include", "exclude"]}, "Did you mean 'include'"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(MetaalError, match=message):
        Loop(np.eye(3), **options)


@pytest.mark.parametrize("reward", ["recall", recall_score])
def test_the_environment_rewards_the_share_found(reward):
    env = LabelingEnv(find="rare", tasks=[], reward=reward, budget=60, pool_size=400, test_size=1)
    env.reset(seed=1)
    total = sum(env.step(0)[1] for _ in range(60))
    simulation = env.episode.simulation
    relevant = simulation.split.pool.y == simulation.classes.index("rare")
    assert 0 < total == pytest.approx(relevant[simulation.loop.labeled].sum() / relevant.sum())


def test_training_learns_to_follow_a_signal_that_the_learner_cannot_see():
    def table(seed):
        rng = np.random.default_rng(seed)
        y = (rng.random(300) < 0.1).astype(int)
        noise = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc"))
        return noise.assign(hint=y + 0.2 * rng.normal(size=300), label=y)

    settings = {"find": 1, "signals": ["hint"], "features": ["relevance_rank"], "budget": 20, "batch_size": 5}
    policy = metaal.train(
        [table(seed) for seed in range(3)], episodes=16, workers=1, progress=False, **settings
    )
    assert policy.provenance.settings["start"] == "highest_probability"
    new = table(9)
    loop = Loop(new.drop(columns="label"), strategy=policy, find=1, signals=["hint"])
    assert screen(loop, new.label.to_numpy(), rounds=4, n=5).progress.found >= 14


def test_every_feature_is_documented_as_it_is_defined():
    text = (Path(__file__).parents[2] / "docs/finding.md").read_text("utf-8")
    features = Loop(np.eye(3), find=1).job.features
    assert [
        name for name in features.names if f"`{name}` | {features.feature(name).meaning}" not in text
    ] == []


@pytest.mark.parametrize(
    ("recall", "stop"), [(0.95, "calibrated"), (0.9, "hypergeometric"), (0.99, "hypergeometric")]
)
def test_the_calibrated_stop_is_the_default_only_for_the_target_that_it_holds_for(recall, stop):
    assert Loop(np.eye(3), find=1, recall=recall).progress.stop == stop
