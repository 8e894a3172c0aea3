import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine, make_blobs, make_classification, make_friedman1
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.utils.estimator_checks import check_estimator

from metaal import Loop, MetaalError
from metaal.learners.auto import AutoClassifier, AutoRegressor

pytestmark = pytest.mark.filterwarnings("error")

EXCEPTIONS = {
    "check_n_features_in_after_fitting": "the refusal is in other words",
    "check_estimators_empty_data_messages": "the refusal is in other words",
    "check_methods_sample_order_invariance": "float32 rounding",
    "check_methods_subset_invariance": "float32 rounding",
    "check_regressor_data_not_an_array": "a DataFrame goes through the Encoder, and an array does not",
}


def taught(X, y, n, learner="auto", seed=0, task="classification"):
    loop = Loop(X, learner, "random", seed, task=task)
    rows = loop.ask(n)
    loop.tell(rows, y[rows])
    return loop


def accuracy(X, y, n, learner="auto"):
    return np.mean([taught(X, y, n, learner, seed).predict() == y for seed in range(3)])


def test_it_beats_the_plain_learners_on_few_digits_with_usable_probabilities():
    X, y = load_digits(return_X_y=True)
    assert accuracy(X, y, 50) > 0.03 + max(accuracy(X / 16, y, 50, name) for name in ("logistic", "forest"))
    auto, logistic = (taught(X / 16, y, 100, name).predict_proba() for name in ("auto", "logistic"))
    assert log_loss(y, auto) < log_loss(y, logistic)
    assert abs(auto.max(1).mean() - np.mean(auto.argmax(1) == y)) < 0.07


def test_the_unlabeled_rows_help():
    X, y = make_blobs(1500, 30, centers=6, cluster_std=9, random_state=0)
    loop = taught(X, y, 24)
    alone = AutoClassifier().fit(X[loop.labeled], y[loop.labeled])
    assert np.mean(loop.predict() == y) > alone.score(X, y) + 0.05


@pytest.mark.parametrize("change", [lambda X: X, lambda X: X * 1e-9, lambda X: X * 1e12, lambda X: X + 1.7e9])
def test_units_and_offsets_do_not_matter(change):
    X, y = load_wine(return_X_y=True)
    assert accuracy(change(X), y, 30) > 0.93


def test_a_very_wide_sparse_matrix():
    X, y = load_digits(return_X_y=True)
    narrow = sparse.csr_matrix(X[:600])
    wide = sparse.csr_matrix((narrow.data, narrow.indices * 4001, narrow.indptr), shape=(600, 2**18))
    assert np.mean(taught(wide, y[:600], 80).predict() == y[:600]) > 0.85


def test_200_classes_of_one_label_each():
    X, y = make_blobs(1000, 20, centers=200, random_state=0)
    loop, rows = Loop(X, strategy="margin"), np.unique(y, return_index=True)[1]
    loop.tell(rows, y[rows])
    assert np.mean(loop.predict() == y) > 0.95
    assert np.array_equal(loop.predict_proba().argmax(1), loop.predict())


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("X", [np.zeros((5, 3)), np.eye(2), np.arange(7), sparse.csr_matrix((4, 9))])
def test_degenerate_pools(X, task):
    loop = Loop(X, strategy="random", task=task)
    loop.tell([0, 1], [0, 1])
    assert np.isfinite(loop.predict() if task == "regression" else loop.predict_proba()).all()


def test_regression_beats_the_plain_learners():
    X, y = make_friedman1(600, noise=0.5, random_state=0)
    auto, *others = (
        np.std(taught(X, y, 80, name, task="regression").predict() - y)
        for name in ("auto", "linear", "forest")
    )
    assert auto < min(others)


def test_the_fitted_model_stands_alone():
    X, y = load_wine(return_X_y=True)
    loop = taught(X, y, 30)
    model = pickle.loads(pickle.dumps(loop.model))
    assert np.array_equal(model.predict(X.tolist()), loop.predict())
    with pytest.raises(MetaalError, match="12 columns"):
        model.predict(X[:, 1:])


def test_a_wild_value_that_no_landmark_has_does_no_harm():
    X, y = make_blobs(5000, 20, centers=8, cluster_std=5, random_state=0)
    rows = np.setdiff1d(np.arange(5000), np.random.default_rng(0).choice(5000, 2048, replace=False))[:40]
    scores = []
    for value in (X[rows[0], 0], 999_999_999):
        X[rows[0], 0] = value
        loop = Loop(X, strategy="random")
        loop.tell(rows, y[rows])
        scores.append(np.mean(loop.predict() == y))
    assert scores[1] > scores[0] - 0.02


def pages(n):
    """Each class is a scatter of values in one column, which only trees can tell apart."""
    rng = np.random.default_rng(0)
    page = rng.integers(60, size=n)
    return np.c_[page, rng.normal(size=(n, 5))], rng.integers(4, size=60)[page]


def test_the_labels_decide_which_members_count():
    X, y = pages(2000)
    on_pages = AutoClassifier().fit(X[:600], y[:600])
    forest = RandomForestClassifier(50, random_state=0).fit(X[:600], y[:600])
    assert on_pages.weights_["boosting"] > 0.7
    assert on_pages.score(X[600:], y[600:]) > forest.score(X[600:], y[600:]) + 0.1
    X = np.random.default_rng(0).normal(size=(600, 20))
    assert AutoClassifier().fit(X, X.sum(1) > 0).weights_["process"] > 0.7


def test_held_out_probabilities_are_as_right_as_those_of_new_rows():
    X, y = make_classification(3000, n_informative=6, n_classes=3, flip_y=0.2, random_state=0)
    model = AutoClassifier().fit(X[:700], y[:700])
    held_out = np.mean(model.held_out_proba().argmax(1) == y[:700])
    assert abs(held_out - model.score(X[700:], y[700:])) < 0.04


def test_a_table_is_read_as_it_was_at_fit_time():
    frame, y = load_wine(return_X_y=True, as_frame=True)
    model = AutoClassifier().fit(frame[::3], y[::3])
    one_class = frame[y == 0]
    assert np.array_equal(model.predict(one_class[frame.columns[::-1]]), model.predict(frame)[y == 0])
    assert np.mean(model.predict(one_class) == 0) > 0.9
    from_numbers = AutoClassifier().fit(frame[::3].to_numpy(), y[::3])
    assert np.array_equal(from_numbers.predict(one_class), from_numbers.predict(one_class.to_numpy()))


def test_a_model_of_encoded_rows_refuses_the_table():
    frame, y = load_wine(return_X_y=True, as_frame=True)
    with pytest.raises(MetaalError, match=r"loop\.predict"):
        taught(frame, y.to_numpy(), 30).predictor.estimator.predict(frame)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [AutoClassifier(), AutoRegressor()], ids=repr)
def test_scikit_learns_estimator_checks(estimator):
    check_estimator(estimator, expected_failed_checks=EXCEPTIONS, on_skip=None)
