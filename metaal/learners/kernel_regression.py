"""Gaussian process regression as a learner: a Gaussian kernel plus a constant, with weighted columns."""

from typing import Self

import numpy as np

from metaal.arrays import Array
from metaal.learners.gaussian_process import GaussianProcess, inverse_cholesky
from metaal.learners.kernel_tuning import tune_kernel
from metaal.points import Points, blocks, squared_norms, unit_length
from metaal.storage import storable

MAX_CENTERS = 1000


@storable("kernel_regression")
class KernelRegression:
    """Up to `MAX_CENTERS` rows it is exact. Beyond, its time grows in proportion to the rows.

    `by_angle` brings the weighted rows to one length.
    """

    def __init__(self, weights: Array, noise: float, by_angle: bool = False) -> None:
        self.scales, self.noise, self.by_angle = np.sqrt(weights).astype(np.float32), noise, by_angle

    @classmethod
    def tuned(
        cls,
        X: Array,
        targets: Array,
        rng: np.random.Generator,
        groups: Array | None = None,
        by_angle: bool = False,
    ) -> Self:
        """Unfitted, with the weights and the noise of `tune_kernel`."""
        groups = np.arange(X.shape[1]) if groups is None else groups
        return cls(*tune_kernel(X, targets, groups, rng), by_angle)

    def fit(self, X: Array, targets: Array, rng: np.random.Generator) -> Array:
        """Returns each row's leave-one-out prediction. `targets` has the shape (rows, outputs)."""
        points = self._points(X)
        if len(X) <= MAX_CENTERS:
            return self._fit_exactly(points, targets)
        self.centers = points[rng.permutation(len(X))[:MAX_CENTERS]]
        return self._fit_by_centers(points, targets)

    def predict(self, X: Array) -> Array:
        points, coefficients = self._points(X), self.coefficients.astype(np.float32)
        parts = blocks(len(X), len(self.centers))
        return np.concatenate([self._kernel(points[part]) @ coefficients for part in parts])

    def _fit_exactly(self, points: Points, targets: Array) -> Array:
        self.centers = points
        process = GaussianProcess.observed(self._kernel(points).astype(float), self.noise)
        self.coefficients = process.coefficients(targets)
        return process.left_out_mean(targets)

    def _fit_by_centers(self, points: Points, targets: Array) -> Array:
        """The subset of regressors (Rasmussen and Williams, section 8.3.1): a ridge regression on kernels."""
        parts = list(blocks(len(points), len(self.centers) // 10))
        among_centers = self._kernel(self.centers) + 1e-3 * np.eye(len(self.centers))
        gram, moments = self.noise * among_centers, np.zeros((len(self.centers), targets.shape[1]))
        for part in parts:
            kernel = self._kernel(points[part]).astype(float)
            gram += kernel.T @ kernel
            moments += kernel.T @ targets[part]
        whitener = inverse_cholesky(gram)
        self.coefficients = whitener.T @ (whitener @ moments)
        return np.concatenate([self._left_out(points[part], targets[part], whitener) for part in parts])

    def _left_out(self, points: Points, targets: Array, whitener: Array) -> Array:
        """Leaving a row out of a ridge regression divides its residual by 1 minus its leverage."""
        kernel = self._kernel(points)
        leverage = squared_norms(kernel @ whitener.T.astype(np.float32))
        return targets - (targets - kernel @ self.coefficients) / np.maximum(1 - leverage, 1e-3)[:, None]

    def _points(self, X: Array) -> Points:
        weighted = X * self.scales
        return Points.of(unit_length(weighted) * 0.5**0.5 if self.by_angle else weighted)

    def _kernel(self, points: Points) -> Array:
        return self.centers.similarities(points, 1) + 1
