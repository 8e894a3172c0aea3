"""How much each column matters: automatic relevance determination, from as few as two labels.

See section 5.4 of Rasmussen and Williams (2006), "Gaussian Processes for Machine Learning".
"""

import numpy as np

from metaal.arrays import Array
from metaal.learners.gaussian_process import GaussianProcess
from metaal.points import Points

ROWS_PER_STEP = 300
MAX_STEPS = 14
USUAL_NOISE = 0.3
BASE_RELEVANCE = 0.25
STEP_SIZE, LONGEST_STEP = 0.35, 0.6
NOISE_PACE = 0.4
"""Every row pulls on the noise, so it takes smaller steps than a column."""


def tune_kernel(X: Array, targets: Array, groups: Array, rng: np.random.Generator) -> tuple[Array, float]:
    """The columns' weights and the noise, after a few steps uphill on their log posterior.

    Columns with the same number in `groups` share one weight. Going on to the top would overfit: few
    labels can be explained by almost any column.
    """
    if len(X) < 2:
        return np.full(X.shape[1], 0.25), USUAL_NOISE
    start, sizes = _first_weights(X, targets, groups), np.bincount(groups)
    pace = np.append(np.maximum(sizes, 1) ** -0.25, NOISE_PACE)
    log_changes = np.zeros(len(pace))  # One for each group, and then that of the noise.
    for step in range(min(3 + len(X) // 100, MAX_STEPS)):
        rows = rng.permutation(len(X))[:ROWS_PER_STEP]
        scaled = X[rows] * np.sqrt(start * np.exp(log_changes[groups])).astype(np.float32)
        by_column, by_noise = evidence_slopes(scaled, targets[rows], USUAL_NOISE * np.exp(log_changes[-1]))
        slopes = np.append(np.bincount(groups, by_column), by_noise)
        slopes -= log_changes * len(rows) / len(X)  # These rows' share of a standard normal prior.
        slowdown = min(1, 3 / (step + 1)) ** 0.5
        log_changes += slowdown * np.clip(STEP_SIZE * pace * slopes, -LONGEST_STEP, LONGEST_STEP)
    return start * np.exp(log_changes[groups]), float(USUAL_NOISE * np.exp(log_changes[-1]))


def evidence_slopes(X: Array, targets: Array, noise: float) -> tuple[Array, float]:
    """Of the log marginal likelihood, by the log of each column's weight, and by that of the noise.

    This is equation 5.9, with the amplitude of the process at its best value.
    """
    points = Points.of(X)
    kernel = points.similarities(points, 1)
    precision = GaussianProcess.observed(kernel.astype(float) + 1, noise).precision()
    coefficients = precision @ targets
    amplitude = np.vdot(coefficients, targets) / len(X) + 1e-12
    # The outputs share their rows, so they count for less than as many independent ones.
    n_outputs = np.sqrt(max(targets.shape[1] - 1, 1))
    by_covariance = n_outputs * (coefficients @ coefficients.T / amplitude - precision) / 2
    by_distance = (-by_covariance * kernel).astype(np.float32)
    # The sum over pairs of rows of by_distance * (x - x')², for each column.
    by_column = 2 * (by_distance.sum(1) @ np.square(X) - (X * (by_distance @ X)).sum(0))
    return by_column, float(noise * np.trace(by_covariance))


def _first_weights(X: Array, targets: Array, groups: Array) -> Array:
    """By the share of each group's variance that the targets explain; the mean squared distance is 1."""
    centered, variances = X - X.mean(0), X.var(0)
    class_sizes = np.maximum((targets > 0).sum(0), 1)
    explained = (1 / class_sizes) @ np.square(targets.T @ centered)
    relevance = np.bincount(groups, explained) / (np.bincount(groups, variances) + 1e-12)
    weights = relevance[groups] / (relevance.max() or 1) + BASE_RELEVANCE
    return weights / max(2 * weights @ variances, 1e-4)
