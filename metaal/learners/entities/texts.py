"""Which of a row's cells its entities lie in."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from metaal.arrays import Array
from metaal.data import Data
from metaal.errors import MetaalError

_known: "WeakKeyDictionary[Data, Array]" = WeakKeyDictionary()


def has_texts(data: Data) -> bool:
    """Whether the rows could hold entities, unlike numbers or images."""
    kinds = {column.kind for column in data.encoder.columns} if data.is_table else set()
    return "text" in kinds or not (kinds <= {"number", "vector"} or "image" in kinds)


def texts_of(data: Data) -> Array:
    """Each row's text, exactly as it was given. An empty cell is an empty text."""
    if data not in _known:
        if not has_texts(data):
            raise MetaalError("Entities lie in texts, and X has none. Give a list of texts.")
        name, table = text_column(data.encoder), data.table().rename(columns=str)
        if name not in table:
            raise MetaalError(f"The rows lack the column {name!r}, which holds the text.")
        cells = table[name].astype(object)
        _known[data] = np.array([str(cell) for cell in cells.where(cells.notna(), "")], object)
    return _known[data]


def text_column(encoder: Any) -> str:
    """The column named `text`, or else the only one that can hold it."""
    named = [column.name for column in encoder.columns if column.name.casefold() == "text"]
    used = [column.name for column in encoder.columns if column.used]
    candidates = named or encoder.text_columns or used or [column.name for column in encoder.columns]
    if len(candidates) > 1:
        raise MetaalError(
            f"The entities could lie in any of the columns {', '.join(map(repr, candidates[:10]))}. "
            "Name the right one 'text', or leave the others out (--ignore)."
        )
    return candidates[0]
