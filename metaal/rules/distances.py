"""Rules that ask for rows far from those already taken."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.points import Points, blocks
from metaal.pool import Pool
from metaal.rules.choosing import best, model_of, taken_rows
from metaal.rules.geometry import input_points


def coreset(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Each pick is the row farthest from all that are taken. The very first is random."""
    points, taken = input_points(pool, pool.open, taken_rows(pool))
    gaps = points.gaps(taken)
    return pool.open[_farthest_first(points, gaps, best(gaps, [], rng), n, rng)]


def greedy(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Improved greedy sampling: as `coreset`, with each distance multiplied by the difference in the target.

    Until there is a model, distance alone counts. The very first pick is the most central row.
    """
    points, taken = input_points(pool, pool.open, taken_rows(pool))
    if pool.model is None:
        gaps = points.gaps(taken)
        first = best(gaps if len(taken) else -points.distances(points.center())[0], [], rng)
        return pool.open[_farthest_first(points, gaps, first, n, rng)]
    guesses = model_of(pool).predict(pool.data, np.concatenate([pool.pending, pool.open])).ravel()
    known, guesses = np.split(np.concatenate([pool.y, guesses]), [len(taken)])

    def gaps_to(others: Points, targets: Array, part: slice = slice(None)) -> Array:
        return (points[part].distances(others) * (guesses[part] - targets[:, None]) ** 2).min(0)

    gaps = np.concatenate([gaps_to(taken, known, part) for part in blocks(len(points), len(taken))])
    picked = [best(gaps, [], rng)]
    while len(picked) < n:
        gaps = np.minimum(gaps, gaps_to(points[picked[-1:]], guesses[picked[-1:]]))
        picked.append(best(gaps, picked, rng))
    return pool.open[picked]


def lcmd(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Largest cluster, maximum distance.

    Each row belongs to the nearest taken row. The pick is the farthest row of the cluster whose squared
    distances have the largest sum. The very first is the row farthest from the center.
    """
    points, taken = input_points(pool, pool.open, taken_rows(pool))
    gaps = points.gaps(taken)
    cluster_of = points.nearest(taken) if len(taken) else np.zeros(len(points), np.intp)
    picked = [] if len(taken) else [best(points.distances(points.center())[0], [], rng)]
    while len(picked) < n:
        if picked:
            distances = points.distances(points[picked[-1:]])[0]
            cluster_of[distances < gaps] = len(taken) + len(picked)
            gaps = np.minimum(gaps, distances)
        largest = np.bincount(cluster_of, gaps).argmax()
        picked.append(best(np.where(cluster_of == largest, gaps, -1), picked, rng))
    return pool.open[picked]


def _farthest_first(points: Points, gaps: Array, first: int, n: int, rng: np.random.Generator) -> list[int]:
    picked = [first]
    while len(picked) < n:
        gaps = np.minimum(gaps, points.distances(points[picked[-1:]])[0])
        picked.append(best(gaps, picked, rng))
    return picked
