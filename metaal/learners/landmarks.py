"""What the unlabeled rows teach: the scale of each column, and which rows lie near one another."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from metaal.arrays import Array, Matrix, column_scales
from metaal.data import Data
from metaal.points import Points, blocks, unit_length
from metaal.storage import storable

MAX_LANDMARKS = 2048
EXAMPLES = 400
NEIGHBORS = 8
DIRECTIONS, TEXT_DIRECTIONS = 32, 192
"""Neighbors are sought along this many principal components."""
LEADING_DIRECTIONS = 12
TEXT_WEIGHTS = {"meaning": 1.0, "letters": 0.75}
"""The kinds of `Encoder` block that come from text, and what each counts for before any label."""


@storable("landmarks")
class Landmarks:
    """A sample of the pool, in random order.

    Rows of one class tend to lie together. So the mean of a row's neighbors is a copy of it with less
    noise, from which a few labels generalize better.
    """

    def __init__(self, sample: Matrix, encoder_blocks: Sequence[Any] = ()) -> None:
        texts = [block for block in encoder_blocks if block.kind in TEXT_WEIGHTS]
        self.text_blocks = [(block.kind, block.columns) for block in texts]
        self.is_all_text = 0 < len(texts) == len(encoder_blocks)
        self._fit_scales(sample)
        self.sample = self.scaled(sample)
        """Only for fitting, so it is not stored."""
        self._fit_directions(TEXT_DIRECTIONS if texts else DIRECTIONS)
        self._fit_neighbors()

    def scaled(self, X: Matrix) -> Matrix:
        """As float32, with mixed units evened out and a total variance of 1. Sparse rows stay sparse."""
        if self.center is None:
            return sparse.csr_array(X, dtype=np.float32) / np.float32(self.scales[0])
        X = (((X.toarray() if sparse.issparse(X) else X) - self.center) / self.scales).astype(np.float32)
        # One wild value would dwarf all other distances. This keeps the order, and levels off at 3.
        return X / np.sqrt(1 + np.square(X.clip(-1e6, 1e6, out=X)) / 9)

    def extra_columns(self, scaled: Matrix) -> Array:
        """The mean of each row's neighbors' neighbors, and its place along the leading directions."""
        used = scaled[:, self.used]
        surroundings = self.means[self._neighbors(self._projected(used))].mean(0)
        if self.is_all_text:
            surroundings = 0.8 * unit_length(surroundings)
        return np.hstack([1.3 * surroundings, 0.7 * (used @ self.leading)])

    @cached_property
    def extra_sample(self) -> Array:
        """The extra columns of the first rows of the sample."""
        return self.extra_columns(self.sample[:EXAMPLES])

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.endswith("sample")}

    def _fit_scales(self, sample: Matrix) -> None:
        if sparse.issparse(sample):
            self.center, self.scales = None, np.sqrt([Points.of(sample).variance()])
            return
        self.center = sample.mean(0, dtype=float)
        centered = sample - self.center
        # The encoder has weighed its texts against each other and against the other columns.
        units = np.ones(sample.shape[1]) if self.text_blocks else column_scales(centered)
        for kind, columns in self.text_blocks:
            units[columns] = 1 / TEXT_WEIGHTS[kind]
        self.scales = units * (np.sqrt((centered / units).var(0).sum()) or 1)

    def _fit_directions(self, count: int) -> None:
        # Hashed text has millions of columns, nearly all of them empty.
        self.used = np.union1d(self.sample.indices, [0]) if sparse.issparse(self.sample) else slice(None)
        used = self.sample[:, self.used]
        main = randomized_svd(used, min(count, *used.shape), n_iter=2, random_state=0)[2].T.copy()
        self.leading = main[:, :LEADING_DIRECTIONS].copy()
        self.directions = main if len(main) > count else np.eye(len(main), dtype=np.float32)

    def _fit_neighbors(self) -> None:
        points = Points.of(self._projected(self.sample[:, self.used]))
        self.groups = min(NEIGHBORS, max(len(points) // 32, 1))
        points = points[: len(points) - len(points) % self.groups]
        # With a 1 appended to a row, one product gives its closeness to every landmark.
        self.closeness = np.ascontiguousarray(np.c_[points.X, -points.norms / 2].T)
        self.means = points.X[self._neighbors(points.X)].mean(0)

    def _projected(self, used: Matrix) -> Array:
        projected = used @ self.directions
        return unit_length(projected) if self.is_all_text else projected

    def _neighbors(self, projected: Array) -> Array:
        """Shape (groups, rows): the nearest landmark in each group, which is much quicker than a top k."""
        rows, count = np.c_[projected, np.ones(len(projected), np.float32)], self.closeness.shape[1]
        size = count // self.groups
        nearest = [
            (rows[block] @ self.closeness).reshape(-1, self.groups, size).argmax(2)
            for block in blocks(len(rows), count)
        ]
        return (np.concatenate(nearest) + size * np.arange(self.groups)).T


# Every refit in a loop sees the same pool.
_known: "WeakKeyDictionary[Data, Landmarks]" = WeakKeyDictionary()


def landmarks_of(data: Data) -> Landmarks:
    if data not in _known:
        rows = np.random.default_rng(0).choice(len(data), min(len(data), MAX_LANDMARKS), replace=False)
        _known[data] = Landmarks(data.numbers(rows), data.encoder.blocks if data.is_table else ())
    return _known[data]
