"""A random forest that fits a few hundred rows in under a millisecond, for simulations."""

from typing import Any, Self

import numpy as np

from metaal.arrays import Array
from metaal.compiled import compiled
from metaal.errors import MetaalError
from metaal.learners.quick_splits import Workspace, best_split, draw
from metaal.storage import storable
from metaal.trees import Trees, check_indexes

MAX_DEPTH = 40


@storable("quick_forest")
class QuickForest:
    """Bagged, fully grown Gini trees for dense rows.

    Each split tries a few thresholds between rows of different classes, which spares the sorting.
    """

    def __init__(self, n_trees: int = 32, seed: int = 0) -> None:
        self.n_trees, self.seed = n_trees, seed

    def fit(self, X: Array, y: Any) -> Self:
        self._fit(X, y)
        return self

    def fit_out_of_bag(self, X: Array, y: Any) -> Array:
        """Fit, and return each row's probabilities from the trees whose bootstrap sample missed it."""
        is_missed = self._fit(X, y)
        votes, n_classes = self.class_of_[self.trees_.leaves(X)], len(self.classes_)
        cells = (np.arange(len(X)) * n_classes + votes)[is_missed]
        counts = np.bincount(cells, minlength=len(X) * n_classes).reshape(len(X), n_classes)
        return counts / np.maximum(is_missed.sum(0), 1)[:, None]

    def _fit(self, X: Array, y: Any) -> Array:
        """Returns whether each tree missed each row."""
        if not 0 < len(X) == len(y):
            raise MetaalError(f"Give one or more rows and a label for each, not {len(y)} for {len(X)}.")
        self.classes_, numbers = np.unique(y, return_inverse=True)
        order = np.argsort(numbers, kind="stable")
        rows = np.ascontiguousarray(X[order], np.float32)
        work, state = Workspace.of(X.shape[1], len(self.classes_)), np.full(1, self.seed) * 2654435761 + 1
        *nodes, self.class_of_, copies = _grow_forest(rows, numbers[order], self.n_trees, work, state)
        self.trees_ = Trees(X.shape[1], *nodes)
        return copies[:, np.argsort(order)] == 0

    def predict_proba(self, X: Array) -> Array:
        return _vote(self.trees_.leaves(X), self.class_of_, len(self.classes_))

    def predict(self, X: Array) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "trees_" in state:
            check_indexes(self.class_of_, self.trees_.column.shape, len(self.classes_))


@compiled(fastmath=True)
def _grow_forest(X: Array, y: Array, n_trees: int, work: Workspace, state: Array) -> tuple[Array, ...]:
    """The node tables of `Trees`, each node's class, and each tree's copies of each row. `y` is sorted."""
    n, size, roots = len(y), 2 * len(y) * n_trees, np.zeros(n_trees, np.uint32)
    column, threshold = np.empty(size, np.uint32), np.empty(size, np.float32)
    onward, class_of = np.empty((size, 3), np.uint32), np.empty(size, np.uint32)
    samples, bag, spare = np.empty((n_trees, n), np.float32), np.empty(n, np.uint32), np.empty(n, np.uint32)
    spans, node = np.empty((2 * n, 3), np.int64), 0
    for tree, copies in enumerate(samples):
        roots[tree], root, unused = node, node, node + 1
        n_drawn = _bootstrap(copies, bag, state)
        spans[0] = 0, n_drawn, 0
        while node < unused:
            start, end, depth = spans[node - root]
            rows, best = bag[start:end], -1
            if y[rows[0]] != y[rows[-1]] and depth < MAX_DEPTH:
                best = best_split(X, y, rows, copies, work, state)
            if best < 0:
                class_of[node] = _majority(y, rows, copies)
                column[node], threshold[node], onward[node] = 0, 0, node
            else:
                class_of[node] = 0
                column[node], threshold[node] = work.columns[best], work.thresholds[best]
                middle = start + _partition(X, rows, column[node], threshold[node], spare)
                spans[unused - root] = start, middle, depth + 1
                spans[unused - root + 1] = middle, end, depth + 1
                onward[node], unused = (unused, unused + 1, unused), unused + 2
            node += 1
    return roots, column[:node], threshold[:node], onward[:node], class_of[:node], samples


@compiled(inline="always")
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


@compiled(inline="always")
def _bootstrap(copies: Array, bag: Array, state: Array) -> int:
    """Lists each drawn row once, and returns their number."""
    copies[:], size = 0, 0
    for _ in range(len(copies)):
        copies[draw(state, len(copies))] += 1
    for row in range(len(copies)):
        bag[size] = row
        size += copies[row] > 0
    return size


@compiled(inline="always")
def _majority(y: Array, rows: Array, copies: Array) -> int:
    best, most, weight = 0, 0.0, 0.0
    for i, row in enumerate(rows):
        weight = copies[row] + weight * (y[rows[i - 1]] == y[row])
        if weight > most:
            best, most = y[row], weight
    return best


@compiled()
def _vote(leaves: Array, class_of: Array, n_classes: int) -> Array:
    votes = np.zeros((leaves.shape[1], n_classes), np.float32)
    for reached in leaves:
        for row, leaf in enumerate(reached):
            votes[row, class_of[leaf]] += np.float32(1)
    return votes / np.float32(len(leaves))
