"""A user's rows, both as they came and as finite numbers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from typing import Any, Self

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, Rows, from_tensor
from metaal.errors import MetaalError
from metaal.storage import storable

# Larger matrices are checked as their rows are read, so that a huge pool costs no full pass.
CHECKED_AT_ONCE = 4_000_000
CELLS_PER_CHUNK = 700_000


@storable("layout")
@dataclass(frozen=True, eq=False)
class Layout:
    """How some rows became numbers, so that new rows can be read in the same way. It holds no row."""

    encoder: Any
    """The fitted `Encoder` of a table; None if the rows came as numbers."""
    column_names: list[str]
    has_names: bool
    """Whether the user gave the columns those names."""
    hidden: list[Any]
    row_shape: tuple[int, ...]
    is_sparse: bool
    means: Array
    """What fills a gap in each column of numbers."""


class Data:
    """Wraps an array, a sparse matrix, a DataFrame or a list of texts. Rows go by position.

    Args:
        like: Earlier data, or its layout, whose encoding these rows must share.
        encoding: The arguments of the `Encoder` that is fitted to a table.
        hidden: Columns of a DataFrame that no learner may see.
    """

    def __init__(
        self,
        X: Any,
        like: "Data | Layout | None" = None,
        *,
        encoding: Mapping[str, Any] | None = None,
        hidden: Sequence[Any] = (),
    ) -> None:
        self._like = like.layout if isinstance(like, Data) else like
        self._encoding, self._known_finite = encoding or {}, False
        self._hidden = list(hidden) if self._like is None else self._like.hidden
        self.original = indexable(X)
        if self._hidden and hasattr(self.original, "columns"):
            self.original = self.original.drop(columns=self._hidden, errors="ignore")
        if self._like is not None and not self.is_table and self.original.shape[1:] != self._like.row_shape:
            raise MetaalError(
                f"The new rows have shape {self.original.shape[1:]} each, but those of X have "
                f"{self._like.row_shape}. Give the same columns as in X."
            )

    @classmethod
    def encoded(cls, matrix: Matrix, encoder: Any, originals: Any = None) -> Self:
        """Rows that the fitted `encoder` has already turned into `matrix`."""
        data = cls(matrix if originals is None else originals)
        data.matrix, data.encoder, data.is_table = matrix, encoder, encoder is not None
        return data

    def __len__(self) -> int:
        return int(self.original.shape[0])

    @cached_property
    def is_table(self) -> bool:
        """Whether the columns need encoding before they are numbers."""
        if self._like is not None:
            return self._like.encoder is not None
        return hasattr(self.original, "iloc") or self.original.dtype.kind not in "biuf"

    @cached_property
    def encoder(self) -> Any:
        """The fitted `Encoder` of a table; None if the rows came as numbers."""
        if self._like is not None:
            return self._like.encoder
        if not self.is_table:
            return None
        from metaal.tables import Encoder

        return Encoder(**self._encoding).fit(self.table())

    @cached_property
    def matrix(self) -> Matrix:
        """All rows as numbers, unchecked and uncopied. Read them through `numbers` or `chunks`."""
        if self.is_table:
            return self.encoder.transform(self.table())
        if sparse.issparse(self.original):
            return self.original
        return np.asarray(self.original).reshape(len(self), int(np.prod(self.original.shape[1:])))

    @cached_property
    def layout(self) -> Layout:
        if self._like is not None:
            return self._like
        return Layout(
            encoder=self.encoder,
            column_names=[column.name for column in self.encoder.columns] if self.is_table else [],
            has_names=self.is_table and _has_names(self.original),
            hidden=self._hidden,
            row_shape=tuple(self.original.shape[1:]),
            is_sparse=sparse.issparse(self.original),
            means=np.zeros(1) if self.is_table else self._means,
        )

    def check(self) -> Self:
        """Refuse bad values now, rather than in the middle of the labeling."""
        if self._known_finite or not len(self):
            return self
        values = self.matrix.data if sparse.issparse(self.matrix) else self.matrix
        if values.size <= CHECKED_AT_ONCE:
            self._known_finite = bool(np.isfinite(values).all())
            if not self._known_finite:
                self.numbers(np.arange(len(self)))
        return self

    def originals(self, rows: Rows) -> Any:
        """The rows as the user gave them."""
        return take_rows(self.original, rows)

    def numbers(self, rows: Rows) -> Matrix:
        """A copy of the rows as floats, with each gap filled by its column's mean."""
        block = take_rows(self.matrix, rows)
        if self._like is not None and sparse.issparse(block) and not self._like.is_sparse:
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
        width = self.original.size // max(len(self), 1)
        step = max(CELLS_PER_CHUNK // max(width, 1), 4096)
        return (rows[start : start + step] for start in range(0, len(rows), step))

    def table(self) -> Any:
        """The rows as a DataFrame, with the column names that the encoder knows."""
        import pandas as pd

        records = _holds_records(self.original)
        table = pd.DataFrame(list(self.original) if records else self.original)
        # Messages name a row by its index, which must therefore be its position.
        table = table.infer_objects().reset_index(drop=True)
        if self._like is None:
            return table
        # An array, a list or a Series has no column names to go by, so the columns go by position.
        if _has_names(self.original) and (self._like.has_names or self._names_are_the_encoders(table)):
            return table
        names = self._positional_names(table.shape[1])
        is_renamed = len(names) == table.shape[1] and set(names) != set(map(str, table.columns))
        return table.set_axis(names, axis=1) if is_renamed else table

    def _names_are_the_encoders(self, table: Any) -> bool:
        return not set(self.layout.column_names).isdisjoint(map(str, table.columns))

    def _positional_names(self, width: int) -> list[str]:
        """Of all the columns; or, if fewer are given, of those that the encoder uses."""
        names = self.layout.column_names
        return names if len(names) == width else [one.name for one in self.encoder.columns if one.used]

    @cached_property
    def _means(self) -> Array:
        if self._like is not None:
            return self._like.means
        if sparse.issparse(self.matrix):
            return np.zeros(1)
        sample = self.matrix[:: max(1, len(self) // 10_000)]
        means = sample.mean(0)
        return means if np.isfinite(means).all() else np.ma.masked_invalid(sample).mean(0).filled(0)


def indexable(X: Any) -> Any:
    """X as a DataFrame, a Series, an array or a CSR matrix."""
    X = from_tensor(X)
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


def take_rows(table: Any, rows: Rows) -> Any:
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
