"""Predictions for new rows, by a project's model or by a saved one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd

from metaal import tables
from metaal.data import Data, Layout
from metaal.errors import MetaalError
from metaal.predictor import Predictor
from metaal.project.base import ProjectBase
from metaal.project.exchange import outputs
from metaal.project.exchange.chunks import encoder_for, progress, read_data, with_stored_pictures
from metaal.project.exchange.columns import (
    label_cells,
    list_spelling,
    probability_columns,
    with_columns,
    with_predictions,
)
from metaal.project.model import predictions
from metaal.tables.exports import earlier_predictions


def predicted_rows(
    predictor: Predictor,
    source: tables.Source,
    out: Path | None,
    *,
    new_values: Sequence[str],
    probabilities: bool,
) -> Iterator[pd.DataFrame]:
    """The rows as they came, with what the model makes of them, in the form that the file `out` takes."""
    layout, spell = predictor.layout, list_spelling(out, predictor.target)
    if layout.encoder is not None:
        layout = replace(layout, encoder=encoder_for(layout.encoder, source.options, new_values))
    used = [column.name for column in getattr(layout.encoder, "columns", []) if column.used]
    for chunk in map(with_stored_pictures, progress(read_data(source), "Predicting")):
        chunk = chunk.drop(columns=[name for name in earlier_predictions(chunk) if name not in used])
        data = _as_data(chunk, layout)
        labels, confidence = predictions(predictor, data)
        frame = with_predictions(chunk, label_cells(labels, spell), confidence)
        yield with_columns(frame, probability_columns(predictor, data)) if probabilities else frame


def write_predictions(
    project: ProjectBase | None,
    frames: Iterator[pd.DataFrame],
    source: tables.Source,
    out: Path,
    overwrite: bool,
) -> None:
    """A saved model remembers no file that it wrote, so earlier predictions are known by their columns."""
    first = next(frames)
    is_input = out.exists() and any(out.samefile(path) for path in source.paths)
    if not overwrite and (is_input or _columns_of(out) != list(outputs.without_pictures(first))):
        outputs.check_replaceable(project, out)
    outputs.write_frames(project, chain([first], frames), out)


def _columns_of(path: Path) -> list[str] | None:
    with suppress(MetaalError):
        source = tables.Source(path)
        columns = list(outputs.without_pictures(next(source.chunks())))
        return None if source.notes else columns
    return None


def _as_data(chunk: pd.DataFrame, layout: Layout) -> Data:
    if layout.encoder is None:
        return Data(_numbers(chunk, layout), like=layout)
    used = [column for column in layout.encoder.columns if column.used]
    # Lines of a text file, or the files of a folder, have no header to name their column.
    if len(used) == 1 and used[0].kind in chunk and used[0].name not in chunk:
        chunk = chunk[[used[0].kind]].set_axis([used[0].name], axis=1)
    data = Data(chunk, like=layout)
    # Encoded under the file's index, so that a message names the line.
    data.matrix = layout.encoder.transform(data.table().set_axis(chunk.index))
    return data


def _numbers(chunk: pd.DataFrame, layout: Layout) -> Any:
    try:
        return chunk.replace("", None).astype(float).to_numpy().reshape(len(chunk), *layout.row_shape)
    except (TypeError, ValueError) as error:
        raise MetaalError(
            f"The model was fitted to rows of numbers, each of shape {layout.row_shape}, and these are not "
            f"({error}). Give the same columns, and no others."
        ) from error
