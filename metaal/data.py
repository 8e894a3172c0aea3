"""A user's rows, both as they came and as finite numbers."""

from collections.abc import Iterator
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from metaal.arrays import NO_ROWS, Array, Matrix, Rows
from metaal.errors import MetaalError

if TYPE_CHECKING:
    from metaal.tables import Encoder

# Larger matrices are checked as their rows are read, so that a huge pool costs no full pass.
CHECKED_AT_ONCE = 4_000_000
CELLS_PER_CHUNK = 700_000


class Data:
    """Wraps an array, a sparse matrix, a DataFrame or a list of texts. Rows go by position."""

    def __init__(self, X: Any, like: "Data | None" = None) -> None:
        """`like` is earlier data whose encoding these rows must share."""
        self.original = _indexable(X)
        self._like, self._known_finite = like, False
        if like is not None and not like.is_table and self.original.shape[1:] != like.original.shape[1:]:
            raise MetaalError(
                f"The new rows have shape {self.original.shape[1:]} each, but those of X have "
                f"{like.original.shape[1:]}. Give the same columns as in X."
            )

    def __len__(self) -> int:
        return int(self.original.shape[0])

    @property
    def is_table(self) -> bool:
        """Whether the columns need encoding before they are numbers."""
        if self._like is not None:
            return self._like.is_table
        return hasattr(self.original, "iloc") or self.original.dtype.kind not in "biuf"

    @cached_property
    def matrix(self) -> Matrix:
        """All rows as numbers, unchecked and uncopied. Read them through `numbers` or `chunks`."""
        if self._like is not None and self.is_table:
            return self._like._encoded[0].transform(self._table())
        if self.is_table:
            return self._encoded[1]
        if sparse.issparse(self.original):
            return self.original
        return np.asarray(self.original).reshape(len(self), int(np.prod(self.original.shape[1:])))

    def check(self) -> "Data":
        """Refuse bad values now, rather than in the middle of the labeling."""
        if not len(self):
            return self
        values = self.matrix.data if sparse.issparse(self.matrix) else self.matrix
        if values.size <= CHECKED_AT_ONCE:
            self._known_finite = bool(np.isfinite(values).all())
            if not self._known_finite:
                self.numbers(np.arange(len(self)))
        return self

    def originals(self, rows: Rows) -> Any:
        """The rows as the user gave them."""
        return _take(self.original, rows)

    def numbers(self, rows: Rows) -> Matrix:
        """A copy of the rows as floats, with each gap filled by its column's mean."""
        block = _take(self.matrix, rows)
        if self._like is not None and sparse.issparse(block) and not sparse.issparse(self._like.matrix):
            block = block.toarray()  # What was fitted to dense rows may take no others.
        if block.dtype not in (np.float32, np.float64):
            block = block.astype(np.float32)
        values = block.data if sparse.issparse(block) else block
        if not self._known_finite and not np.isfinite(values).all():
            _refuse_infinities(block, rows)
            np.copyto(values, 0 if sparse.issparse(block) else self._means, where=np.isnan(values))
        return block

    def chunks(self, rows: Rows) -> Iterator[Rows]:
        """`rows` in pieces whose numbers fit in the processor's cache."""
        width = max(
            data.original.size // max(len(data), 1) for data in (self, self._like) if data is not None
        )
        step = max(CELLS_PER_CHUNK // max(width, 1), 4096)
        return (rows[start : start + step] for start in range(0, len(rows), step))

    @cached_property
    def _encoded(self) -> tuple["Encoder", Matrix]:
        from metaal.tables import Encoder

        encoder = Encoder()
        return encoder, encoder.fit_transform(self._table())

    @cached_property
    def _means(self) -> Array:
        if self._like is not None:
            return self._like._means
        if sparse.issparse(self.matrix):
            return np.zeros(self.matrix.shape[1])
        sample = self.matrix[:: max(1, len(self) // 10_000)]
        return np.ma.masked_invalid(sample).mean(0).filled(0)

    def _table(self) -> Any:
        import pandas as pd

        records = _holds_records(self.original)
        table = pd.DataFrame(list(self.original) if records else self.original)
        # Messages name a row by its index, which must therefore be its position.
        table = table.infer_objects().reset_index(drop=True)
        if self._like is None or (_has_names(self.original) and _has_names(self._like.original)):
            return table
        # An array, a list or a Series has no column names to go by, so the columns go by position.
        names = pd.DataFrame(self._like.originals(NO_ROWS)).columns
        is_renamed = len(names) == table.shape[1] and set(names) != set(table.columns)
        return table.set_axis(names, axis=1) if is_renamed else table


def _indexable(X: Any) -> Any:
    if isinstance(X, str | PathLike):
        raise MetaalError(
            "X is a single text or path. Put a text in a list, or read a file first, as with pandas.read_csv."
        )
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "to_pandas"):
        return X.to_pandas()
    if hasattr(X, "iloc"):
        return X
    try:
        # As objects, one long text doesn't widen every other, and numbers beside words stay numbers.
        array = X if isinstance(X, np.ndarray) else np.asarray(X, object if _holds_text(X) else None)
    except ValueError as error:
        raise MetaalError("The rows of X differ in length. Give each row the same columns.") from error
    if array.ndim == 0 or 0 in array.shape[1:]:
        raise MetaalError(
            f"X has no columns (it is a {type(X).__name__} of shape {array.shape}). "
            "Give an array, a DataFrame, a sparse matrix or a list of texts."
        )
    return array


def _take(table: Any, rows: Rows) -> Any:
    if hasattr(table, "iloc"):
        return table.iloc[rows]
    # `take` is the quicker, but it would first copy the whole of an array that is not contiguous.
    return (
        table.take(rows, axis=0)
        if isinstance(table, np.ndarray) and table.flags.c_contiguous
        else table[rows]
    )


def _has_names(table: Any) -> bool:
    return hasattr(table, "columns") or _holds_records(table)


def _holds_records(table: Any) -> bool:
    return table.ndim == 1 and all(isinstance(row, dict) for row in table)


def _holds_text(X: Any) -> bool:
    return isinstance(X, list | tuple) and np.asarray(X[:1]).dtype.kind == "U"


def _refuse_infinities(block: Matrix, rows: Rows) -> None:
    positions, columns = (abs(block) == np.inf).nonzero()
    if len(positions):
        raise MetaalError(
            f"X has an infinite value in row {rows[positions[0]]}, column {columns[0]}. "
            "Replace it with a number, or with NaN if it is unknown."
        )
