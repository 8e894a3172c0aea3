"""One-hot features of categories."""

import re
from collections import Counter

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.cells import GAP_WORDS, cell_text
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.forms import STRAY_SHARE, Forms, another_form, value_hash

UNKNOWN = -1
CODE_LENGTH = 3
UNLIKELY = 0.01


@storable("encoder.categories")
class Categories:
    """A 0/1 indicator for each value, or one for a pair. A gap is a value like any other."""

    kind: BlockKind = "category"

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.sources = [name]
        # In order of appearance, so that how the values are spelled doesn't change the matrix.
        counts = Counter(_read(frame[name]))
        filled = [value for value in counts if _loose(value)]
        self.n_values = len(counts)
        self.width = 1 if self.n_values == 2 else self.n_values
        self.is_boolean = all(value.lower() in parsing.BOOLEANS for value in filled)
        self.positions = {value_hash(value): position for position, value in enumerate(counts)}
        self.loose_positions = _unambiguous([_loose(value, self.is_boolean) for value in counts])
        self.shapes = sorted({_shape(value) for value in filled})
        # The chance that a row has a value that we have not seen, as Good and Turing estimate it.
        self.novelty = (list(counts.values()).count(1) + 1) / (len(frame) + 1)

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        cells = frame[self.sources[0]]
        values = _read(cells)
        found = {value: self._position(value) for value in set(values)}
        positions = np.array([found[value] for value in values])
        if UNKNOWN in found.values() and cells.name not in forms.new_values:
            self._refuse_another_form(cells, values, found)
        if self.n_values == 2:
            return np.where(positions == UNKNOWN, 0.5, positions)[:, None]
        return positions[:, None] == np.arange(self.width)

    def _position(self, value: str) -> int:
        position = self.positions.get(value_hash(value))
        if position is None:
            return self.loose_positions.get(value_hash(_loose(value, self.is_boolean)), UNKNOWN)
        return position

    def _refuse_another_form(self, cells: pd.Series, values: list[str], found: dict[str, int]) -> None:
        """A new value is no cause for alarm, but several that replace the known ones are, as are codes."""
        counts = Counter(values)
        filled = {value: count for value, count in counts.items() if _loose(value)}
        unknown = [value for value in filled if found[value] == UNKNOWN]
        reshaped = [value for value in unknown if _shape(value) not in self.shapes]

        def share(some: list[str]) -> float:
            return sum(filled[value] for value in some) / max(sum(filled.values()), 1)

        is_suspect = share(reshaped) > STRAY_SHARE or (len(unknown) > 1 and share(unknown) > 0.5)
        if is_suspect and self.novelty ** sum(filled[value] for value in unknown) < UNLIKELY:
            position = values.index((reshaped or unknown)[0])
            raise another_form(cells, position, "the original rows have other values", "new values")


def _read(cells: pd.Series) -> list[str]:
    texts = [cell_text(cell) for cell in cells.tolist()]
    spellings = {text: parsing.as_category(text) for text in set(texts)}
    return [spellings[text] for text in texts]


def _loose(value: str, is_boolean: bool = False) -> str:
    """One spelling for m and M, for 007 and 7, for the words for a gap, and perhaps for yes, Y and 1."""
    if re.match(GAP_WORDS, value):
        return ""
    if is_boolean and value.lower() in parsing.BOOLEANS:
        return str(parsing.BOOLEANS[value.lower()])
    return re.sub(r"^0+(?=\d+$)", "", value.lower())


def _unambiguous(values: list[str]) -> dict[int, int]:
    counts = Counter(values)
    return {value_hash(value): position for position, value in enumerate(values) if counts[value] == 1}


def _shape(value: str) -> str:
    if not any(map(str.isalpha, value)):
        return "number"
    return "code" if len(value) <= CODE_LENGTH else "word"
