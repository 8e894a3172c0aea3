import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge

pytest.importorskip("modAL")
from modAL.models import ActiveLearner, Committee

import metaal
from metaal.adapters.modal import metaal_sampling


def learner(X, y, estimator=None):
    return ActiveLearner(
        estimator or LogisticRegression(), metaal_sampling, X_training=X[:20], y_training=y[:20]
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
