import numpy as np
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from metaal.learners.gaussian_process import JITTER, GaussianProcess

RNG, KERNEL = np.random.default_rng(0), RBF(1.5)
X, NEW, TARGETS = RNG.normal(size=(20, 3)), RNG.normal(size=(6, 3)), RNG.normal(size=(20, 2))
NOISE = RNG.uniform(0.1, 0.5, 20)
PROCESS = GaussianProcess.observed(KERNEL(X), NOISE)


def reference(rows):
    model = GaussianProcessRegressor(KERNEL, alpha=NOISE[rows] + JITTER, optimizer=None)
    return model.fit(X[rows], TARGETS[rows])


@pytest.mark.parametrize("n", [20, 7])
def test_the_posterior_is_scikit_learns(n):
    mean, covariance = reference(np.arange(n)).predict(NEW, return_cov=True)
    process, cross = PROCESS.first(n), KERNEL(X[:n], NEW)
    assert np.allclose(process.mean(cross, TARGETS[:n]), mean)
    assert np.allclose(process.covariance(KERNEL(NEW[:4], NEW), cross), covariance[:4, :, 0])
    assert np.allclose(process.variance(1.0, cross), covariance[..., 0].diagonal())


def test_leave_one_out_is_a_refit_without_the_row():
    for row in range(5):
        mean, deviation = reference(np.delete(np.arange(20), row)).predict(X[[row]], return_std=True)
        assert np.allclose(PROCESS.left_out_mean(TARGETS)[row], mean)
        assert np.allclose(PROCESS.left_out_mean(TARGETS[:, 0])[row], mean[0, 0])
        assert np.allclose(PROCESS.left_out_variance()[row], deviation**2 + NOISE[row] + JITTER)


def test_with_no_observation_the_prior_stands():
    process, prior = GaussianProcess.observed(np.empty((0, 0), np.float32), 0.1), KERNEL(NEW)
    assert np.array_equal(process.covariance(prior, np.empty((0, 6))), prior)
