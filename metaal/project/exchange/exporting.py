"""Tables that leave the project: a batch, all rows with their labels, and predictions for new data."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from metaal import tables
from metaal.project.base import ProjectBase
from metaal.project.exchange.chunks import progress, read_data, with_stored_pictures
from metaal.project.mistakes import likely_mistakes
from metaal.project.predicting import own_predictions
from metaal.project.settings import Layout, free_heading
from metaal.project.store import history
from metaal.project.store.state import rows_that_are
from metaal.project.store.table import Table

if TYPE_CHECKING:
    from metaal.predictor import Predictor


def batch(table: Table, layout: Layout, rows: Sequence[int]) -> pd.DataFrame:
    """The id, the row, and an empty column for the label."""
    frame = table.frame(rows)[layout.shown]
    frame.insert(0, layout.id_heading, pd.array(table.ids(rows), "string"))
    return frame.assign(**{layout.label_heading: pd.Series("", frame.index, object)})


def labeled_rows(project: ProjectBase) -> Iterator[pd.DataFrame]:
    """Every row as it came, with its label and what the model makes of it."""
    state = project.state()
    layout, labels = state.layout, state.rows.labels
    predicted, confidence = own_predictions(project, state)
    for row in state.rows.rejected:
        predicted[row] = confidence[row] = None
    # A column named `label` that came with the data is brought up to date where it stands.
    heading = layout.label if layout.label and layout.label.casefold() == "label" else layout.label_heading
    for chunk in progress(Table.of(project.database, layout).chunks(), "Exporting", layout.n_rows):
        rows = slice(chunk.index[0], chunk.index[-1] + 1)
        frame = chunk.assign(
            **{heading: _label_column([labels.get(row) for row in chunk.index], chunk.index)}
        )
        yield _with_predictions(frame, predicted[rows], confidence[rows])


def predicted_rows(predictor: "Predictor", source: tables.Source) -> Iterator[pd.DataFrame]:
    """New rows as they came, with what the model makes of them."""
    from metaal.data import Data
    from metaal.project.model import predictions

    for chunk in map(with_stored_pictures, progress(read_data(source), "Predicting")):
        yield _with_predictions(chunk, *predictions(predictor, Data(chunk, like=predictor.layout)))


def mistaken_rows(project: ProjectBase) -> pd.DataFrame:
    """The likely mistakes as a batch, with the labels that they have."""
    found = likely_mistakes(project)
    frame = batch(project.table, project.layout, [it.row for it in found])
    frame[project.layout.label_heading] = _label_column([it.label for it in found], frame.index)
    return _with_predictions(frame, [it.suggested for it in found], [it.confidence for it in found])


def disputed_rows(project: ProjectBase) -> pd.DataFrame:
    with project.database.reading() as db:
        standings = history.standings(db, rows_that_are(db, "disputed"))
    ids = project.table.ids(list(standings))
    opinions = [
        (id, it.who, it.state, it.label)
        for id, row in zip(ids, standings.values(), strict=True)
        for it in row.deciding
    ]
    return pd.DataFrame(opinions, columns=["id", "who", "state", "label"])


def history_rows(project: ProjectBase) -> pd.DataFrame:
    with project.database.reading() as db:
        events = history.everything(db)
    return pd.DataFrame(events, columns=history.COLUMNS).astype({"undone": bool})


def deliver(frames: Iterable[pd.DataFrame], out: Any, layout: Layout) -> pd.DataFrame | None:
    """Write the frames to the file `out`, or else join them. Of files, only Parquet holds the pictures."""
    if out is None:
        return pd.concat(frames, ignore_index=True)
    left_out = [] if Path(out).suffix.lower() == ".parquet" else layout.pictures
    tables.write_table((frame.drop(columns=left_out, errors="ignore") for frame in frames), out)
    return None


def _label_column(labels: Sequence[Any], index: pd.Index) -> pd.Series:
    are_texts = all(isinstance(label, str | None) for label in labels)
    return pd.Series(labels, index, "string" if are_texts else None)


def _with_predictions(frame: pd.DataFrame, predicted: Any, confidence: Any) -> pd.DataFrame:
    added = {
        "predicted": _label_column(predicted, frame.index),
        "confidence": pd.Series(confidence, frame.index, float).round(4),
    }
    return pd.concat(
        [frame, pd.DataFrame({free_heading(name, frame): added[name] for name in added})], axis=1
    )
