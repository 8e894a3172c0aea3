"""Finding the exact and near copies among the rows, which a split must keep on one side.

Rows that are alike are not always copies. They count as different cases if

- chance explains the likeness, as in a table of a few discrete columns;
- their labels differ as often as those of mere neighbors do; or
- they are so many that they are a kind of case, or most of a class.
"""

from collections.abc import Iterator
from hashlib import blake2b

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from metaal.arrays import Array
from metaal.datasets.dataset import one_number_each
from metaal.datasets.giveaways import disagreement
from metaal.datasets.near_copies import (
    THE_RULE,
    linked_groups,
    near_groups,
    projected,
    restless_columns,
    sampled_gap_p_values,
)

MAX_SHARE = 0.1
"""Of the rows, in one group of copies."""
MIN_ROWS = 20
TIMES_CHANCE = 3
"""How much more common copies must be than they are among rows with shuffled columns."""
EVIDENCE = [(0.1, THE_RULE), (2e-4, 0.05), (1e-9, 0.01)]
"""The p value that a gap needs, and the share of rows that must have one. Common gaps need less proof."""
NEARLY_ALL = 0.9
COMPARED_LABELS = 1000
AS_OFTEN = 0.75


def find_copies(X: Array, y: Array) -> Array:
    """A group number for each row of a dataset, which it shares with its copies and with no other row."""
    rng = np.random.default_rng(0)
    groups = _copies(X, y, rng)
    if len(X) < MIN_ROWS or _share_in_groups(groups) > NEARLY_ALL:
        return groups
    restless = restless_columns(X, rng)
    if not restless.any():
        return groups
    # Leaving columns out makes any rows more alike, so it counts only if it shows copies nearly everywhere.
    without_them = _copies(X[:, ~restless], y, rng)
    return without_them if _share_in_groups(without_them) > NEARLY_ALL else groups


def joined(first: Array, second: Array) -> Array:
    """The smallest groups that keep together all that either grouping does."""
    n_first = first.max() + 1
    return linked_groups(first, n_first + second, n_first + second.max() + 1)[first]


def in_groups(groups: Array) -> Array:
    """A mask of the rows that share their group with another."""
    return np.bincount(groups)[groups] > 1


def first_of_each(groups: Array) -> Array:
    return np.unique(groups, return_index=True)[1]


def _copies(X: Array, y: Array, rng: np.random.Generator) -> Array:
    labels = one_number_each(y)
    single, equal = np.arange(len(X)), _equal_rows(X)
    if equal.max() + 1 < MIN_ROWS:
        return single
    shuffled = _with_shuffled_columns(X, rng)
    points = projected(X, rng)
    exact = _without_large_groups(equal, y, single)
    near = _near_rows(points, projected(shuffled, rng), equal, rng)
    if near is not None:
        near = _without_large_groups(near, y, exact)
        if _share_their_labels(near, points, labels, rng):
            return near
    is_beyond_chance = _share_in_groups(exact) > TIMES_CHANCE * _share_in_groups(_equal_rows(shuffled))
    return exact if is_beyond_chance and _share_their_labels(exact, points, labels, rng) else single


def _share_in_groups(groups: Array) -> float:
    return float(in_groups(groups).mean())


def _equal_rows(X: Array) -> Array:
    # Adding zero gives -0.0 the bytes of 0.0.
    digests = [blake2b((row + 0).tobytes(), digest_size=16).digest() for row in X]
    return np.unique(digests, return_inverse=True)[1]


def _with_shuffled_columns(X: Array, rng: np.random.Generator) -> Array:
    """Made-up rows with the same values, among which any likeness is chance."""
    shuffled = np.empty_like(X)
    for columns in _one_hot_runs(X):
        shuffled[:, columns] = X[rng.permutation(len(X)), columns]
    return shuffled


def _one_hot_runs(X: Array) -> Iterator[slice]:
    """The columns one by one, except that the indicators of one category stay together."""
    start, taken = 0, np.zeros(len(X), bool)
    for column, is_set in enumerate((X.min(0) < X).T):
        if (taken & is_set).any():
            yield slice(start, column)
            start, taken = column, is_set
        else:
            taken = taken | is_set
    yield slice(start, X.shape[1])


def _near_rows(points: Array, shuffled: Array, equal: Array, rng: np.random.Generator) -> Array | None:
    """The groups of equal and near rows, or None if rows are no nearer than chance explains."""
    distinct = points[first_of_each(equal)]
    p_values = sampled_gap_p_values(distinct, rng)
    if not any(np.mean(p_values < level) > least_share for level, least_share in EVIDENCE):
        return None
    by_chance = sampled_gap_p_values(shuffled[first_of_each(_equal_rows(shuffled))], rng)
    for level, least_share in EVIDENCE:
        if np.mean(p_values < level) > max(least_share, TIMES_CHANCE * np.mean(by_chance < level)):
            return near_groups(distinct, level, rng)[equal]
    return None


def _without_large_groups(groups: Array, y: Array, fallback: Array) -> Array:
    """The rows of a group that is too large to be copies go back to their `fallback` groups."""
    sizes = np.bincount(groups)[groups]
    is_large = sizes > MAX_SHARE * len(groups)
    if y.ndim == 1 and y.dtype.kind == "i":
        parts = np.unique(groups * (y.max() + 1) + y, return_inverse=True)[1]
        of_its_class = np.bincount(parts)[parts]
        is_the_class = (2 * of_its_class > np.bincount(y)[y]) & (2 * of_its_class > sizes)
        is_large |= np.isin(groups, groups[is_the_class])
    return np.unique(np.where(is_large, -1 - fallback, groups), return_inverse=True)[1]


def _share_their_labels(groups: Array, points: Array, labels: Array, rng: np.random.Generator) -> bool:
    """Whether a copy tells clearly more of a row's label than the nearest other row does."""
    firsts = first_of_each(groups)
    later = np.setdiff1d(np.arange(len(groups)), firsts)
    rows = rng.permutation(later)[:COMPARED_LABELS]
    if not len(rows):
        return False
    neighbors = np.empty_like(rows)
    # Each half of the groups looks for its neighbors in the other, so that no row finds its own copy.
    for side in (0, 1):
        asking, others = groups[rows] % 2 == side, firsts[1 - side :: 2]
        if asking.any():
            neighbors[asking] = others[pairwise_distances_argmin(points[rows[asking]], points[others])]
    with_copies = disagreement(labels[rows], labels[firsts[groups[rows]]])
    return with_copies <= AS_OFTEN * disagreement(labels[rows], labels[neighbors])
