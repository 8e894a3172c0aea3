"""All of a project's rows, with their labels and what the model makes of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaal.errors import MetaalError
from metaal.names import joined_names
from metaal.project.base import ProjectBase
from metaal.project.current import ProjectState
from metaal.project.exchange import outputs
from metaal.project.exchange.chunks import progress
from metaal.project.exchange.columns import (
    label_cells,
    list_spelling,
    probability_columns,
    with_columns,
    with_predictions,
)
from metaal.project.exchange.screening import ris_records
from metaal.project.predicting import own_predictions
from metaal.project.settings import Layout
from metaal.project.store.classes import Classes
from metaal.project.store.table import Table
from metaal.tables.exports import FINAL_LABEL, IGNORED, ORIGIN, STATUS


def export(
    project: ProjectBase, out: Path | None, *, only: str | None, probabilities: bool, overwrite: bool
) -> pd.DataFrame | None:
    """Write the rows to `out`, or else return them. `only` is a class that their label must have."""
    if out is not None and not overwrite:
        outputs.check_replaceable(project, out)
    state = project.state()
    if out is not None and out.suffix.lower() == ".ris":
        rows = _rows_labeled(project, state, only or state.layout.find)
        outputs.write_text(project, ris_records(project, state, rows), out)
        return None
    frames = _labeled_rows(project, state, out, probabilities)
    if only is not None:
        rows = _rows_labeled(project, state, only)
        frames = (frame[frame.index.isin(rows)] for frame in frames)
    if out is None:
        return pd.concat(frames)
    outputs.write_frames(project, frames, out)
    return None


def _labeled_rows(
    project: ProjectBase, state: ProjectState, out: Path | None, probabilities: bool
) -> Iterator[pd.DataFrame]:
    layout = state.layout
    labels = [state.rows.labels.get(row) for row in range(layout.n_rows)]
    predicted, confidence = own_predictions(project, state)
    for row in state.rows.rejected:
        predicted[row] = confidence[row] = None
    has_lists = any(isinstance(label, list) for label in (*labels, *predicted))
    spell = list_spelling(out, project.target) if has_lists else None
    extras: dict[str, Any] = {STATUS: _statuses(state)}
    if layout.suggestions:
        final, origins = _final_labels(labels, predicted, project.table.details().suggestions, state)
        extras |= {FINAL_LABEL: label_cells(final, spell), ORIGIN: label_cells(origins)}
    if probabilities:
        extras |= _probabilities(project, state)
    if ignored := _ignored(layout):
        extras[IGNORED] = np.full(layout.n_rows, joined_names(ignored), object)
    label_column, predicted_column = label_cells(labels, spell), label_cells(predicted, spell)
    for chunk in progress(Table.of(project.database, layout).chunks(), "Exporting", layout.n_rows):
        rows = slice(chunk.index[0], chunk.index[-1] + 1)
        frame = chunk.drop(columns=layout.stale).assign(**{_label_heading(layout): label_column[rows]})
        frame = with_predictions(frame, predicted_column[rows], confidence[rows])
        yield with_columns(frame, {name: cells[rows] for name, cells in extras.items()})


def _label_heading(layout: Layout) -> str:
    """A column named `label` that came with the data is brought up to date where it stands."""
    return layout.label if layout.label and layout.label.casefold() == "label" else layout.label_heading


def _statuses(state: ProjectState) -> np.ndarray:
    statuses, rows = np.full(state.layout.n_rows, "open", object), state.rows
    for status in ("pending", "skipped", "rejected", "disputed"):
        statuses[getattr(rows, status)] = status
    statuses[list(rows.labels)] = "labeled"
    return statuses


def _final_labels(
    labels: list[Any], predicted: list[Any], suggestions: list[Any], state: ProjectState
) -> tuple[list[Any], list[str | None]]:
    """The best label known for each row, and whether it is an answer, a suggestion or a prediction."""
    final, origins, rejected = [], list[str | None](), set(state.rows.rejected)
    for row, (label, prediction, suggestion) in enumerate(zip(labels, predicted, suggestions, strict=True)):
        known = {"answer": label, "suggestion": suggestion, "prediction": prediction}
        if prediction not in (None, suggestion):
            del known["suggestion"]
        origin = next((origin for origin in known if known[origin] is not None and row not in rejected), None)
        final.append(known.get(origin or ""))
        origins.append(origin)
    return final, origins


def _probabilities(project: ProjectBase, state: ProjectState) -> dict[str, Any]:
    with project.model(state) as model:
        if not model.can_predict:
            raise MetaalError("There are no probabilities yet. Label some rows of two classes first.")
        columns = probability_columns(model.loop.predictor, model.rows.data)
    for cells in columns.values():
        cells[state.rows.rejected] = np.nan
    return columns


def _ignored(layout: Layout) -> list[str]:
    """The columns that must be no features when the export is read again. One called `id` never is."""
    known = {_label_heading(layout), *layout.stale}
    return [name for name in layout.ignore if name not in known and name.casefold() != "id"]


def _rows_labeled(project: ProjectBase, state: ProjectState, name: str | None) -> list[int]:
    """The rows whose label has this class; all the rows for None."""
    if name is None:
        return list(range(state.layout.n_rows))
    with project.database.reading() as db:
        name = Classes(db).require(name)
    target = project.target
    return sorted(row for row, label in state.rows.labels.items() if name in target.classes_in(label))
