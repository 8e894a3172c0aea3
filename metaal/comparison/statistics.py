"""Intervals and tests on paired differences. The first axis holds the units: datasets, or seeds."""

import numpy as np
from scipy import special

from metaal.arrays import Array

LEVEL = 0.05
TAILS = [LEVEL / 2, 1 - LEVEL / 2]
RESAMPLES = 4000
# Differences this small are rounding, as when two strategies both label the whole pool.
ROUNDING = 1e-9


def interval(values: Array) -> tuple[Array, Array]:
    """A 95% bootstrap interval of the mean over the first axis. With one unit there is none.

    Plain percentiles are too narrow when there are few units (with five, they miss one time in six),
    so they are widened by the factor that makes them exact for normal data.
    """
    n, mean = len(values), values.mean(0)
    if n < 2:
        return mean * np.nan, mean * np.nan
    low, high = np.quantile(resampled_means(values - mean), TAILS, axis=0)
    widening = np.sqrt(n / (n - 1)) * special.stdtrit(n - 1, LEVEL / 2) / special.ndtri(LEVEL / 2)
    return mean + widening * low, mean + widening * high


def resampled_means(values: Array) -> Array:
    """The mean over the first axis, for each bootstrap sample of the units."""
    n = len(values)
    weights = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES) / n
    return np.tensordot(weights, values, 1)


def p_values(differences: Array) -> Array:
    """Two-sided paired t-tests over the first axis. With one unit there is none."""
    n, mean = len(differences), differences.mean(0)
    if n < 2:
        return mean * np.nan
    error = np.maximum(differences.std(0, ddof=1) / np.sqrt(n), ROUNDING)
    return 2 * special.stdtr(n - 1, -abs(mean) / error)


def holm(p: Array) -> Array:
    """Holm's correction for a family of tests."""
    order = np.argsort(p)
    return np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)[np.argsort(order)]


def outcomes(differences: Array) -> Array:
    """A win (1), tie (0) or loss (-1) for each unit and pair, from shape (datasets, seeds, pairs).

    A dataset is won or lost only if a paired test over its seeds says so. With one dataset or one
    seed there is nothing to test within a unit, and the sign decides.
    """
    if 1 in differences.shape[:2]:
        units = differences.reshape(-1, differences.shape[2])
        return np.sign(units) * (abs(units) > ROUNDING)
    return np.sign(differences.mean(1)) * (p_values(differences.swapaxes(0, 1)) < LEVEL)


def labels_to_reach(labels: Array, curve: Array, target: float) -> float:
    """Where a rising curve first reaches the target, between rounds by interpolation; NaN if never."""
    reached = np.flatnonzero(curve >= target - ROUNDING)
    if not len(reached):
        return np.nan
    crossing = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(target, curve[crossing], labels[crossing]))
