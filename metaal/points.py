"""Rows as points, dense or sparse, and the distances between them. No pool-by-pool matrix is ever made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, Rows

CELLS_PER_BLOCK = 200_000


@dataclass(frozen=True)
class Points:
    X: Matrix
    """float32, which halves both time and memory."""
    norms: Array
    """Squared."""

    @classmethod
    def of(cls, X: Matrix) -> "Points":
        if sparse.issparse(X):
            X = sparse.csr_array(X, dtype=np.float32)
            return cls(X, X.multiply(X).sum(1))
        X = np.asarray(X, np.float32)
        return cls(X, np.einsum("ij,ij->i", X, X))

    def __len__(self) -> int:
        return len(self.norms)

    def __getitem__(self, positions: Any) -> "Points":
        return Points(self.X[positions], self.norms[positions])

    def dots(self, others: "Points") -> Array:
        """Shape (others, self)."""
        if isinstance(self.X, np.ndarray):
            return others.X @ self.X.T
        product = self.X @ others.X.T
        return (product.toarray() if sparse.issparse(product) else product).T

    def distances(self, others: "Points") -> Array:
        """Squared, of shape (others, self)."""
        squared = self.dots(Points(-2 * others.X, others.norms))
        squared += self.norms
        squared += others.norms[:, None]
        return np.abs(squared, out=squared)  # Rounding can take a zero distance below zero.

    def similarities(self, others: "Points", squared_radius: float) -> Array:
        """The Gaussian kernel, of shape (others, self)."""
        exponents = self.distances(others)
        exponents *= -1 / squared_radius
        # Results near the smallest float take many times longer to compute with.
        return np.exp(np.maximum(exponents, -50, out=exponents), out=exponents)

    def map_blocks(self, width: int, function: Callable[["Points"], Array]) -> Array:
        """`function` over pieces so small that comparing one with `width` points stays in the cache."""
        return np.concatenate([function(self[block]) for block in blocks(len(self), width)], axis=-1)

    def gaps(self, others: "Points") -> Array:
        """Each point's squared distance to the nearest of `others`; infinite if there are none."""
        return self.map_blocks(len(others), lambda block: block.distances(others).min(0, initial=np.inf))

    def nearest(self, others: "Points") -> Rows:
        """Each point's nearest among `others`."""
        return self.map_blocks(len(others), lambda block: block.distances(others).argmin(0))

    def center(self) -> "Points":
        return Points.of(np.reshape(self.X.mean(0), (1, -1)))

    def variance(self) -> float:
        """The mean squared distance from the center, or 1 if all points are the same."""
        return float(self.distances(self.center()).mean()) or 1.0


def blocks(length: int, width: int) -> Iterator[slice]:
    step = max(CELLS_PER_BLOCK // max(width, 1), 32)
    return (slice(start, start + step) for start in range(0, max(length, 1), step))
