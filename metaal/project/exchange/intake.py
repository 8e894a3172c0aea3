"""What happens to every row that comes into a project, whether it is one of the first or is added later."""

from sqlite3 import Connection
from typing import Any

import numpy as np
import pandas as pd

from metaal import tables
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.labels import read_labels
from metaal.project.answers import DATA, Answer, Author
from metaal.project.settings import Layout
from metaal.project.store import history, rows
from metaal.project.store.classes import Classes
from metaal.project.store.table import Details
from metaal.side_columns import cost_values
from metaal.tables.header import repeats_of
from metaal.targets import target_named

MAX_ROWS = 5_000_000
MAX_FEATURES = 2_000_000_000
"""Rows times features. They are held in memory while rows are chosen, at four bytes each."""


def check_size(n_rows: int, width: int) -> None:
    if n_rows > MAX_ROWS or n_rows * width > MAX_FEATURES:
        raise MetaalError(
            f"A project holds up to {MAX_ROWS:,} rows and {MAX_FEATURES:,} features in all. Label a random "
            "sample of the data, then run `metaal predict` on the whole."
        )


def encode(chunk: pd.DataFrame, layout: Layout, encoder: tables.Encoder, *, own_rows: bool) -> rows.Encoded:
    ids = column_texts(chunk, layout.id) if layout.id else None
    groups = column_texts(chunk, layout.group) if layout.group else [""] * len(chunk)
    return rows.Encoded(encoder.transform(chunk, own_rows=own_rows), ids, groups)


def role_columns(chunk: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """What `store_roles` needs. The others stay, but empty: their names tell which tool wrote the file."""
    needed = {layout.label, layout.suggestions, layout.cost, layout.text, *layout.signals}
    needed.update(repeats_of(layout.label, chunk.columns) if layout.label else [])
    empty = pd.arrays.SparseArray(np.zeros(len(chunk), bool))
    return pd.DataFrame({name: chunk[name].array if name in needed else empty for name in chunk}, chunk.index)


def store_roles(
    db: Connection,
    first_row: int,
    frame: pd.DataFrame,
    layout: Layout,
    reading: tables.ReadOptions | None,
    who: str,
) -> list[str]:
    """Store the labels, suggestions, costs and signals of new rows. Returns sentences on what was adopted."""
    labels, notes = _labels(db, frame, layout.label, layout, reading)
    answers = [
        Answer(row, "labeled", label) for row, label in enumerate(labels, first_row) if label is not None
    ]
    history.append(db, answers, Author(who, DATA))
    if layout.priced or layout.signals or layout.suggestions:
        suggestions, more_notes = _labels(db, frame, layout.suggestions, layout, reading)
        notes += [note.replace("Adopted", "As suggestions, took") for note in more_notes]
        signals = zip(*(column_texts(frame, name) for name in layout.signals), strict=True)
        details = Details(_costs(frame, layout), list(signals) or [None] * len(frame), suggestions)
        rows.store_details(db, first_row, details)
    return notes


def column_texts(chunk: pd.DataFrame, column: str) -> list[str]:
    return [tables.cell_text(cell).strip() for cell in chunk[column].tolist()]


def _labels(
    db: Connection,
    frame: pd.DataFrame,
    column: str | None,
    layout: Layout,
    reading: tables.ReadOptions | None,
) -> tuple[list[Any], list[str]]:
    """A label or None for each row, spelled as the project's classes are. Adds the classes that are new."""
    if column is None:
        return [None] * len(frame), []
    classes, target = Classes(db), target_named(layout.task)
    declared = classes.names if layout.classes_declared else []
    found = read_labels(
        frame, column, target, declared, reading, text_column=layout.text or "text", known=classes.names
    )
    for name in found.classes:
        if not classes.find(name):
            classes.add(name)
    names = {name: classes.require(name) for name in found.classes}
    return [None if it is None else target.renamed(it, names) for it in found.labels], found.notes


def _costs(frame: pd.DataFrame, layout: Layout) -> list[Any]:
    """From the cost column, or else the task's own measure, such as the number of words."""
    if layout.cost:
        return list(cost_values(frame[layout.cost]).tolist())
    own = target_named(layout.task).default_cost(Data(frame[[layout.text]])) if layout.text else None
    return [None] * len(frame) if own is None else list(own.tolist())
