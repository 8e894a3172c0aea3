"""Which rows stay on one side of a split: the user's groups, rows with one id, and copies."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.datasets.copies import find_copies, in_groups, joined
from metaal.datasets.dataset import Dataset
from metaal.errors import MetaalError
from metaal.names import counted
from metaal.spelling import tidy
from metaal.tables import cell_text

FEW_GROUPS = 10
SHARED_IDS = 0.1
"""An id that this share of the rows have in common with another names a group of rows, such as a patient."""


def find_groups(X: Array, y: Array, group: pd.Series | None) -> tuple[Array | None, list[str]]:
    """A number for each row, or None if all rows are apart; and sentences that say why."""
    copies = find_copies(X, y)
    if group is None:
        return (copies, [_copies_note(copies)]) if in_groups(copies).any() else (None, [])
    named = _numbered(group)
    if named.max() == 0:
        raise MetaalError(f"All rows have the same {group.name!r}, so a split can't keep its groups apart.")
    notes = [
        f"The rows of each of the {named.max() + 1:,} groups in {group.name!r} stay on one side of a split."
    ]
    both = joined(named, copies)
    if both.max() == named.max():
        return named, notes
    # A few stock texts that everyone sends would tie all the groups into one.
    if np.bincount(both).max() > max(len(y) / FEW_GROUPS, 2 * np.bincount(named).max()):
        return named, [
            *notes,
            "Copies in different groups count as different cases, as they would join most groups.",
        ]
    return both, [*notes, "So do groups that have copies of a row in common."]


def few_groups_warnings(dataset: Dataset) -> Iterator[str]:
    if dataset.groups is not None and (count := len(np.unique(dataset.groups))) < FEW_GROUPS:
        yield (
            f"{dataset.name} has only {count} groups, so its splits repeat each other, "
            "and the results may not hold for other groups."
        )


def shared_id(ids: Iterable[pd.Series]) -> pd.Series | None:
    """The first of the columns of ids whose values come in several rows each."""
    for cells in ids:
        groups = _numbered(cells)
        if in_groups(groups).mean() >= SHARED_IDS and np.bincount(groups).max() <= len(cells) / FEW_GROUPS:
            return cells
    return None


def _numbered(cells: pd.Series) -> Array:
    """A row with an empty cell is a group of its own."""
    keys = [tidy(cell_text(cell)).casefold() or row for row, cell in enumerate(cells.array)]
    return pd.factorize(np.array(keys, object))[0]


def _copies_note(copies: Array) -> str:
    is_copy = in_groups(copies)
    return (
        f"{is_copy.sum():,} rows are exact or near copies, in {counted(len(set(copies[is_copy])), 'group')} "
        "that each stay on one side of a split. To split by row instead, give --group none."
    )
