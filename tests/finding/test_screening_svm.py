import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from metaal import MetaalError, storage
from metaal.learners.screening import ScreeningSVM


def rare_class(n, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.1).astype(int)
    return rng.normal(size=(n, 12)) + 0.8 * y[:, None], y


def test_margins_match_scikit_learn():
    X, y = rare_class(300)
    X = sparse.csr_matrix(normalize(X))
    weights = np.where(y == 1, 9.8 / y.sum(), 1 / (1 - y).sum())
    reference = LinearSVC(C=0.11).fit(X, y, sample_weight=weights / weights.mean())
    margins = ScreeningSVM().fit(X, y).decision_function(X)
    np.testing.assert_allclose(margins, reference.decision_function(X), atol=0.03)


def test_the_scale_and_origin_of_dense_rows_do_not_matter():
    X, y = rare_class(200)
    moved = 50 * X + 1000
    expected = ScreeningSVM().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(ScreeningSVM().fit(moved, y).predict_proba(moved), expected, atol=0.01)


def test_probabilities_undo_the_weight_of_the_rare_class():
    new_X, new_y = rare_class(3000, seed=1)
    model = ScreeningSVM().fit(*rare_class(500))
    assert model.predict_proba(new_X)[:, 1].mean() == pytest.approx(new_y.mean(), abs=0.04)
    assert (model.predict(new_X) == new_y).mean() > 0.93


def test_it_is_stored_as_data():
    X, y = rare_class(100)
    model = ScreeningSVM().fit(X, y)
    np.testing.assert_array_equal(
        storage.loads(storage.dumps(model)).predict_proba(X), model.predict_proba(X)
    )


def test_the_other_classes_share_the_rest_by_their_size():
    X, y = rare_class(400)
    labels = np.where(y == 1, "fraud", np.where(np.arange(400) % 4, "card", "wire"))
    proba = ScreeningSVM(relevant="fraud").fit(X, labels).predict_proba(X)
    np.testing.assert_allclose(proba[:, 1], ScreeningSVM().fit(X, y).predict_proba(X)[:, 1])
    np.testing.assert_allclose(proba[:, 0] / proba[:, 2], (labels == "card").sum() / (labels == "wire").sum())
    np.testing.assert_allclose(proba.sum(1), 1)


def test_one_class_is_refused():
    with pytest.raises(MetaalError, match="a relevant row and another"):
        ScreeningSVM().fit(np.eye(3), [1, 1, 1])
