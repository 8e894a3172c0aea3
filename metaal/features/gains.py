"""What labeling one candidate would do for the other rows, kept up to date as rows are picked.

Each matrix has a row per candidate and a column per reference row. The candidates are the first
reference rows, so a candidate meets itself on the diagonal, which the gains leave out.
`weights` holds two weightings of the reference rows, and each gain comes under both.
"""

import numpy as np

from metaal.arrays import Array
from metaal.compiled import compiled


def relative(gains: Array, is_open: Array) -> Array:
    """As a share of the largest gain among the open candidates."""
    return gains / (gains * is_open).max(initial=1e-12)


class Coverage:
    """How much closer a candidate would bring the reference rows to a row that is already taken.

    It is the greedy gain of facility location, `sum_j weight_j * max(similarity_ij - cover_j, 0)`, as in
    Bae, Noh and Sutherland (2024), "Generalized Coverage for More Robust Low-Budget Active Learning".
    """

    def __init__(self, similarity: Array, cover: Array, weights: Array) -> None:
        self.similarity, self.cover, self.weights = similarity, cover, weights
        self.gains = _coverage_gains(similarity, cover, weights)

    def pick(self, slot: int) -> None:
        np.maximum(self.cover, self.similarity[slot], out=self.cover)
        self.gains = _coverage_gains(self.similarity, self.cover, self.weights)


class Posterior:
    """How much of a Gaussian process's variance over the reference rows a candidate would remove.

    It is `sum_j weight_j * covariance_ij ** 2 / (variance_i + noise_i)`: the criterion of Cohn (1996),
    as Seo, Wallat, Graepel and Obermayer (2000) apply it to Gaussian processes.
    """

    def __init__(self, covariance: Array, noise: Array, weights: Array) -> None:
        self.covariance, self.noise, self.weights = covariance, noise, weights
        self._downdate(np.zeros(covariance.shape[1], np.float32))

    def pick(self, slot: int) -> None:
        self._downdate(self.covariance[slot] / np.sqrt(self.variance[slot] + self.noise[slot]))

    def _downdate(self, direction: Array) -> None:
        self.direction = direction
        """The covariance has just lost its outer product."""
        squares = _downdated_squares(self.covariance, direction, self.weights)
        self.variance = np.maximum(self.covariance.diagonal(), np.float32(1e-6))
        self.gains = squares / (self.variance + self.noise)


@compiled(fastmath=True)
def _coverage_gains(similarity: Array, cover: Array, weights: Array) -> Array:
    gains, zero = np.empty((2, len(similarity)), np.float32), np.float32(0)
    for i in range(len(similarity)):
        own, similarity[i, i] = similarity[i, i], zero
        first = second = zero
        for j in range(len(cover)):
            gain = max(similarity[i, j] - cover[j], zero)
            first += weights[0, j] * gain
            second += weights[1, j] * gain
        gains[0, i], gains[1, i], similarity[i, i] = first, second, own
    return gains


@compiled(fastmath=True)
def _downdated_squares(covariance: Array, direction: Array, weights: Array) -> Array:
    """Subtracts the outer product of `direction` in place, and sums each row's weighted squares."""
    squares, zero = np.empty((2, len(covariance)), np.float32), np.float32(0)
    for i in range(len(covariance)):
        scale = direction[i]
        own, covariance[i, i] = covariance[i, i] - scale * scale, scale * scale
        first = second = zero
        for j in range(len(direction)):
            value = covariance[i, j] - scale * direction[j]
            covariance[i, j] = value
            first += weights[0, j] * value * value
            second += weights[1, j] * value * value
        squares[0, i], squares[1, i], covariance[i, i] = first, second, own
    return squares
