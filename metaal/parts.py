"""What a model believes about the parts of rows: their words, their boxes, or their tags."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from metaal.arrays import Array


@dataclass(frozen=True, eq=False)
class Parts:
    """Lines of probabilities for some rows, one row after another.

    A word or a box is one line. A row's tags are one line too, whose probabilities need not sum to 1. So
    every cell answers a question of yes or no: is this part of this class?
    """

    proba: Array
    """Shape (lines, classes)."""
    lengths: Array
    """The number of lines of each row, which may be 0."""

    @classmethod
    def one_per_row(cls, proba: Array) -> "Parts":
        return cls(proba.astype(np.float32, copy=False), np.ones(len(proba), np.intp))

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Array:
        """The first line of each row."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owners(self) -> Array:
        """The row of each line."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def variances(self) -> Array:
        """p(1 - p) for each cell. A line's sum is its Gini impurity."""
        return self.proba * (1 - self.proba)

    def lines_of(self, positions: Array) -> Array:
        """The lines of the rows at `positions`, in that order."""
        lengths = self.lengths[positions]
        shifts = self.starts[positions] - (np.cumsum(lengths) - lengths)
        return np.repeat(shifts, lengths) + np.arange(lengths.sum())

    def take(self, positions: Array) -> "Parts":
        return Parts(self.proba[self.lines_of(positions)], self.lengths[positions])

    def sums(self, values: Array) -> Array:
        """Each row's sum of `values`, which has the lines as its first axis."""
        return self._membership @ values

    def means(self, values: Array) -> Array:
        """Each row's mean of one value per line; 0 for a row without lines."""
        return self.sums(values) / np.maximum(self.lengths, 1)

    def maxima(self, values: Array) -> Array:
        """Each row's largest of one value per line, and at least 0."""
        maxima = np.zeros(len(self), values.dtype)
        np.maximum.at(maxima, self.owners, values)
        return maxima

    def presence(self) -> Array:
        """Shape (rows, classes): the chance that a row has a part of a class, if parts are independent."""
        return -np.expm1(self.sums(np.log1p(-self.proba.clip(max=1 - 1e-6))))

    @cached_property
    def _membership(self) -> sparse.csr_array:
        n_lines = len(self.proba)
        entries = np.ones(n_lines, np.float32), np.arange(n_lines), np.append(self.starts, n_lines)
        return sparse.csr_array(entries, shape=(len(self), n_lines))
