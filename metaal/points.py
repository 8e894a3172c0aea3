"""Rows as points, dense or sparse, and the distances between them. No pool-by-pool matrix is ever made."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, Rows
from metaal.storage import storable

CELLS_PER_BLOCK = 200_000
SKETCH_COLUMNS = 512


def squared_distances(left: Matrix, right: Matrix, norms: tuple[Array, Array] | None = None) -> Array:
    """Shape (left, right). `norms` holds the `squared_norms` of both, where they are already known."""
    left_norms, right_norms = norms or (squared_norms(left), squared_norms(right))
    squared = dots(-2 * left, right)
    squared += right_norms
    squared += left_norms[:, None]
    return np.abs(squared, out=squared)  # Rounding can take a zero distance below zero.


def similarity(distances: Array, width: float = 1.0, out: Array | None = None) -> Array:
    """A Gaussian kernel of squared distances. Its floor keeps products away from slow, denormal floats."""
    exponents = np.multiply(distances, np.float32(-1 / width), out=out)
    return np.exp(np.maximum(exponents, -20, out=exponents), out=exponents)


def squared_norms(X: Matrix) -> Array:
    return np.einsum("ij,ij->i", X, X) if isinstance(X, np.ndarray) else np.ravel(X.multiply(X).sum(1))


def unit_length(X: Array) -> Array:
    """Each dense row over its length. A row of zeros stays as it is."""
    return X / np.sqrt(squared_norms(X) + 1e-12)[:, None]


def dots(left: Matrix, right: Matrix) -> Array:
    """Shape (left, right), and dense. Sparse rows are quickest with the fewer on the left."""
    if isinstance(right, np.ndarray):
        return left @ right.T
    product = right @ left.T
    return (product.toarray() if sparse.issparse(product) else product).T


def narrowed(X: Matrix) -> Array:
    """Dense, in at most `SKETCH_COLUMNS` columns that keep distances and dot products on average."""
    if X.shape[1] > SKETCH_COLUMNS:
        X = X @ _sketch(X.shape[1])
    return X.toarray() if sparse.issparse(X) else X


@lru_cache(maxsize=2)
def _sketch(width: int) -> sparse.csr_matrix:
    """A count sketch: adds each column, with a random sign, into one of `SKETCH_COLUMNS`."""
    rng = np.random.default_rng(0)
    signs = rng.choice(np.array([-1, 1], np.float32), width)
    targets = rng.integers(SKETCH_COLUMNS, size=width)
    return sparse.csr_matrix((signs, targets, np.arange(width + 1)), (width, SKETCH_COLUMNS))


@storable("points")
@dataclass(frozen=True)
class Points:
    X: Matrix
    """float32, which halves both time and memory."""
    norms: Array
    """Squared."""

    @classmethod
    def of(cls, X: Matrix) -> "Points":
        X = sparse.csr_array(X, dtype=np.float32) if sparse.issparse(X) else np.asarray(X, np.float32)
        return cls(X, squared_norms(X))

    def __len__(self) -> int:
        return len(self.norms)

    def __getitem__(self, positions: Any) -> "Points":
        return Points(self.X[positions], self.norms[positions])

    def distances(self, others: "Points") -> Array:
        """Squared, of shape (others, self)."""
        return squared_distances(others.X, self.X, (others.norms, self.norms))

    def similarities(self, others: "Points", squared_radius: float) -> Array:
        """The Gaussian kernel, of shape (others, self)."""
        distances = self.distances(others)
        return similarity(distances, squared_radius, out=distances)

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
