"""Decision trees as arrays, and the compiled walk down them: our own, other libraries' and a policy's."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix
from metaal.compiled import compiled
from metaal.errors import MetaalError
from metaal.points import blocks
from metaal.storage import storable

ROWS_IN_STEP = 16


@storable("trees")
@dataclass(frozen=True, eq=False)
class Trees:
    """The nodes of several trees in one table, as `reached_leaves` describes it."""

    n_columns: int
    roots: Array
    column: Array
    threshold: Array
    onward: Array

    @classmethod
    def of_forest(cls, forest: Any) -> Self:
        """From a fitted forest of scikit-learn's. The nodes keep their order."""
        trees = [member.tree_ for member in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])], dtype=np.uint32)
        column = np.concatenate([tree.feature for tree in trees]).clip(0).astype(np.uint32)
        threshold = np.concatenate([tree.threshold for tree in trees])
        onward = np.concatenate([root + _successors(tree) for root, tree in zip(roots, trees, strict=True)])
        return cls(forest.n_features_in_, roots, column, threshold, onward)

    def leaves(self, X: Matrix) -> Array:
        """Each row's leaf in each tree, of shape (trees, rows)."""
        if X.shape[1:] != (self.n_columns,):
            raise MetaalError(f"X has shape {X.shape}, but the model was fitted to {self.n_columns} columns.")
        if not sparse.issparse(X):
            return self._walk(X, self.column)
        used, places = np.unique(self.column, return_inverse=True)
        X, column = X.tocsr()[:, used], places.astype(np.uint32)
        return np.hstack([self._walk(X[part].toarray(), column) for part in blocks(X.shape[0], len(used))])

    def total(self, X: Matrix, values: Array) -> Array:
        """The sum over the trees of each row's leaf's values, which have a row for each node."""
        if values.ndim != 2 or len(values) != len(self.column):
            raise MetaalError("The model is damaged: its trees need values for each node. Make it again.")
        return _sum_of_leaves(self.leaves(X), values)

    def _walk(self, X: Array, column: Array) -> Array:
        rows = np.ascontiguousarray(X, np.float32)
        return reached_leaves(rows, self.roots, column, self.threshold, self.onward)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The compiled walk checks nothing, so a damaged table could crash it or lead it in a circle."""
        vars(self).update(state)
        [n_nodes] = self.threshold.shape
        check_indexes(self.roots, (len(self.roots),), n_nodes)
        check_indexes(self.column, (n_nodes,), self.n_columns)
        check_indexes(self.onward, (n_nodes, 3), n_nodes)
        if self.threshold.dtype.kind != "f" or (self.onward < np.arange(n_nodes)[:, None]).any():
            raise ValueError("each node of a tree needs a threshold, and children that come after it")


def check_indexes(indexes: Array, shape: tuple[int, ...], bound: int) -> None:
    """For stored indexes that compiled code will follow."""
    if indexes.dtype != np.uint32 or indexes.shape != shape or (indexes >= bound).any():
        raise ValueError("an index in a tree is out of range")


def _successors(tree: Any) -> Array:
    left, right = tree.children_left, tree.children_right
    children = np.array([left, right, np.where(tree.missing_go_to_left, left, right)])
    return np.where(left < 0, np.arange(len(left)), children).T.astype(np.uint32, order="C")


@compiled()
def reached_leaves(X: Array, roots: Array, column: Array, threshold: Array, onward: Array) -> Array:
    """Each row's leaf in each tree, of shape (trees, rows). The nodes of all trees stand in one table.

    `onward` says for each node where a low, a high and a missing value lead. A leaf leads to itself, so
    that a few rows can walk in step, which leaves no branch to mispredict.
    """
    # Unsigned indexes spare numba its check for negative ones.
    leaves, nodes = np.empty((len(roots), len(X)), np.uint32), np.empty(ROWS_IN_STEP, np.uint32)
    steps = onward.ravel()
    for start in range(0, len(X), ROWS_IN_STEP):
        rows = X[start : start + ROWS_IN_STEP]
        for tree, root in enumerate(roots):
            nodes[:], moved = root, np.uint32(1)
            while moved:
                moved = np.uint32(0)
                for i in range(len(rows)):
                    node = nodes[i]
                    value = rows[i, column[node]]
                    way = np.uint64(value > threshold[node]) + np.uint64(2 * np.isnan(value))
                    nodes[i] = after = steps[np.uint64(3) * node + way]
                    moved |= np.uint32(after ^ node)
            for i in range(len(rows)):
                leaves[tree, np.uint64(start + i)] = nodes[i]
    return leaves


@compiled(fastmath=True)
def _sum_of_leaves(leaves: Array, values: Array) -> Array:
    total = np.zeros((leaves.shape[1], values.shape[1]), values.dtype)
    for reached in leaves:
        for row, leaf in enumerate(reached):
            for output in range(values.shape[1]):
                total[row, output] += values[leaf, output]
    return total
