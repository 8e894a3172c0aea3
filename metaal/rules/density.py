"""The rule that asks for uncertain rows in dense regions."""

import numpy as np

from metaal.arrays import Array, Rows
from metaal.points import Points, blocks
from metaal.pool import Pool
from metaal.rules.choosing import highest, needs_model, scores_of_open, tighten
from metaal.rules.geometry import check_paired_rows, input_points
from metaal.rules.uncertainty import TINY, doubts

MAX_ROWS = 1_000_000


@needs_model
def density_margin(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """One minus the margin, times the row's mean similarity to the open rows.

    A bound rules out most rows, and only the others are compared with the whole pool.
    """
    check_paired_rows("density_margin", pool.n_open, MAX_ROWS, "open rows", "margin")
    (points,) = input_points(pool, pool.open)
    doubt, radius = scores_of_open(pool, lambda rows: doubts(pool.proba(rows))), 2 * points.variance()

    def exact(positions: Rows) -> Array:
        leaders, parts = points[positions], blocks(len(points), len(positions))
        total = sum(points[part].similarities(leaders, radius).sum(1, dtype=float) for part in parts)
        return doubt[positions] * total / len(points)

    scores = doubt * _density_bounds(points, radius)
    tighten(scores, np.zeros(len(points), bool), n, exact)
    return pool.open[highest(scores, n, rng)]


def _density_bounds(points: Points, radius: float) -> Array:
    """What each point's mean similarity to all cannot exceed, from the mean and spread of its distances.

    Given those two, the mean of exp(-distance) is highest if some distances are 0 and all others equal.
    """
    from_center = points.distances(points.center())[0].astype(float) / radius
    mean = from_center + from_center.mean() + TINY
    # A distance varies with the other point's own distance from the center, and with their dot product.
    spread = from_center.std() + 2 * np.sqrt(from_center * _widest_variance(points) / radius)
    share = 1 / (1 + np.square(spread / mean))
    return 1.001 * (1 - share + share * np.exp(-mean / share)) + 1e-8  # With room for rounding.


def _widest_variance(points: Points) -> float:
    """At least the variance along any one direction."""
    from scipy.sparse.linalg import svds

    if min(points.X.shape) == 1 or not points.norms.any():
        return points.variance()
    (largest,) = svds(points.X, 1, tol=0.03, return_singular_vectors=False, random_state=0)
    return 1.01 * float(largest) ** 2 / len(points)
