"""Noticing that new rows write a column in another form than the rows that the encoder was fitted to."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.cells import GAP_WORDS

STRAY_SHARE = 0.1
"""Up to this share of a column's filled cells may be slips, whatever they hold."""


@dataclass(frozen=True)
class Forms:
    """What the user said about how the cells are written. `Encoder` describes each."""

    date_order: str | None = None
    decimal: str | None = None
    new_values: Collection[str] = ()


@storable("encoder.strays")
class Strays:
    """The words that stood among a column's numbers or dates, and count as gaps."""

    def __init__(self, cells: pd.Series, values: Array) -> None:
        strays = _strays(cells, values)
        self.hashes = sorted({value_hash(text) for text in strays.values()})
        self.share = _share_of_filled(len(strays), len(strays), values)

    def check(self, cells: pd.Series, values: Array, expected: str, forms: Forms) -> None:
        """Refuse more unreadable cells than the original rows would lead us to expect."""
        if cells.name in forms.new_values:
            return
        strays, known = _strays(cells, values), set(self.hashes)
        new = [position for position, text in strays.items() if value_hash(text) not in known]
        if _share_of_filled(len(new), len(strays), values) > STRAY_SHARE + 2 * self.share:
            raise another_form(cells, new[0], f"the original rows have {expected}", "gaps")


def another_form(cells: pd.Series, position: int, contrast: str, if_allowed: str) -> MetaalError:
    text = parsing.as_texts(cells)[position].as_py()[:40]
    return MetaalError(
        f"There is {text!r} in {parsing.place(cells, position)}, where {contrast}. Write the column as it "
        f"was written there. Or, to count such cells as {if_allowed}, name it in --new-values (`new_values`)."
    )


def value_hash(value: str) -> int:
    """A saved model holds this in place of the value."""
    return int.from_bytes(hashlib.blake2b(value.encode(), digest_size=8).digest())


def _strays(cells: pd.Series, values: Array) -> dict[int, str]:
    """The cells that are filled but have no value, by position."""
    positions = np.flatnonzero(np.isnan(values))
    if not len(positions):
        return {}
    texts = parsing.as_texts(cells.iloc[positions])
    filled = ~parsing.matches(texts, GAP_WORDS)
    return dict(zip(positions[filled].tolist(), pc.filter(texts, filled).to_pylist(), strict=True))


def _share_of_filled(count: int, n_strays: int, values: Array) -> float:
    return count / max(n_strays + int((~np.isnan(values)).sum()), 1)
