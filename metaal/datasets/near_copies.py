"""Rows that lie much nearer to each other than to any other row.

A chain of neighbors or a dense cloud has no such gaps, however close its rows are.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import NearestNeighbors

from metaal.arrays import Array, Rows

NEIGHBORS = 200
"""How many are looked at. The nearer half may be copies."""
SAMPLE_ROWS = 400
ROWS_FOR_COLUMNS = 20_000
DIMENSIONS = 128
PAIRS_SEARCHED = 500_000_000
MIN_BLOCK_ROWS = 2000
THE_RULE = 0.4
"""Copies are the rule in a table where this share of the rows have some."""
RESTLESS = 0.25
"""The share of the squared distance between neighbors that makes a column restless."""


def projected(X: Array, rng: np.random.Generator) -> Array:
    """Few dimensions that keep the distances (Johnson and Lindenstrauss)."""
    scaled = _scaled(X)
    if X.shape[1] > DIMENSIONS:
        scaled = scaled @ rng.standard_normal((X.shape[1], DIMENSIONS), np.float32)
    return scaled.astype(float)


def restless_columns(X: Array, rng: np.random.Generator) -> Array:
    """A mask of the columns in which neighbors differ far more than in the rest, such as a visit's date."""
    scaled = _scaled(X[:ROWS_FOR_COLUMNS])
    rows = rng.permutation(len(scaled))[:SAMPLE_ROWS]
    neighbors = _nearest(scaled, rows)[1][:, :2]
    # The median keeps a rare jump, such as to another category, from counting.
    steps = np.median((scaled[neighbors] - scaled[rows, None]) ** 2, axis=(0, 1))
    variances = scaled.var(0)
    return (steps > RESTLESS * steps.sum()) & (steps * variances.sum() > 2 * steps.sum() * variances)


def sampled_gap_p_values(points: Array, rng: np.random.Generator) -> Array:
    """For a sample of distinct points, the p value of the least likely gap among their neighbors."""
    block = next(_blocks(points, rng))
    distances, _ = _nearest(points[block], rng.permutation(len(block))[:SAMPLE_ROWS])
    return _gap_p_values(distances).min(1)


def near_groups(points: Array, level: float, rng: np.random.Generator) -> Array:
    """A group number for each distinct point, which the neighbors before a gap with p below `level` share."""
    starts, ends = [], []
    for block in _blocks(points, rng):
        distances, neighbors = _nearest(points[block], np.arange(len(block)))
        is_gap = _gap_p_values(distances) < level
        has_gap_beyond = np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]
        rows, ranks = np.nonzero(has_gap_beyond | _within_usual_reach(distances, has_gap_beyond))
        starts.append(block[rows])
        ends.append(block[neighbors[rows, ranks]])
    return linked_groups(np.concatenate(starts), np.concatenate(ends), len(points))


def linked_groups(starts: Array, ends: Array, size: int) -> Array:
    """The connected components of a graph with `size` nodes."""
    graph = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), (size, size))
    return connected_components(graph, directed=False)[1]


def _scaled(X: Array) -> Array:
    """So that a column in small units doesn't drown the rest."""
    spreads = X.std(0)
    return (X - X.mean(0)) / np.maximum(spreads, np.median(spreads[spreads > 0]) if spreads.any() else 1)


def _within_usual_reach(distances: Array, is_copy: Array) -> Array:
    """Where copies are the rule, a row that is too crowded for a gap takes the neighbors that are as near."""
    distances, has_copies = distances[:, : is_copy.shape[1]], is_copy[:, 0]
    if has_copies.mean() < THE_RULE:
        return np.zeros_like(is_copy)
    return (distances < np.median(distances[is_copy])) & ~has_copies[:, None]


def _blocks(points: Array, rng: np.random.Generator) -> Iterator[Rows]:
    """All the points, or compact parts of them if there are too many to compare each with each."""
    most = max(PAIRS_SEARCHED // len(points), MIN_BLOCK_ROWS)
    waiting = [np.arange(len(points))]
    while waiting:
        block = waiting.pop()
        if len(block) <= most:
            yield block
        else:
            positions = points[block] @ rng.normal(size=points.shape[1])
            waiting += np.array_split(block[np.argsort(positions)], 2)


def _nearest(points: Array, rows: Rows) -> tuple[Array, Array]:
    """The distances and numbers of each row's nearest other points."""
    search = NearestNeighbors(n_neighbors=min(NEIGHBORS, len(points) // 5) + 1, algorithm="brute")
    distances, neighbors = search.fit(points).kneighbors(points[rows])
    return distances[:, 1:], neighbors[:, 1:]


def _gap_p_values(distances: Array) -> Array:
    """For each row and each k, the chance of a gap as wide as the one after its k-th neighbor.

    Among points scattered in d dimensions, the next neighbor is `ratio` times as far with a chance of
    ratio ** (-k * d), and d follows from how fast the far neighbors recede (Levina and Bickel 2004).
    A narrow gap gets 1, since in many dimensions it is unlikely but makes no copy.
    """
    logs = np.log(distances + 1e-12)
    k = np.arange(1, logs.shape[1] // 2 + 1)
    far = np.minimum(4 * k + 16, logs.shape[1])
    recessions = np.mean(logs[:, far - 1] - logs[:, far // 2 - 1], axis=0)
    dimensions = np.log(2) / np.maximum(recessions, 1e-3)
    log_ratios = logs[:, k] - logs[:, k - 1]
    # The larger a clump, the likelier it is a natural cluster, so the wider its gap must be.
    is_wide = log_ratios > np.log(1.4 + k / 16)
    chances = np.exp(-log_ratios * k * dimensions)
    # Every k is tried, so each gets the share 1 / (k * (k + 1)) of the level (Bonferroni).
    return np.where(is_wide, chances * k * (k + 1), 1)
