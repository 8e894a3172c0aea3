"""The compiled walk down a policy's trees."""

import numpy as np
from numba import njit

from metaal.arrays import Array


@njit(cache=True, nogil=True)
def sum_leaves(features: Array, roots: Array, feature: Array, left: Array, threshold: Array) -> Array:
    scores = np.zeros(len(features))
    for root in roots:
        for row in range(len(features)):
            node = root
            while left[node]:
                node = np.uint32(left[node] + (features[row, feature[node]] > threshold[node]))
            scores[row] += threshold[node]
    return scores
