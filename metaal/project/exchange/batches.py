"""Handing a batch out as a table or a file, without losing rows or answers on the way."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.project.base import ProjectBase
from metaal.project.exchange import label_studio, outputs, telling
from metaal.project.exchange.answer_files import AnswerFile, file_author
from metaal.project.settings import Layout
from metaal.project.store import questions
from metaal.project.store.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame


def batch(table: Table, layout: Layout, rows: Sequence[int]) -> "DataFrame":
    """The id, the row, and an empty column for the label."""
    import pandas as pd

    frame = table.frame(rows)[layout.shown]
    frame.insert(0, layout.id_heading, pd.array(table.ids(rows), "string"))
    return frame.assign(**{layout.label_heading: pd.Series("", frame.index, object)})


def ask(project: ProjectBase, n: int, out: Path | None, overwrite: bool) -> "DataFrame":
    from metaal.project.choosing import hand_out

    if out is not None and not overwrite:
        _check_replaceable(project, out)
    holder = project.author if out is None else file_author(project.author, out)
    with project.model() as model:
        rows = hand_out(model, n, holder)
    try:
        frame = batch(project.table, project.layout, rows)
        if out is not None and config_path(out):
            _write_tasks(project, rows, out)
        elif out is not None:
            outputs.write_frames(project, [frame], out)
    except BaseException:
        with project.database.writing() as db:
            questions.release(db, rows)
        raise
    return frame


def config_path(out: Path) -> Path | None:
    """Where Label Studio's labeling config goes, if `out` is for its tasks."""
    return out.with_suffix(".xml") if out.suffix.lower() == ".json" else None


def _check_replaceable(project: ProjectBase, path: Path) -> None:
    if config := config_path(path):
        outputs.check_replaceable(project, path)
        outputs.check_replaceable(project, config)
    elif not outputs.is_replaceable(project, path):
        _check_is_told_batch(project, path)


def _check_is_told_batch(project: ProjectBase, path: Path) -> None:
    """A batch that was filled in may be written over too, once its answers are all in the project."""
    refusal = f"{path} exists, and is no batch of this project. {outputs.OVERWRITE}"
    answers, layout = AnswerFile(project, path), project.layout
    try:
        entries = answers.entries(project.state().classes)
        untold = telling.untold(project, entries, file_author(project.author, path))
    except MetaalError as error:
        raise MetaalError(f"{refusal} ({error})") from None
    if untold:
        raise MetaalError(
            f"{path} has answers that the project doesn't ({untold[0].place}). "
            "Run `metaal tell` on it first, or choose another name."
        )
    has_other_columns = not set(answers.header) <= {layout.id_heading, *layout.shown, layout.label_heading}
    if has_other_columns or answers.file.has_other_sheets or not telling.were_asked(project, entries):
        raise MetaalError(refusal)


def _write_tasks(project: ProjectBase, rows: Sequence[int], out: Path) -> None:
    layout, classes = project.layout, list(project.state().classes)
    if not classes and project.target.has_classes:
        raise MetaalError(
            "Label Studio needs the classes in advance. Run `metaal classes PROJECT --add a,b`."
        )
    config = label_studio.labeling_config(layout, project.target, classes)
    outputs.write_text(project, [label_studio.tasks(project.table.records(rows, layout.shown), layout)], out)
    outputs.write_text(project, [config], out.with_suffix(".xml"))
