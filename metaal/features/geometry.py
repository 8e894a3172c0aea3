"""Rows as points whose distances mean the same whatever the number or scale of the columns."""

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, column_scales
from metaal.points import narrowed

NEIGHBORS = 8


def as_points(block: Matrix, n_typical: int) -> Array:
    """Dense float32 rows, scaled so that the mean squared distance among the first `n_typical` is 1."""
    if not sparse.issparse(block):
        # Centering first keeps the digits of columns such as timestamps, which float32 would drop.
        block = block - block[:n_typical].mean(0)
        block /= column_scales(block[:n_typical])
    points = narrowed(block)
    return unit_spread(points - points[:n_typical].mean(0), n_typical).astype(np.float32)


def unit_spread(centered: Array, n_typical: int) -> Array:
    typical = centered[:n_typical].ravel()
    spread = np.sqrt(2 * float(typical @ typical) / n_typical)
    return np.clip(centered / (float(spread) or 1), -100, 100)


def relevance(points: Array, proba: Array, weights: Array) -> Array:
    """Each column's between-class share of variance under `proba`, over the largest such share."""
    centered = points - weights @ points
    class_sums = (proba.T * weights) @ centered
    between = (class_sums**2 / (weights @ proba + 1e-6)[:, None]).sum(0)
    shares = between / (weights @ centered**2 + 1e-9)
    return shares / (shares.max() + 1e-9)


def squashed(values: Array) -> Array:
    """Signed values of any size, brought to about 1 without letting the largest dominate."""
    return np.arcsinh(values * (len(values) / (np.abs(values).sum() + 1e-9))) / 2


def neighborhoods(distances: Array) -> tuple[Array, Array]:
    """For each row, the weights that average over its nearest columns, and their distances, largest last."""
    count = min(NEIGHBORS, distances.shape[1] - 1)
    nearest = np.partition(distances, count, axis=1)[:, : count + 1]
    near = (distances <= nearest[:, -1:]).astype(np.float32)
    return near / near.sum(1, keepdims=True), nearest
