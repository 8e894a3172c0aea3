"""Rules that weigh uncertainty against variety within the batch."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.points import Points, blocks, similarity
from metaal.pool import Pool
from metaal.rules.choosing import best, draw, needs_model, taken_rows, tighten
from metaal.rules.geometry import check_paired_rows, input_points
from metaal.rules.uncertainty import doubts

MAX_HERDING_ROWS = 100_000
# Candidates meet about this many rows at a time, so that their similarities stay in the cache.
TILE_WIDTH = 2000


@needs_model
def falcun(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Sample by (uncertainty + distance to the batch in class probabilities) to the tenth power."""
    parts = pool.data.chunks(np.concatenate([pool.open, pool.pending]))
    by_class = np.concatenate([np.ascontiguousarray(pool.proba(part).T, np.float32) for part in parts], 1)
    candidates = by_class[:, : pool.n_open]
    doubt = doubts(candidates.T)
    gaps, picked = doubt, list[int]()
    for position in range(pool.n_open, by_class.shape[1]):
        gaps = _rescaled_gaps(gaps, candidates, by_class[:, position])
    while len(picked) < n:
        if picked:
            gaps = _rescaled_gaps(gaps, candidates, candidates[:, picked[-1]])
        squared = np.square(doubt + gaps, dtype=float)
        picked.append(draw(np.square(np.square(squared)) * squared, picked, rng))
    return pool.open[picked]


def _rescaled_gaps(gaps: Array, by_class: Array, pick: Array) -> Array:
    parts = blocks(by_class.shape[1], len(by_class))
    gaps = np.minimum(
        gaps, np.concatenate([np.abs(by_class[:, part] - pick[:, None]).sum(0) for part in parts])
    )
    gaps -= gaps.min()
    return gaps / (gaps.max() or 1)


def uherding(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Each pick adds the most kernel coverage of the open rows, each weighted by one minus its margin.

    The kernel's radius is the smallest distance between two labeled rows. As labels add up it shrinks,
    and the rule moves from covering the pool to plain uncertainty.
    """
    check_paired_rows("uherding", pool.n_open, MAX_HERDING_ROWS, "open rows", "badge")
    rows = pool.sample(pool.n_open, rng)
    points, taken = input_points(pool, rows, taken_rows(pool))
    radius = _smallest_gap(taken[: len(pool.labeled)]) or points.variance()
    weights = (np.ones(len(rows)) if pool.model is None else doubts(pool.proba(rows))).astype(np.float32)
    cover = similarity(points.gaps(taken), radius)

    def gains(positions: Rows | slice) -> Array:
        candidates, total = points[positions], np.zeros(len(weights[positions]), np.float32)
        for part in blocks(len(points), len(candidates)):
            added = points[part].similarities(candidates, radius)
            added -= cover[part]
            total += np.maximum(added, 0, out=added) @ weights[part]
        return total

    bounds = np.concatenate([gains(part) for part in blocks(len(points), TILE_WIDTH)])
    picked = [best(bounds, [], rng)]
    while len(picked) < n:
        np.maximum(cover, points.similarities(points[picked[-1:]], radius)[0], out=cover)
        # Gains only ever shrink, so an old gain is an upper bound, and only the leaders need a new one.
        bounds[picked] = -np.inf
        tighten(bounds, np.isinf(bounds), 1, gains)
        picked.append(best(bounds, picked, rng))
    return rows[picked]


def _smallest_gap(points: Points) -> float:
    """The smallest squared distance between two points that are not copies; 0 if there are no such two."""
    rounding = 1e-5 * points.norms.max(initial=0)

    def smallest(block: Points) -> Array:
        distances = points.distances(block)
        return np.where(distances > rounding, distances, np.inf).min(1, initial=np.inf)

    gap = float(points.map_blocks(len(points), smallest).min(initial=np.inf))
    return gap if np.isfinite(gap) else 0
