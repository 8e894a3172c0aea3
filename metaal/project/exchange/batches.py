"""Handing a batch out as a table or a file, without losing rows or answers on the way."""

from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.project.base import ProjectBase
from metaal.project.exchange import telling
from metaal.project.exchange.entries import file_author, is_label_studio, read_entries
from metaal.project.store import questions

if TYPE_CHECKING:
    from pandas import DataFrame


def ask(project: ProjectBase, n: int, out: Path | None) -> "DataFrame":
    from metaal.project.choosing import hand_out
    from metaal.project.exchange.exporting import batch

    if out is not None:
        check_replaceable(project, out)
    holder = project.author if out is None else file_author(project.author, out)
    with project.model() as model:
        rows = hand_out(model, n, holder)
    try:
        frame = batch(project.table, project.layout, rows)
        if out is not None:
            _write(project, frame, out)
    except BaseException:
        with project.database.writing() as db:
            questions.release(db, rows)
        raise
    return frame


def check_replaceable(project: ProjectBase, path: Path) -> None:
    """Only a batch whose answers are all in the project may be written over."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        entries = read_entries(path, project.layout)
        untold = telling.untold(project, entries, file_author(project.author, path))
    except MetaalError as error:
        raise MetaalError(
            f"{path} exists, and is no batch of this project. Choose another name. ({error})"
        ) from None
    if untold:
        raise MetaalError(
            f"{path} has answers that the project doesn't ({untold[0].place}). "
            "Run `metaal tell` on it first, or choose another name."
        )
    if len(entries) == project.layout.n_rows:
        raise MetaalError(f"{path} holds all the rows, and may be your data. Choose another name.")


def _write(project: ProjectBase, frame: "DataFrame", out: Path) -> None:
    from metaal.project.exchange.exporting import deliver
    from metaal.project.exchange.label_studio import write_tasks

    classes = list(project.state().classes)
    if not is_label_studio(out):
        deliver([frame], out, project.layout)
    elif not classes and project.target.has_classes:
        raise MetaalError(
            "Label Studio needs the classes in advance. Run `metaal classes PROJECT --add a,b`."
        )
    else:
        records = project.table.records(frame.index.tolist(), project.layout.shown)
        write_tasks(out, records, classes, project.layout.form)
