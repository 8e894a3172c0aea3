"""Which rows the labeler would likely reject, learned from those that were."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.features.geometry import as_points, neighborhoods, unit_spread
from metaal.learners.gaussian_process import GaussianProcess
from metaal.points import similarity, squared_distances
from metaal.pool import Pool

TYPICAL, MAX_KNOWN, NOISE = 128, 128, 0.05


def rejected_likeness(pool: Pool, rows: Rows, rng: np.random.Generator) -> Array:
    """Kernel ridge regression of "was rejected", over the rejected and the labeled rows."""
    if not len(pool.rejected):
        return np.zeros(len(rows), np.float32)
    rejected, labeled = (rng.permutation(known)[:MAX_KNOWN] for known in (pool.rejected, pool.labeled))
    targets = np.repeat(np.array([1, 0], np.float32), [len(rejected), len(labeled)])
    prior = len(rejected) / (len(pool.rejected) + len(pool.labeled) + 1) / 2
    typical, likeness = rows[:TYPICAL], []
    for chunk in pool.data.chunks(rows):
        points = as_points(pool.numbers(np.concatenate([typical, chunk, rejected, labeled])), len(typical))
        points = _with_surroundings(points, len(typical))
        kernel = similarity(squared_distances(points[len(typical) :], points[-len(targets) :]))
        process = GaussianProcess.observed(kernel[len(chunk) :], NOISE)
        likeness.append(prior + process.mean(kernel[: len(chunk)].T, targets - prior))
    return np.clip(np.concatenate(likeness), 0, 1)


def _with_surroundings(points: Array, n_typical: int) -> Array:
    """Adds each row's neighbors and their distance: junk rows may share only a crowd, or their solitude."""
    neighbors, nearest = neighborhoods(squared_distances(points, points[:n_typical]))
    crowd, solitude = neighbors @ points[:n_typical], np.log(nearest[:, -1:] + 0.02)
    crowd = unit_spread(crowd - crowd[:n_typical].mean(0), n_typical)
    solitude /= solitude[:n_typical].std() + 0.1
    # Of the mean squared distance between rows, these parts make up 40, 40 and at most 20%.
    return np.hstack([0.63 * points, 0.63 * crowd, 0.32 * solitude])
