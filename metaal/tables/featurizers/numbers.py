"""Features of numbers, in columns of their own or as a list in each cell."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.forms import Forms, Strays
from metaal.tables.featurizers.scaling import EMBEDDING_WIDTH, ColumnScaler

HUGE = 1e150
"""The square of a larger number, and so the variance, would be infinite."""


@storable("encoder.numbers")
class Numbers:
    """All the number columns together, since they share a decimal mark and perhaps a scale."""

    kind: BlockKind = "number"

    def __init__(self, frame: pd.DataFrame, names: list[str], forms: Forms) -> None:
        self.sources, self.width = names, len(names)
        columns = [frame[name] for name in names]
        self.mark = parsing.decimal_mark(columns, forms.decimal or ".")
        numbers = [_finite(parsing.as_numbers(cells, self.mark), cells) for cells in columns]
        self.readers = [NumberReader(*column) for column in zip(columns, numbers, strict=True)]
        self.scaler = ColumnScaler(np.array(numbers).T)

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        columns, mark = [frame[name] for name in self.sources], forms.decimal or self.mark
        expects_plain = mark == "." and not any(reader.has_percent_signs for reader in self.readers)
        numbers = parsing.few_plain_numbers(columns) if expects_plain else None
        if numbers is None or (abs(numbers) > HUGE).any():
            mark = parsing.decimal_mark(columns, mark)
            pairs = zip(self.readers, columns, strict=True)
            numbers = np.array([read(cells, mark, forms) for read, cells in pairs]).T
        return self.scaler(numbers)


@storable("encoder.number_reader")
class NumberReader:
    """Reads the cells of one column so that they mean what its original cells did, or refuses them."""

    def __init__(self, cells: pd.Series, numbers: Array) -> None:
        known = numbers[~np.isnan(numbers)]
        self.strays = Strays(cells, numbers)
        self.is_flag = bool(np.isin(known, (0, 1)).all())
        self.has_percent_signs = _has_percent_signs(cells)
        self.magnitude = float(abs(known).mean())

    def __call__(self, cells: pd.Series, mark: str, forms: Forms) -> Array:
        numbers = parsing.as_numbers(cells, mark)
        if self.is_flag and np.isnan(numbers).any():
            numbers = np.where(np.isnan(numbers), parsing.as_booleans(parsing.as_texts(cells)), numbers)
        self.strays.check(cells, numbers, "plain numbers", forms)
        if _has_percent_signs(cells) != self.has_percent_signs:
            numbers = self._like_the_original(_finite(numbers, cells))
        return _finite(numbers, cells)

    def _like_the_original(self, numbers: Array) -> Array:
        """Without its sign, 12% is written as 0.12 or as 12. The size of the original numbers says which."""
        magnitude = np.nansum(abs(numbers)) / max((~np.isnan(numbers)).sum(), 1)
        if self.has_percent_signs:
            return numbers / 100 if magnitude > 10 * self.magnitude else numbers
        return numbers * 100 if magnitude < self.magnitude / 10 else numbers


@storable("encoder.vectors")
class Vectors:
    """A column whose cells each hold an embedding."""

    kind: BlockKind = "vector"

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        vectors = _finite(parsing.as_vectors(frame[name]), frame[name])
        self.sources, self.width = [name], vectors.shape[1]
        self.scaler = ColumnScaler(vectors, embedding=self.width >= EMBEDDING_WIDTH)

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        cells = frame[self.sources[0]]
        return self.scaler(_finite(parsing.as_vectors(cells, self.width), cells))


def _has_percent_signs(cells: pd.Series) -> bool:
    if parsing.is_numeric(cells):
        return False
    return bool(parsing.matches(parsing.as_texts(cells.iloc[:1000]), r"\d ?%").any())


def _finite(values: Array, cells: pd.Series) -> Array:
    huge = (abs(values) > HUGE).nonzero()[0]
    if len(huge):
        raise MetaalError(
            f"There is an infinite value in {parsing.place(cells, huge[0])}. "
            "Replace it with a number, or leave it empty if it is unknown."
        )
    return values
