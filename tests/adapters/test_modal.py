import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline

pytest.importorskip("modAL")
from modAL.models import ActiveLearner, Committee
from modAL.uncertainty import classifier_margin

import metaal
from metaal.adapters.modal import metaal_sampling


def learner(X, y, estimator=None):
    return ActiveLearner(
        LogisticRegression() if estimator is None else estimator,
        metaal_sampling,
        X_training=X[:20],
        y_training=y[:20],
    )


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_matrix])
@pytest.mark.parametrize("n", [1, 2, 5])
def test_rows_are_positions_in_the_pool(data, closest_calls, form, n):
    X, y = form(data[0]), data[1]
    rows, instances = learner(X, y).query(X[20:], n_instances=n, strategy="margin")
    assert set(rows + 20) == set(closest_calls[:n])
    assert instances.shape == (n, 8)


def test_the_default_is_the_learned_policy(data):
    X, y = data
    active = learner(X, y)
    expected = metaal.select(X, 5, labeled=range(20), labels=y[:20], model=active.estimator, seed=0)
    assert np.array_equal(active.query(X[20:], n_instances=5, seed=0)[0] + 20, expected)


def test_it_works_with_no_labels_a_committee_or_a_regressor(data):
    X, y = data
    cold = ActiveLearner(LogisticRegression(), metaal_sampling)
    committee = Committee([learner(X, y), learner(X[20:], y[20:])], metaal_sampling)
    for active in (cold, committee, learner(X, X[:, 0], Ridge())):
        rows, _ = active.query(X[40:], n_instances=4, seed=0)
        assert len(set(rows) & set(range(110))) == 4


@pytest.mark.parametrize("form", [list, np.array, pd.Series])
def test_the_pool_may_hold_texts(form):
    rng = np.random.default_rng(0)
    texts = [" ".join(rng.choice(["late", "parcel", "refund", "card", "lost", "bill"], 7)) for _ in range(60)]
    y = np.array(["refund" in text[:20] for text in texts])
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    active = ActiveLearner(pipeline, metaal_sampling, X_training=form(texts[:20]), y_training=y[:20])
    pool = form(texts[20:])
    rows, instances = active.query(pool, n_instances=3, strategy="margin")
    margins = classifier_margin(active, pool)
    assert np.allclose(np.sort(margins[rows]), np.sort(margins)[:3])
    assert list(instances) == [texts[20 + row] for row in rows]
    assert len(set(active.query(pool, n_instances=3)[0])) == 3


def test_labels_may_be_one_hot(data):
    X, one_hot = data[0], np.eye(3, dtype=int)[data[1]]
    active = learner(X, one_hot, OneVsRestClassifier(LogisticRegression()))
    proba = np.sort(active.predict_proba(X[20:]))
    margins = (proba[:, -1] - proba[:, -2]) / proba.sum(1)
    assert set(active.query(X[20:], n_instances=4, strategy="margin")[0]) == set(np.argsort(margins)[:4])
    forest = learner(X, one_hot, RandomForestClassifier(10, random_state=0))
    assert len(set(forest.query(X[20:], n_instances=4)[0])) == 4


def test_labels_may_be_tags(data):
    X, tags = data[0], (data[0][:, :3] > 0).astype(int)
    active = learner(X, tags, OneVsRestClassifier(LogisticRegression()))
    options = {"labels": [np.flatnonzero(row).tolist() for row in tags[:20]], "task": "multilabel", "seed": 0}
    expected = metaal.select(X, 4, labeled=range(20), proba=active.predict_proba(X), **options)
    assert np.array_equal(active.query(X[20:], n_instances=4, seed=0)[0] + 20, expected)
