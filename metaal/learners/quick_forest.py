"""A random forest that fits a few hundred rows in about a millisecond, for simulations."""

from typing import Any, Self

import numpy as np
from numba import njit

from metaal.arrays import Array

THRESHOLDS, MAX_DEPTH, BLOCK = 4, 40, 16


class QuickForest:
    """Bagged, fully grown Gini trees for dense rows.

    Each split tries a few thresholds between rows of different classes, which spares the sorting.
    """

    def __init__(self, n_trees: int = 32, seed: int = 0) -> None:
        self.n_trees, self.seed = n_trees, seed

    def fit(self, X: Array, y: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        columns = np.ascontiguousarray(X.T, np.float32)
        self.trees_ = _grow_forest(columns, numbers, len(self.classes_), self.n_trees, self.seed)
        return self

    def predict_proba(self, X: Array) -> Array:
        return _vote(np.ascontiguousarray(X, np.float32), self.trees_, len(self.classes_))

    def predict(self, X: Array) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]


@njit(cache=True, inline="always")
def _draw(state: Array, bound: int) -> int:
    """A linear congruential draw below `bound`: several times quicker than numba's own generator."""
    state[0] = state[0] * 6364136223846793005 + 1442695040888963407
    return (((state[0] >> 33) & 0x7FFFFFFF) * bound) >> 31


@njit(cache=True, fastmath=True, inline="always")
def _purity(values: Array, threshold: float, rows: Array, y: Array, counts: Array, left: Array) -> float:
    """Higher for a lower Gini impurity after the split; 0 if a side is empty."""
    left[:] = 0
    for row in rows:
        left[y[row]] += values[row] <= threshold
    n_left = left_squares = right_squares = 0
    for c in range(len(counts)):
        n_left += left[c]
        left_squares += left[c] ** 2
        right_squares += (counts[c] - left[c]) ** 2
    return left_squares / n_left + right_squares / (len(rows) - n_left) if 0 < n_left < len(rows) else 0.0


@njit(cache=True, fastmath=True, inline="always")
def _best_split(
    columns: Array, rows: Array, y: Array, counts: Array, left: Array, state: Array
) -> tuple[int, np.float32]:
    best, best_column, best_threshold = 0.0, -1, np.float32(0)
    wanted = int(np.sqrt(len(columns)))
    for attempt in range(3 * len(columns)):
        if attempt >= wanted and best_column >= 0:
            break
        column = _draw(state, len(columns))
        values, previous = columns[column], np.float32(np.inf)
        for _ in range(min(THRESHOLDS, len(rows) // 2 + 1)):
            one, other = rows[_draw(state, len(rows))], _draw(state, len(rows))
            while y[rows[other]] == y[one]:
                other = other + 1 if other + 1 < len(rows) else 0
            threshold = (values[one] + values[rows[other]]) * np.float32(0.5)
            if threshold != previous and values[one] != values[rows[other]]:
                purity, previous = _purity(values, threshold, rows, y, counts, left), threshold
                if purity > best:
                    best, best_column, best_threshold = purity, column, threshold
    return best_column, best_threshold


@njit(cache=True, fastmath=True, nogil=True)
def _grow_forest(columns: Array, y: Array, n_classes: int, n_trees: int, seed: int) -> tuple[Array, ...]:
    """Per tree and node: the column, the threshold, the left child (the right is next), the class.

    A leaf is its own left child and has an infinite threshold, so walking on from it goes nowhere.
    """
    n, state = len(y), np.full(1, seed * 2654435761 + 1, np.int64)
    column_of, child = np.zeros((n_trees, 2 * n), np.uint32), np.zeros((n_trees, 2 * n), np.uint32)
    class_of = np.zeros((n_trees, 2 * n), np.uint32)
    threshold_of = np.full((n_trees, 2 * n), np.finfo(np.float32).max, np.float32)
    counts, left = np.zeros(n_classes, np.int64), np.zeros(n_classes, np.int64)
    spans, bag = np.zeros((2 * n, 3), np.int64), np.zeros(n, np.uint32)
    for tree in range(n_trees):
        for i in range(n):
            bag[i] = _draw(state, n)
        spans[0, 1], node, n_nodes = n, 0, 1
        while node < n_nodes:
            start, end, depth = spans[node]
            rows, counts[:] = bag[start:end], 0
            for row in rows:
                counts[y[row]] += 1
            child[tree, node], class_of[tree, node], column = node, counts.argmax(), -1
            if counts[class_of[tree, node]] < len(rows) and depth < MAX_DEPTH:
                column, threshold = _best_split(columns, rows, y, counts, left, state)
            if column >= 0:
                middle = start
                for i in range(start, end):
                    bag[i], bag[middle] = bag[middle], bag[i]
                    middle += columns[column, bag[middle]] <= threshold
                column_of[tree, node], threshold_of[tree, node], child[tree, node] = (
                    column,
                    threshold,
                    n_nodes,
                )
                spans[n_nodes], spans[n_nodes + 1] = (start, middle, depth + 1), (middle, end, depth + 1)
                n_nodes += 2
            node += 1
    return column_of, threshold_of, child, class_of


@njit(cache=True, nogil=True)
def _vote(X: Array, trees: tuple[Array, ...], n_classes: int) -> Array:
    """Walks a block of rows down a tree together, which leaves the processor no branch to mispredict."""
    column_of, threshold_of, child, class_of = trees
    votes, nodes = np.zeros((len(X), n_classes), np.float32), np.zeros(BLOCK, np.uint32)
    for start in range(0, len(X), BLOCK):
        block = X[start : start + BLOCK]
        for tree in range(len(child)):
            nodes[:], moved = 0, 1
            while moved:
                moved = 0
                for i in range(len(block)):
                    node = nodes[i]
                    nodes[i] = child[tree, node] + (
                        block[i, column_of[tree, node]] > threshold_of[tree, node]
                    )
                    moved |= nodes[i] ^ node
            for i in range(len(block)):
                votes[start + i, class_of[tree, nodes[i]]] += 1
    return votes / np.float32(len(child))
