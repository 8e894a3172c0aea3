"""What each tree of a fitted scikit-learn forest says about some rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse
from sklearn.utils.validation import validate_data

from metaal.arrays import Array, Matrix
from metaal.points import blocks

ROWS_IN_STEP = 16


class Trees:
    """The nodes of all trees in one table."""

    def __init__(self, forest: Any) -> None:
        self.forest, trees = forest, [member.tree_ for member in forest.estimators_]
        self.roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.uint32)
        self.column = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint32)
        self.threshold = np.concatenate([tree.threshold for tree in trees])
        self.onward = np.concatenate(
            [root + _successors(t) for root, t in zip(self.roots, trees, strict=True)]
        )

    def outputs(self, X: Any) -> Iterator[Array]:
        """Each tree's probabilities, or its predictions in regression."""
        X = validate_data(self.forest, X, reset=False, accept_sparse="csr", ensure_all_finite=False)
        leaves = [
            _walk(np.asarray(rows, np.float32, order="C"), self.roots, column, self.threshold, self.onward)
            for rows, column in self._dense_blocks(X)
        ]
        for member, reached in zip(self.forest.estimators_, np.hstack(leaves), strict=True):
            values = member.tree_.value[:, 0]
            yield (values if hasattr(self.forest, "classes_") else values[:, 0]).take(reached, axis=0)

    def _dense_blocks(self, X: Matrix) -> Iterator[tuple[Array, Array]]:
        """Rows, with each node's column in them. Sparse rows keep only the columns that are split on."""
        if not sparse.issparse(X):
            return ((X[part], self.column) for part in blocks(len(X), 4 * X.shape[1]))
        used, places = np.unique(self.column, return_inverse=True)
        X, column = X[:, used], places.astype(np.uint32)
        return ((X[part].toarray(), column) for part in blocks(X.shape[0], len(used)))


def _successors(tree: Any) -> Array:
    """For each node, where a low, a high and a missing value lead. A leaf leads to itself."""
    left, right = tree.children_left, tree.children_right
    children = np.array([left, right, np.where(tree.missing_go_to_left, left, right)])
    return np.where(left < 0, np.arange(len(left)), children).T.astype(np.uint32, order="C")


@njit(cache=True, nogil=True)
def _walk(X: Array, roots: Array, column: Array, threshold: Array, onward: Array) -> Array:
    """Each row's leaf in each tree. A few rows walk in step, which leaves no branch to mispredict."""
    leaves, nodes = np.empty((len(roots), len(X)), np.uint32), np.empty(ROWS_IN_STEP, np.uint32)
    for start in range(0, len(X), ROWS_IN_STEP):
        rows = X[start : start + ROWS_IN_STEP]
        for tree, root in enumerate(roots):
            nodes[:], moved = root, 1
            while moved:
                moved = 0
                for i in range(len(rows)):
                    node = nodes[i]
                    value = rows[i, column[node]]
                    nodes[i] = onward[node, np.uint32((value > threshold[node]) + 2 * np.isnan(value))]
                    moved |= nodes[i] ^ node
            for i in range(len(rows)):
                leaves[tree, start + i] = nodes[i] - root
    return leaves
