"""How the quick forest splits a node: a few random thresholds, all weighed in one pass over its rows.

These functions are compiled into quick_forest.py's, whose cache numba renews only when that file changes.
"""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array
from metaal.compiled import compiled

THRESHOLDS = 4
"""For each column that is tried."""


class Workspace(NamedTuple):
    """Arrays that all nodes reuse, since most nodes are too small to pay for their own."""

    columns: Array
    thresholds: Array
    sums: Array
    """For each split: the present class's weight on the left, all weight there, and each side's squares."""
    runs: Array
    """For each class, where its rows begin and how many they are."""

    @classmethod
    def of(cls, n_columns: int, n_classes: int) -> "Workspace":
        n = THRESHOLDS * int(np.sqrt(n_columns))
        sums, runs = np.empty((4, n), np.float32), np.empty((n_classes, 2), np.int64)
        return cls(np.empty(n, np.uint32), np.empty(n, np.float32), sums, runs)


@compiled(fastmath=True, inline="always")
def best_split(X: Array, y: Array, rows: Array, copies: Array, work: Workspace, state: Array) -> int:
    """Its place in `work`, or -1 if no draw finds a column that varies. The rows are in class order."""
    best = -1
    for _ in range(3 * len(work.columns) // THRESHOLDS):
        n_drawn = _draw_splits(X, y, rows, work, state)
        best = _purest(X, y, rows, copies, work, n_drawn)
        if best >= 0:
            break
    return best


@compiled(inline="always")
def draw(state: Array, bound: int) -> int:
    """A linear congruential draw below `bound`: several times quicker than numba's own generator."""
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return (((state[0] >> 33) & 0x7FFFFFFF) * bound) >> 31


@compiled(inline="always")
def _draw_splits(X: Array, y: Array, rows: Array, work: Workspace, state: Array) -> int:
    """Each is halfway between two rows of different classes. Returns how many."""
    columns, thresholds, runs = work.columns, work.thresholds, work.runs
    for i in range(len(rows)):
        first = runs[y[rows[i]], 0] if i and y[rows[i]] == y[rows[i - 1]] else i
        runs[y[rows[i]], 0], runs[y[rows[i]], 1] = first, i + 1 - first
    n, per_column = 0, min(THRESHOLDS, len(rows) // 2)
    for _ in range(len(columns) // THRESHOLDS):
        column = np.uint32(draw(state, X.shape[1]))
        for _ in range(per_column):
            one = rows[draw(state, len(rows))]
            first, size = runs[y[one], 0], runs[y[one], 1]
            place = draw(state, len(rows) - size)
            other = rows[place + size * (place >= first)]
            columns[n], thresholds[n] = column, (X[one, column] + X[other, column]) * np.float32(0.5)
            n += X[one, column] != X[other, column]
    return n


@compiled(fastmath=True, inline="always")
def _purest(X: Array, y: Array, rows: Array, copies: Array, work: Workspace, n: int) -> int:
    """The split of least Gini impurity, or -1 if each leaves a side empty."""
    columns, thresholds, sums, _ = work
    sums[:, :n] = 0
    of_class = total = np.float32(0)
    for i, row in enumerate(rows):
        weight = copies[row]
        of_class += weight
        for k in range(n):
            sums[0, k] += weight * (X[row, columns[k]] <= thresholds[k])
        if i + 1 == len(rows) or y[rows[i + 1]] != y[row]:
            for k in range(n):
                left, sums[0, k] = sums[0, k], 0
                sums[1, k] += left
                sums[2, k] += left * left
                sums[3, k] += (of_class - left) ** 2
            total, of_class = total + of_class, np.float32(0)
    best, best_purity = -1, np.float32(0)
    for k in range(n):
        if 0 < sums[1, k] < total:
            purity = sums[2, k] / sums[1, k] + sums[3, k] / (total - sums[1, k])
            if purity > best_purity:
                best, best_purity = k, purity
    return best
