"""What each tree of a fitted scikit-learn forest says about some rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import validate_data

from metaal.arrays import Array, Matrix
from metaal.points import blocks
from metaal.trees import reached_leaves


class FlatForest:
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
            reached_leaves(
                np.asarray(rows, np.float32, order="C"), self.roots, column, self.threshold, self.onward
            )
            for rows, column in self._dense_blocks(X)
        ]
        for member, root, reached in zip(self.forest.estimators_, self.roots, np.hstack(leaves), strict=True):
            values = member.tree_.value[:, 0]
            yield (values if hasattr(self.forest, "classes_") else values[:, 0]).take(reached - root, axis=0)

    def _dense_blocks(self, X: Matrix) -> Iterator[tuple[Array, Array]]:
        """Rows, with each node's column in them. Sparse rows keep only the columns that are split on."""
        if not sparse.issparse(X):
            return ((X[part], self.column) for part in blocks(len(X), 4 * X.shape[1]))
        used, places = np.unique(self.column, return_inverse=True)
        X, column = X[:, used], places.astype(np.uint32)
        return ((X[part].toarray(), column) for part in blocks(X.shape[0], len(used)))


def _successors(tree: Any) -> Array:
    """As `reached_leaves` wants them."""
    left, right = tree.children_left, tree.children_right
    children = np.array([left, right, np.where(tree.missing_go_to_left, left, right)])
    return np.where(left < 0, np.arange(len(left)), children).T.astype(np.uint32, order="C")
