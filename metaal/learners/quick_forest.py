"""A random forest that fits a few hundred rows in under a millisecond, for simulations."""

from typing import Any, Self

import numpy as np
from numba import njit

from metaal.arrays import Array
from metaal.walking import reached_leaves

THRESHOLDS, MAX_DEPTH = 4, 40


class QuickForest:
    """Bagged, fully grown Gini trees for dense rows.

    Each split tries a few thresholds between rows of different classes, which spares the sorting.
    """

    def __init__(self, n_trees: int = 32, seed: int = 0) -> None:
        self.n_trees, self.seed = n_trees, seed

    def fit(self, X: Array, y: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        order = np.argsort(numbers, kind="stable")
        rows = np.ascontiguousarray(X[order], np.float32)
        *self.nodes_, self.class_of_ = _grow_forest(rows, numbers[order], self.n_trees, self.seed)
        return self

    def predict_proba(self, X: Array) -> Array:
        leaves = reached_leaves(np.ascontiguousarray(X, np.float32), *self.nodes_)
        return _vote(leaves, self.class_of_, len(self.classes_))

    def predict(self, X: Array) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]


@njit(cache=True, inline="always")
def _draw(state: Array, bound: int) -> int:
    """A linear congruential draw below `bound`: several times quicker than numba's own generator."""
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return (((state[0] >> 33) & 0x7FFFFFFF) * bound) >> 31


@njit(cache=True, inline="always")
def _draw_splits(
    X: Array, y: Array, rows: Array, columns: Array, thresholds: Array, runs: Array, state: Array
) -> int:
    """Each is halfway between two rows of different classes. Returns how many."""
    for i in range(len(rows)):
        # For each class, where its rows begin and how many they are.
        first = runs[y[rows[i]], 0] if i and y[rows[i]] == y[rows[i - 1]] else i
        runs[y[rows[i]], 0], runs[y[rows[i]], 1] = first, i + 1 - first
    n, per_column = 0, min(THRESHOLDS, len(rows) // 2)
    for _ in range(len(columns) // THRESHOLDS):
        column = np.uint32(_draw(state, X.shape[1]))
        for _ in range(per_column):
            one = rows[_draw(state, len(rows))]
            first, size = runs[y[one], 0], runs[y[one], 1]
            place = _draw(state, len(rows) - size)
            other = rows[place + size * (place >= first)]
            columns[n], thresholds[n] = column, (X[one, column] + X[other, column]) * np.float32(0.5)
            n += X[one, column] != X[other, column]
    return n


@njit(cache=True, fastmath=True, inline="always")
def _purest(
    X: Array, y: Array, rows: Array, copies: Array, columns: Array, thresholds: Array, n: int, sums: Array
) -> int:
    """The split of least Gini impurity, or -1 if each leaves a side empty. The rows are in class order."""
    # For each split: the present class's weight on the left, all weight on the left, and each side's squares.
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


@njit(cache=True, inline="always")
def _partition(X: Array, rows: Array, column: int, threshold: float, spare: Array) -> int:
    """Moves the low rows to the front, keeping their order, and returns their number."""
    n_low = n_high = 0
    for i in range(len(rows)):
        rows[n_low] = spare[n_high] = row = rows[i]
        is_low = X[row, column] <= threshold
        n_low, n_high = n_low + is_low, n_high + (not is_low)
    for i in range(n_high):
        rows[n_low + i] = spare[i]
    return n_low


@njit(cache=True, inline="always")
def _bootstrap(copies: Array, bag: Array, state: Array) -> int:
    """Lists each drawn row once, and returns their number."""
    copies[:], size = 0, 0
    for _ in range(len(copies)):
        copies[_draw(state, len(copies))] += 1
    for row in range(len(copies)):
        bag[size] = row
        size += copies[row] > 0
    return size


@njit(cache=True, inline="always")
def _majority(y: Array, rows: Array, copies: Array) -> int:
    best, most, weight = 0, 0.0, 0.0
    for i, row in enumerate(rows):
        weight = copies[row] + weight * (y[rows[i - 1]] == y[row])
        if weight > most:
            best, most = y[row], weight
    return best


@njit(cache=True, fastmath=True, nogil=True)
def _grow_forest(X: Array, y: Array, n_trees: int, seed: int) -> tuple[Array, ...]:
    """The node tables of `reached_leaves`, and each node's class. `y` is sorted."""
    n, state, n_splits = (
        len(y),
        np.full(1, seed * 2654435761 + 1, np.int64),
        THRESHOLDS * int(np.sqrt(X.shape[1])),
    )
    size, roots = 2 * n * n_trees, np.zeros(n_trees, np.uint32)
    column, class_of, onward = (
        np.empty(size, np.uint32),
        np.empty(size, np.uint32),
        np.empty((size, 3), np.uint32),
    )
    threshold, spans = np.empty(size, np.float32), np.empty((2 * n, 3), np.int64)
    copies, bag, spare = np.empty(n, np.float32), np.empty(n, np.uint32), np.empty(n, np.uint32)
    columns, thresholds, sums = (
        np.empty(n_splits, np.uint32),
        np.empty(n_splits, np.float32),
        np.empty((4, n_splits), np.float32),
    )
    runs, node = np.empty((y[-1] + 1, 2), np.int64), 0
    for tree in range(n_trees):
        roots[tree], root, unused = node, node, node + 1
        n_drawn = _bootstrap(copies, bag, state)
        spans[0] = 0, n_drawn, 0
        while node < unused:
            start, end, depth = spans[node - root]
            rows, best = bag[start:end], -1
            if y[rows[0]] != y[rows[-1]] and depth < MAX_DEPTH:
                for _ in range(3 * n_splits // THRESHOLDS):
                    drawn = _draw_splits(X, y, rows, columns, thresholds, runs, state)
                    best = _purest(X, y, rows, copies, columns, thresholds, drawn, sums)
                    if best >= 0:
                        break
            if best < 0:
                class_of[node] = _majority(y, rows, copies)
                column[node], threshold[node], onward[node] = 0, 0, node
            else:
                column[node], threshold[node], onward[node] = (
                    columns[best],
                    thresholds[best],
                    (unused, unused + 1, unused),
                )
                middle = start + _partition(X, rows, columns[best], thresholds[best], spare)
                spans[unused - root], spans[unused - root + 1] = (
                    (start, middle, depth + 1),
                    (middle, end, depth + 1),
                )
                unused += 2
            node += 1
    return roots, column[:node], threshold[:node], onward[:node], class_of[:node]


@njit(cache=True, nogil=True)
def _vote(leaves: Array, class_of: Array, n_classes: int) -> Array:
    votes = np.zeros((leaves.shape[1], n_classes), np.float32)
    for reached in leaves:
        for row, leaf in enumerate(reached):
            votes[row, class_of[leaf]] += np.float32(1)
    return votes / np.float32(len(leaves))
