"""Whatever the user gives as one dataset, as a table of cells with a column of labels."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import Array, from_tensor
from metaal.data import Data
from metaal.datasets.sources import Origin, fetch
from metaal.errors import MetaalError
from metaal.labels import label_column
from metaal.names import free_name
from metaal.tables import ReadOptions, Source
from metaal.tables.formats.file import format_suffix
from metaal.targets import Target

MAX_CELLS = 500_000_000
UNTYPED_FORMATS = [".csv", ".tsv", ".tab", ".txt"]


@dataclass(frozen=True, eq=False)
class LabeledTable:
    frame: pd.DataFrame
    label: str
    reading: ReadOptions
    notes: list[str] = field(default_factory=list)
    for_people: list[str] = field(default_factory=list)
    """Columns that came with the format and are no features, such as the path of an image."""
    numbers: Array | None = None
    """The rows, if they came as an array and need no encoding. `frame` then holds only the label."""
    is_typed: bool = True
    """Whether the format tells the number 1 from the text 1."""


def read_labeled(data: Any, label: str, target: Target, reading: ReadOptions) -> LabeledTable:
    """`data` is an `Origin`, a DataFrame or a tuple `(X, y)`."""
    if isinstance(data, tuple):
        return _from_pair(data[0], data[1], reading)
    if not isinstance(data, Origin):
        return _from_source(Source(data, reading), label, target)
    if not isinstance(data.place, Path):
        return _from_pair(*fetch(data.place), reading)
    table = _from_source(Source(data.place, reading), label, target)
    is_typed = format_suffix(data.place) not in UNTYPED_FORMATS and not data.place.is_dir()
    return replace(table, notes=[*data.notes, *table.notes], is_typed=is_typed)


def _from_source(source: Source, label: str, target: Target) -> LabeledTable:
    frame = source.table()
    column = label_column(frame, label, target)
    if column is None:
        raise MetaalError(
            f"There is no column {label!r}. Name the column of labels with `label` (--label). "
            f"The last columns are: {', '.join(frame.columns[-20:])}. {' '.join(source.notes)}".strip()
        )
    return LabeledTable(frame, column, source.options, source.notes, source.ignored)


def _from_pair(X: Any, y: Any, reading: ReadOptions) -> LabeledTable:
    data, labels = Data(X), _one_for_each_row(y)
    if len(data) != len(labels):
        raise MetaalError(f"X has {len(data)} rows but y has {len(labels)}. Give one label per row.")
    if reading.unlabeled is None and pd.api.types.is_numeric_dtype(labels):
        # As in `Loop.tell`, a number in an array is a label, even if it is -1.
        reading = replace(reading, unlabeled=())
    if not data.is_table:
        return LabeledTable(labels.to_frame("y"), "y", reading, numbers=_dense_numbers(data))
    table = data.table()
    frame = Source(table.set_axis(["text"], axis=1) if list(table) == [0] else table).table()
    label = free_name("y", list(frame))
    return LabeledTable(frame.assign(**{label: labels.array}), label, reading)


def _one_for_each_row(y: Any) -> pd.Series:
    """A matrix of yes and no, with a column for each tag, becomes lists of tags."""
    y = y.toarray() if sparse.issparse(y) else from_tensor(y)
    if getattr(y, "ndim", 1) == 1:
        return pd.Series(y.to_list() if hasattr(y, "to_list") else list(y))
    columns = pd.DataFrame(y).reset_index(drop=True)
    if columns.shape[1] == 1:
        return columns.iloc[:, 0]
    cells = columns.astype(str).map(str.lower)
    is_set = cells.isin(["true", "1", "1.0"])
    if not (is_set | cells.isin(["false", "0", "0.0"])).all(axis=None):
        raise MetaalError(f"The labels have {columns.shape[1]} columns. Give only the one to learn.")
    return pd.Series([columns.columns[row].tolist() for row in is_set.to_numpy()])


def _dense_numbers(data: Data) -> Array:
    if np.prod(data.matrix.shape, dtype=float) > MAX_CELLS:
        raise MetaalError(
            f"X has shape {data.matrix.shape}, and the limit is {MAX_CELLS:,} cells. "
            "Give a random sample of the rows: a run uses a few thousand."
        )
    numbers = data.numbers(np.arange(len(data)))
    return numbers.toarray() if sparse.issparse(numbers) else numbers
