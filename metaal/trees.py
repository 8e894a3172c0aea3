"""The compiled walk down decision trees: our own, scikit-learn's and a policy's."""

import numpy as np
from numba import njit

from metaal.arrays import Array

ROWS_IN_STEP = 16


@njit(cache=True, nogil=True)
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
