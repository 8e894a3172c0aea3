import dataclasses

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

from metaal import MetaalError
from metaal.jobs import make_job
from metaal.learners.plain import as_plain_data
from metaal.storage import dumps, loads

X, Y = load_wine(return_X_y=True)
X = scale(X)


@pytest.mark.parametrize("y", [np.array(["a", "b", "c"])[Y], Y == 1])
@pytest.mark.parametrize("name", ["auto", "logistic", "forest", "quick_logistic", "quick_forest"])
def test_a_stored_classifier_predicts_the_same(name, y):
    model = make_job().make_learner(name).fit(X[::3], y[::3])
    stored = loads(dumps(as_plain_data(model)))
    assert np.allclose(stored.predict_proba(X), model.predict_proba(X), rtol=1e-12, atol=1e-15)
    assert np.array_equal(stored.predict(X), model.predict(X))


@pytest.mark.parametrize("name", ["auto", "linear", "forest"])
def test_a_stored_regressor_predicts_the_same(name):
    model = make_job("regression").make_learner(name).fit(X[::3, 1:], X[::3, 0])
    stored = loads(dumps(as_plain_data(model)))
    assert np.allclose(stored.predict(X[:, 1:]), model.predict(X[:, 1:]), rtol=1e-12, atol=1e-15)


@pytest.mark.parametrize(
    ("table", "value"), [("onward", 0), ("onward", 10**6), ("column", 13), ("roots", 10**6)]
)
def test_a_tree_that_would_crash_or_hang_is_refused(table, value):
    model = make_job().make_learner("quick_forest").fit(X, Y)
    damaged = getattr(model.trees_, table).copy()
    damaged[-1] = value
    model.trees_ = dataclasses.replace(model.trees_, **{table: damaged})
    with pytest.raises(MetaalError, match="damaged"):
        loads(dumps(model))


def test_trees_refuse_rows_of_another_width():
    with pytest.raises(MetaalError, match="13 columns"):
        make_job().make_learner("quick_forest").fit(X, Y).predict(X[:, :5])
