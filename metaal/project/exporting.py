"""Tables that leave the project: a batch, all rows with their labels, and predictions for new data."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from metaal import tables
from metaal.errors import MetaalError
from metaal.project.chunks import progress, read_data
from metaal.project.database import Database
from metaal.project.mistakes import Mistake, likely_mistakes
from metaal.project.model import ProjectModel, predictions
from metaal.project.settings import Layout, free_heading
from metaal.project.table import Table, picture_columns, stored_pictures


def batch(table: Table, layout: Layout, rows: Sequence[int]) -> pd.DataFrame:
    """The id, the row, and an empty column for the label."""
    frame = table.frame(rows)[layout.shown]
    frame.insert(0, layout.id_heading, pd.array(table.ids(rows), "string"))
    return frame.assign(**{layout.label_heading: pd.Series("", frame.index, object)})


def labeled_rows(model: ProjectModel) -> Iterator[pd.DataFrame]:
    """Every row as it came, with its label and what the model makes of it."""
    layout, labels, rejected = model.layout, model.now.labels, model.now.rejected
    # A column named `label` that came with the data is brought up to date where it stands.
    heading = layout.label if layout.label and layout.label.casefold() == "label" else layout.label_heading
    for chunk in progress(model.table.chunks(), "Exporting", layout.n_rows):
        frame = chunk.assign(**{heading: pd.array([labels.get(row) for row in chunk.index], "string")})
        guesses = model.predict(model.features[chunk.index]) if model.can_predict else (None, float("nan"))
        frame = _with_predictions(frame, *guesses)
        frame.loc[frame.index.isin(rejected), frame.columns[-2:]] = None
        yield frame


def predicted_rows(model: ProjectModel, data: Any) -> Iterator[pd.DataFrame]:
    """New rows as they came, with what the model makes of them."""
    if not model.can_predict:
        raise MetaalError("There is nothing to predict from yet. Label some rows of two classes first.")
    # The labeled rows are encoded anew too, so that both sides match even after a library has changed.
    encoder = tables.Encoder(model.layout.ignore, model.layout.embed).fit(model.table.sample())
    rows = sorted(model.trained)
    loop = model.trained_on(rows, encoder.transform(model.table.frame(rows)))
    for chunk in progress(read_data(data), "Predicting"):
        chunk = chunk.assign(**{name: stored_pictures(chunk[name]) for name in picture_columns(chunk)})
        yield _with_predictions(chunk, *predictions(loop, encoder.transform(chunk)))


def mistaken_rows(model: ProjectModel) -> pd.DataFrame:
    """The likely mistakes as a batch, with the labels that they have."""
    found = pd.DataFrame(likely_mistakes(model), columns=Mistake._fields)
    frame = batch(model.table, model.layout, found["row"].tolist())
    frame[model.layout.label_heading] = found["label"].to_numpy()
    return _with_predictions(frame, found["suggested"].to_numpy(), found["confidence"].to_numpy())


def history(database: Database) -> pd.DataFrame:
    columns = "id, state, label, who, time, source, strategy, undone"
    with database.reading() as db:
        events = db.execute(f"SELECT {columns} FROM events JOIN ids USING (row) ORDER BY event").fetchall()
    return pd.DataFrame(events, columns=columns.split(", ")).astype({"undone": bool})


def deliver(frames: Iterable[pd.DataFrame], out: Any, layout: Layout) -> pd.DataFrame | None:
    """Write the frames to the file `out`, or else join them. Of files, only Parquet holds the pictures."""
    if out is None:
        return pd.concat(frames, ignore_index=True)
    left_out = [] if Path(out).suffix.lower() == ".parquet" else layout.pictures
    tables.write_table((frame.drop(columns=left_out, errors="ignore") for frame in frames), out)
    return None


def _with_predictions(frame: pd.DataFrame, predicted: Any, confidence: Any) -> pd.DataFrame:
    added = {
        "predicted": pd.Series(predicted, frame.index, "string"),
        "confidence": pd.Series(confidence, frame.index, float).round(4),
    }
    return pd.concat(
        [frame, pd.DataFrame({free_heading(name, frame): added[name] for name in added})], axis=1
    )
