"""A Gaussian process that learns how much each column matters, from as few as two labels."""

import numpy as np

from metaal.arrays import Array
from metaal.learners.gaussian_process import inverse_cholesky
from metaal.points import Points, blocks
from metaal.storage import storable

MAX_CENTERS = 1000
ROWS_PER_STEP = 300
USUAL_NOISE = 0.3
BASE_RELEVANCE = 0.25


@storable("kernel_regression")
class KernelRegression:
    """Regression of `targets` (rows, outputs) with a Gaussian kernel plus a constant.

    Up to `MAX_CENTERS` rows it is exact. Beyond, it fits all rows with that many basis functions, so its
    time grows in proportion to the rows. `by_angle` brings the weighted rows to one length.
    """

    def __init__(self, X: Array, targets: Array, rng: np.random.Generator, by_angle: bool = False) -> None:
        weights, noise = _tuned(X, targets, rng)
        self.scales, self.by_angle = np.sqrt(weights).astype(np.float32), by_angle
        points = self._points(X)
        self.center_rows = rng.permutation(len(X))[:MAX_CENTERS]
        self.centers = points[self.center_rows]
        among_centers = self._kernel(self.centers).astype(float)
        gram, moments = noise * (among_centers + 1e-3 * np.eye(len(self.centers))), np.zeros(1)
        for block in blocks(len(X), len(self.centers) // 10):
            kernel = self._kernel(points[block]).astype(float)
            gram += kernel.T @ kernel
            moments = moments + kernel.T @ targets[block]
        root = inverse_cholesky(gram)
        self.coefficients = root.T @ (root @ moments)
        leverage = np.square(root @ among_centers).sum(0)[:, None]
        known = targets[self.center_rows]
        self.held_out = known - (known - among_centers @ self.coefficients) / (1 - leverage)
        """What each of `center_rows` would be predicted as, had it been left out."""

    def predict(self, X: Array) -> Array:
        points, coefficients = self._points(X), self.coefficients.astype(np.float32)
        parts = blocks(len(X), len(self.centers))
        return np.concatenate([self._kernel(points[part]) @ coefficients for part in parts])

    def _points(self, X: Array) -> Points:
        points = Points.of(X * self.scales)
        return Points.of(points.X / np.sqrt(2 * points.norms + 1e-12)[:, None]) if self.by_angle else points

    def _kernel(self, points: Points) -> Array:
        return self.centers.similarities(points, 1) + 1


def _tuned(X: Array, targets: Array, rng: np.random.Generator) -> tuple[Array, float]:
    """The columns' weights and the noise, after a few steps uphill on their log posterior.

    Going on to the top would overfit: few labels can be explained by almost any column.
    """
    start, shifts = _first_weights(X, targets), np.zeros(X.shape[1] + 1)
    for step in range(min(3 + len(X) // 100, 24)):
        rows = rng.permutation(len(X))[:ROWS_PER_STEP]
        scaled = X[rows] * np.sqrt(start * np.exp(shifts[:-1])).astype(np.float32)
        slopes = _evidence_slopes(scaled, targets[rows], USUAL_NOISE * np.exp(shifts[-1]))
        slopes -= shifts * len(rows) / len(X)  # These rows' share of a standard normal prior.
        slopes[-1] *= 0.4  # Every row pulls on the noise, so it takes smaller steps.
        shifts += np.clip(0.35 * slopes, -0.6, 0.6) * min(1, 3 / (step + 1)) ** 0.5
    return start * np.exp(shifts[:-1]), USUAL_NOISE * np.exp(shifts[-1])


def _first_weights(X: Array, targets: Array) -> Array:
    """By the share of each column's variance that the targets explain; the mean squared distance is 1."""
    X, variances = X - X.mean(0), X.var(0)
    class_sizes = np.maximum((targets > 0).sum(0), 1)
    relevance = (1 / class_sizes) @ np.square(targets.T @ X) / (variances + 1e-12)
    weights = relevance / (relevance.max() or 1) + BASE_RELEVANCE
    return weights / max(2 * weights @ variances, 1e-4)


def _evidence_slopes(X: Array, targets: Array, noise: float) -> Array:
    """Of the log marginal likelihood, by the log of each column's weight and, last, of the noise."""
    points, outputs = Points.of(X), max(targets.shape[1] - 1, 1)
    kernel = points.similarities(points, 1)
    root = inverse_cholesky(kernel + 1 + (noise + 1e-3) * np.eye(len(X)))
    precision = root.T @ root
    solved = precision @ targets
    amplitude = np.vdot(solved, targets) / len(X) + 1e-12
    # The outputs share their rows, so they count for less than as many independent ones.
    pull = (solved @ solved.T / amplitude - precision) * np.sqrt(outputs)
    ties = (pull * kernel).astype(np.float32)
    return np.r_[(X * (ties @ X)).sum(0) - ties.sum(1) @ np.square(X), noise * np.trace(pull) / 2]
