"""The columns that the default learner makes of its rows, in the same way at every prediction."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from metaal.arrays import Array, Matrix
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.landmarks import EXAMPLES, landmarks_of
from metaal.storage import storable

MAX_SPARSE_COLUMNS = 2048
ROWS_AT_ONCE = 4096


class Columns(NamedTuple):
    """Dense rows, in two forms."""

    plain: Array
    """For the trees."""
    extended: Array
    """For the Gaussian process: the same, and then the columns that the landmarks add."""


@storable("representation")
class Representation:
    """Fitted to the `pool` of all rows, and to the `labeled` ones, which may be the same `Data`."""

    def __init__(self, labeled: Data, pool: Data) -> None:
        self.landmarks = landmarks_of(pool)
        self.width = pool.matrix.shape[1]
        was_encoded_for_us = pool.is_table and labeled is not pool
        self.layout = None if was_encoded_for_us else pool.layout
        self.kept = _commonest_columns(labeled.matrix) if sparse.issparse(pool.matrix) else None

    @property
    def by_angle(self) -> bool:
        """Whether only the direction of a row counts, as for texts, whose lengths would mislead."""
        return self.landmarks.is_all_text or (self.kept is not None and len(self.kept) > 100)

    def read(self, X: Any) -> Iterator[Columns]:
        """The user's rows, in pieces."""
        data = self._as_data(X)
        for rows in np.split(np.arange(len(data)), range(ROWS_AT_ONCE, len(data), ROWS_AT_ONCE)):
            yield self.columns(data.numbers(rows))

    def columns(self, numbers: Matrix) -> Columns:
        scaled = self.landmarks.scaled(numbers)
        return self._joined(scaled, self.landmarks.extra_columns(scaled))

    def plain(self, numbers: Matrix) -> Array:
        """Only the plain columns, which are quicker to make."""
        return self._dense(self.landmarks.scaled(numbers))

    def examples(self) -> Columns:
        """Random rows of the pool. A stored copy has none."""
        return self._joined(self.landmarks.sample[:EXAMPLES], self.landmarks.extra_sample)

    def groups(self, n_extended: int) -> Array:
        """A number for each extended column. A sentence vector's mean little alone, so they share one."""
        groups = np.arange(n_extended)
        for kind, columns in self.landmarks.text_blocks:
            if kind == "meaning":
                groups[columns] = columns.start
        return groups

    def _joined(self, scaled: Matrix, extra: Array) -> Columns:
        plain = self._dense(scaled)
        return Columns(plain, np.hstack([plain, extra]))

    def _dense(self, scaled: Matrix) -> Array:
        return scaled if self.kept is None else scaled[:, self.kept].toarray()

    def _as_data(self, X: Any) -> Data:
        if self.layout is not None and self.layout.encoder is not None:
            return Data(X, like=self.layout)
        data = Data(X)
        if data.is_table and self.layout is None:
            raise MetaalError(
                "This model was fitted to the encoded rows of a table, and can't read the table itself. "
                "Use `loop.predict(rows)` or `loop.predictor`, which encode new rows as X was."
            )
        is_suspect = data.is_table or (data.original.ndim == 1 and self.width > 1)
        numbers = check_numbers(X) if is_suspect else data.matrix
        if numbers.shape[1] != self.width:
            raise MetaalError(f"X has {numbers.shape[1]} columns, but the model was fitted to {self.width}.")
        return Data(numbers, like=self.layout and replace(self.layout, row_shape=(self.width,)))


def check_numbers(X: Any) -> Matrix:
    """scikit-learn's checks of an array, which here may have gaps."""
    return check_array(X, accept_sparse="csr", allow_nd=True, ensure_all_finite="allow-nan")


def _commonest_columns(X: Matrix) -> Array:
    counts = np.bincount(sparse.csr_array(X).indices, minlength=X.shape[1])
    kept = np.clip(np.count_nonzero(counts), 1, MAX_SPARSE_COLUMNS)
    return np.sort(np.argsort(-counts, kind="stable")[:kept])
