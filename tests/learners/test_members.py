import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel
from sklearn.tree import DecisionTreeRegressor

from metaal.learners import greedy_trees, kernel_regression
from metaal.learners.boosting import LogLoss, fit_boosting
from metaal.learners.ensemble import stacking_weights
from metaal.learners.gaussian_process import JITTER
from metaal.learners.greedy_trees import SortedColumns, TreeGrower, joined
from metaal.learners.kernel_regression import KernelRegression
from metaal.learners.kernel_tuning import evidence_slopes
from metaal.learners.quick_forest import QuickForest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def wavy(n):
    X = np.random.default_rng(0).normal(size=(n, 3)).astype(np.float32)
    targets = np.sin(2 * X[:, :1].astype(float))
    return X, targets / targets.std()


@pytest.mark.parametrize("centers", [40, 39])
def test_the_process_and_its_held_out_predictions_are_scikit_learns(rng, monkeypatch, centers):
    monkeypatch.setattr(kernel_regression, "MAX_CENTERS", centers)
    X, targets = wavy(40)
    process = KernelRegression.tuned(X, targets, rng)
    held_out, weights = process.fit(X, targets, rng), process.scales**2
    kernel = RBF((2 * weights) ** -0.5) + ConstantKernel()
    reference = GaussianProcessRegressor(kernel, alpha=process.noise, optimizer=None)
    assert np.allclose(process.predict(X + 0.3)[:, 0], reference.fit(X, targets).predict(X + 0.3), atol=0.03)
    for row in range(5):
        reference.fit(np.delete(X, row, 0), np.delete(targets, row, 0))
        assert np.allclose(held_out[row], reference.predict(X[[row]]), atol=0.03)
    assert weights[0] > 5 * weights[1:].max()


def test_the_slopes_are_those_of_the_marginal_likelihood():
    X, targets = wavy(25)

    def evidence(logs):
        covariance = RBF((2 * np.exp(logs[:3])) ** -0.5)(X) + 1 + (np.exp(logs[3]) + 2 * JITTER) * np.eye(25)
        misfit = np.vdot(targets, np.linalg.solve(covariance, targets))
        return -(25 * np.log(misfit) + np.linalg.slogdet(covariance)[1]) / 2

    numeric = [(evidence(1e-4 * step) - evidence(-1e-4 * step)) / 2e-4 for step in np.eye(4)]
    assert np.allclose(np.append(*evidence_slopes(X, targets, 1.0)), numeric, atol=1e-3)


def test_rows_beyond_the_centers_are_still_learned_from(rng, monkeypatch):
    monkeypatch.setattr(kernel_regression, "MAX_CENTERS", 40)
    X, truth = wavy(600)
    noisy, errors = truth + rng.normal(size=truth.shape), []
    for n in (40, 600):
        process = KernelRegression.tuned(X[:n], noisy[:n], rng)
        process.fit(X[:n], noisy[:n], rng)
        errors.append(np.mean((process.predict(X) - truth) ** 2))
    assert errors[1] < errors[0] / 2


def test_a_greedy_tree_splits_as_scikit_learns_does(rng, monkeypatch):
    monkeypatch.setattr(greedy_trees, "COLUMN_SHARE", 1)
    X, targets = rng.normal(size=(2, 200, 4)).astype(np.float32)
    weights = np.full((200, 1), 1e5, np.float32)  # Beside these, the ridge is nothing.
    grower = TreeGrower(X, 3, rng)
    leaf_of = grower.grow(SortedColumns.of(X, np.arange(200)), weights * targets, weights)
    theirs = DecisionTreeRegressor(max_depth=3, random_state=0).fit(X, targets).apply(X)
    assert np.array_equal(leaf_of[:, None] == leaf_of, theirs[:, None] == theirs)
    assert np.array_equal(joined(grower.trees, 4).leaves(X)[0], leaf_of)


def test_boosting_is_level_with_scikit_learns_and_knows_how_good_it_is(rng):
    X, y = make_classification(3000, 10, n_informative=6, n_classes=4, flip_y=0.1, random_state=0)
    trees, held_out = fit_boosting(X[:800], np.eye(4)[y[:800]], LogLoss(), rng)
    accuracy = np.mean(trees.predict(X[800:]).argmax(1) == y[800:])
    reference = HistGradientBoostingClassifier(max_iter=40).fit(X[:800], y[:800])
    assert accuracy > reference.score(X[800:], y[800:]) - 0.015
    assert accuracy - 0.07 < np.mean(held_out.argmax(1) == y[:800]) < accuracy + 0.02


def test_out_of_bag_votes_do_not_see_the_label(rng):
    X, y = rng.normal(size=(400, 5)), rng.integers(2, size=400)
    forest = QuickForest(50)
    assert abs(np.mean(forest.fit_out_of_bag(X, y).argmax(1) == y) - 0.5) < 0.08
    assert np.mean(forest.predict(X) == y) > 0.95
    assert np.mean(forest.fit_out_of_bag(X, X[:, 0] > 0).argmax(1) == (X[:, 0] > 0)) > 0.95


def test_stacking_weighs_independent_errors_by_their_precision(rng):
    targets, first, second = rng.normal(size=(3, 20_000, 1))
    weights = stacking_weights({"process": targets + 2 * first, "forest": targets + second}, targets)
    assert weights == pytest.approx({"process": 0.2, "forest": 0.8}, abs=0.02)
