"""Features of numbers, in columns of their own or as a list in each cell."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.scaling import EMBEDDING_WIDTH, ColumnScaler


@storable("encoder.numbers")
class Numbers:
    """All the number columns together, since they share a decimal mark and perhaps a scale."""

    kind: BlockKind = "number"

    def __init__(self, frame: pd.DataFrame, names: list[str]) -> None:
        self.sources, self.width = names, len(names)
        self.mark = parsing.decimal_mark(frame[name] for name in names)
        self.scaler = ColumnScaler(self._read(frame))

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.scaler(self._read(frame))

    def _read(self, frame: pd.DataFrame) -> Array:
        columns = [frame[name] for name in self.sources]
        mark = parsing.decimal_mark(columns, self.mark)
        return np.array([_numbers(cells, mark) for cells in columns]).T


@storable("encoder.vectors")
class Vectors:
    """A column whose cells each hold an embedding."""

    kind: BlockKind = "vector"

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        vectors = _finite(parsing.as_vectors(frame[name]), frame[name])
        self.sources, self.width = [name], vectors.shape[1]
        self.scaler = ColumnScaler(vectors, embedding=self.width >= EMBEDDING_WIDTH)

    def __call__(self, frame: pd.DataFrame) -> Array:
        cells = frame[self.sources[0]]
        return self.scaler(_finite(parsing.as_vectors(cells, self.width), cells))


def _numbers(cells: pd.Series, mark: str) -> Array:
    numbers = parsing.as_numbers(cells, mark)
    if np.isnan(numbers).all() and parsing.matches(parsing.as_texts(cells), parsing.DATE_SHAPES).any():
        raise MetaalError(
            f"Column {cells.name!r} holds dates in these rows, and numbers in the others. "
            "Save it in the same way in both."
        )
    return _finite(numbers, cells)


def _finite(values: Array, cells: pd.Series) -> Array:
    huge = (abs(values) > 1e150).nonzero()[0]  # its square, and so the variance, would be infinite
    if len(huge):
        raise MetaalError(
            f"There is an infinite value in {parsing.place(cells, huge[0])}. "
            "Replace it with a number, or leave it empty if it is unknown."
        )
    return values
