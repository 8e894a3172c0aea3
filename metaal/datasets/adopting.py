"""A table's labels and suggestions, as the arrays of a dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from metaal.arrays import Array, Rows
from metaal.datasets.labeled_tables import LabeledTable
from metaal.errors import MetaalError
from metaal.jobs import Job
from metaal.labels import read_labels
from metaal.learners.classes import is_number, plain_values, sorted_classes
from metaal.names import counted
from metaal.spelling import class_key
from metaal.tables import cell_text

NO_SUGGESTION = -1


@dataclass(frozen=True, eq=False)
class AdoptedLabels:
    rows: Rows
    """Those that have a label."""
    y: Array
    classes: list[Any]
    notes: list[str]


def adopt_labels(table: LabeledTable, job: Job, declared: Sequence[Any]) -> AdoptedLabels:
    """Read as a project reads them, but a class that the user gave as a number stays one."""
    target, names = job.target, [cell_text(name) for name in declared]
    column = read_labels(table.frame, table.label, target, names, table.reading)
    own = _own_values(column.classes, table)
    # A class that the user named goes by that name, even if the command line gave a number as text.
    named = {class_key(cell_text(name)): name for name in [*declared, *job.objective.classes]}
    own = {name: named.get(class_key(name), value) for name, value in own.items()}
    rows = np.flatnonzero([label is not None for label in column.labels])
    classes = sorted_classes(own.values())
    y = target.encode([target.renamed(column.labels[row], own) for row in rows], classes)
    unlabeled = len(table.frame) - len(rows)
    notes = [*column.notes, *[f"Left out {counted(unlabeled, 'row')} without a label."] * bool(unlabeled)]
    return AdoptedLabels(rows, y, classes, notes)


def adopt_suggestions(cells: pd.Series, labels: AdoptedLabels) -> tuple[Array, str]:
    """A class number for each labeled row, and a sentence on them. What names no class is a gap."""
    numbers = {class_key(cell_text(name)): number for number, name in enumerate(labels.classes)}
    keys = (class_key(cell_text(cell)) for cell in cells.array[labels.rows])
    suggestions = np.array([numbers.get(key, NO_SUGGESTION) for key in keys])
    is_given = suggestions != NO_SUGGESTION
    if not is_given.any():
        raise MetaalError(
            f"No suggestion in {cells.name!r} is one of the classes, such as {labels.classes[:3]}. "
            "Write the suggestions as the labels are written."
        )
    right = np.mean(suggestions[is_given] == labels.y[is_given])
    return (
        suggestions,
        f"{is_given.mean():.0%} of the rows have a class suggested, and {right:.1%} of those are right.",
    )


def _own_values(names: list[str], table: LabeledTable) -> dict[str, Any]:
    """Each class as the user knows it, which is what their own metric must be given."""
    if not table.is_typed and set(map(str.lower, names)) == {"false", "true"}:
        return {name: name.lower() == "true" for name in names}
    if not table.is_typed:
        are_whole = all(name.removeprefix("-").isdecimal() and str(int(name)) == name for name in names)
        return {name: int(name) if are_whole else name for name in names}
    parts = (part for cell in table.frame[table.label].array for part in _parts(cell))
    numbers = {class_key(cell_text(number)): number for number in set(filter(is_number, parts))}
    return {name: numbers.get(class_key(name), name) for name in names}


def _parts(cell: Any) -> list[Any]:
    return plain_values(cell) if isinstance(cell, list | tuple | np.ndarray | np.generic) else [cell]
