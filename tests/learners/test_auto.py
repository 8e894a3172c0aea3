import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, load_wine, make_blobs, make_friedman1
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.metrics import log_loss

from metaal import Loop, MetaalError
from metaal.learners import kernel_regression
from metaal.learners.auto import AutoClassifier
from metaal.learners.kernel_regression import KernelRegression, _evidence_slopes, _tuned

pytestmark = pytest.mark.filterwarnings("error")


def taught(X, y, n, learner="auto", seed=0, task="classification"):
    loop = Loop(X, learner, "random", seed, task=task)
    rows = loop.ask(n)
    loop.tell(rows, y[rows])
    return loop


def accuracy(X, y, n, learner="auto"):
    return np.mean([taught(X, y, n, learner, seed).predict() == y for seed in range(3)])


def wavy(n):
    X = np.random.default_rng(0).normal(size=(n, 3)).astype(np.float32)
    targets = np.sin(2 * X[:, :1].astype(float))
    return X, targets / targets.std()


def test_the_process_and_its_held_out_predictions_are_scikit_learns():
    X, targets = wavy(40)
    process = KernelRegression(X, targets, np.random.default_rng(0))
    weights, noise = _tuned(X, targets, np.random.default_rng(0))
    kernel = RBF((2 * weights) ** -0.5) + ConstantKernel()
    reference = GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)
    assert np.allclose(process.predict(X + 0.3)[:, 0], reference.fit(X, targets).predict(X + 0.3), atol=0.02)
    for row, held_out in zip(process.center_rows[:5], process.held_out, strict=False):
        reference.fit(np.delete(X, row, 0), np.delete(targets, row, 0))
        assert np.allclose(held_out, reference.predict(X[[row]]), atol=0.03)
    assert weights[0] > 5 * weights[1:].max()


def test_the_slopes_are_those_of_the_marginal_likelihood():
    X, targets = wavy(25)

    def evidence(logs):
        covariance = RBF((2 * np.exp(logs[:3])) ** -0.5)(X) + 1 + (np.exp(logs[3]) + 1e-3) * np.eye(25)
        misfit = np.vdot(targets, np.linalg.solve(covariance, targets))
        return -(25 * np.log(misfit) + np.linalg.slogdet(covariance)[1]) / 2

    numeric = [(evidence(1e-4 * step) - evidence(-1e-4 * step)) / 2e-4 for step in np.eye(4)]
    assert np.allclose(_evidence_slopes(X, targets, 1.0), numeric, atol=1e-3)


def test_rows_beyond_the_centers_are_still_learned_from(monkeypatch):
    monkeypatch.setattr(kernel_regression, "MAX_CENTERS", 40)
    X, truth = wavy(600)
    noisy = truth + np.random.default_rng(1).normal(size=truth.shape)
    few, all_ = (KernelRegression(X[:n], noisy[:n], np.random.default_rng(0)).predict(X) for n in (40, 600))
    assert np.mean((all_ - truth) ** 2) < np.mean((few - truth) ** 2) / 2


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
