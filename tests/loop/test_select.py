import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from metaal import Loop, MetaalError, select

KNOWN = np.arange(30)


def test_model_proba_and_loop_pick_the_same_rows(blobs):
    X, y = blobs
    names = np.array(["c", "a", "b"])[y[KNOWN]]
    model, loop = LogisticRegression().fit(X[KNOWN], names), Loop(X, LogisticRegression(), seed=3)
    loop.tell(KNOWN, names)
    expected, proba = loop.ask(10).tolist(), model.predict_proba(X)
    by_name = pd.DataFrame(proba, columns=model.classes_)[["b", "c", "a"]]
    for given in ({"model": model}, {"proba": proba}, {"proba": by_name}):
        assert select(X, 10, labeled=KNOWN[::-1], labels=names[::-1], seed=3, **given).tolist() == expected


def test_with_neither_model_nor_proba_the_default_learner_serves(blobs):
    X, y = blobs
    loop = Loop(X, seed=1)
    loop.tell(KNOWN, y[KNOWN])
    assert select(X, 10, labeled=KNOWN, labels=y[KNOWN], seed=1).tolist() == loop.ask(10).tolist()


def test_probabilities_serve_before_any_label(blobs):
    X, y = blobs
    proba = LogisticRegression().fit(X, y).predict_proba(X)
    assert proba[select(X, 10, proba=proba, seed=0)].max(1).mean() < proba.max(1).mean()


def test_a_model_may_lag_behind_a_new_class(blobs):
    X, y = blobs
    model = LogisticRegression().fit(X[y > 0], y[y > 0])
    assert len(select(X, 10, labeled=KNOWN, labels=y[KNOWN], model=model)) == 10


@pytest.mark.parametrize("strategy", ["learned", "lightgbm"])
def test_rows_like_the_rejected_are_avoided(strategy):
    rng = np.random.default_rng(0)
    X, junk = rng.normal(size=(600, 6)), np.arange(600) % 3 == 0
    X[junk, 1:] += 3
    labeled, rejected = np.flatnonzero(~junk)[:15], np.flatnonzero(junk)[:5]
    known = {"labeled": labeled, "labels": X[labeled, 0] > 0, "strategy": strategy, "seed": 0}
    assert junk[select(X, 20, **known)].sum() >= 5
    assert junk[select(X, 20, rejected=rejected, **known)].sum() <= 1


def test_scattered_junk_is_avoided_though_no_two_of_its_rows_are_alike():
    rng, junk = np.random.default_rng(0), np.arange(900) % 3 == 0
    X = rng.normal(size=(900, 3)) @ rng.normal(size=(3, 30))
    X[junk] = rng.permuted(X[junk], axis=0)
    labeled, rejected = np.flatnonzero(~junk)[:15], np.flatnonzero(junk)[:5]
    rows = select(X, 20, labeled=labeled, labels=X[labeled, 0] > 0, rejected=rejected, seed=0)
    assert junk[rows].sum() <= 1


@pytest.mark.parametrize("n", [1, 127, 129, 270])
def test_batches_beyond_the_shortlist(blobs, n):
    X, y = blobs
    rows = select(X, n, labeled=KNOWN, labels=y[KNOWN], seed=0)
    assert len(np.setdiff1d(rows, KNOWN)) == n


def test_a_huge_pool_is_sampled_not_read():
    X = np.lib.stride_tricks.as_strided(
        np.random.default_rng(0).normal(size=10**6 + 999), (10**6, 1000), (8, 8)
    )
    labeled = np.arange(1500)
    model = LogisticRegression().fit(X[labeled], X[labeled, 0] > 0)
    rows = select(X, 10, labeled=labeled, labels=X[labeled, 0] > 0, model=model, seed=0)
    assert (
        abs(model.decision_function(X[rows])).mean() < abs(model.decision_function(X[2000:3000])).mean() / 2
    )


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"model": LogisticRegression()}, "not to be fitted"),
        ({"proba": np.ones((5, 2)) / 2}, "one row for each"),
        ({"proba": np.full((300, 2), 3.0)}, "softmax"),
        ({"proba": np.ones((300, 4)) / 4, "labeled": [0, 1], "labels": ["a", "b"]}, "which column is which"),
        ({"labeled": [0, 1], "labels": [0, 1], "rejected": [1]}, "both labeled and rejected"),
        ({"strategy": "margn"}, "Did you mean 'margin'"),
        ({"strategy": "missing.json"}, "no policy file"),
        ({"strategy": "margin", "task": "regression"}, "no regression strategy 'margin'"),
        ({"model": "linear", "task": "regression"}, "Give a fitted"),
        ({"strategy": dict}, "an instance"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(blobs, given, cause):
    with pytest.raises(MetaalError, match=cause):
        select(blobs[0], 5, **given)
