"""Handing a batch out as a table or a file, without losing rows or answers on the way."""

from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.project import answers
from metaal.project.entries import file_author, is_label_studio, read_entries

if TYPE_CHECKING:
    from pandas import DataFrame

    from metaal.project import Project


def ask(project: "Project", n: int, out: Path | None) -> "DataFrame":
    from metaal.project.choosing import hand_out
    from metaal.project.exporting import batch

    if out is not None:
        check_replaceable(project, out)
    holder = project.author if out is None else file_author(project.author, out)
    with project.model() as model:
        rows = hand_out(model, n, holder.source)
    try:
        frame = batch(project.table, project.layout, rows)
        if out is not None:
            _write(project, frame, out)
    except BaseException:
        project.release(project.table.ids(rows))
        raise
    return frame


def check_replaceable(project: "Project", path: Path) -> None:
    """Only a batch whose answers are all in the project may be written over."""
    if not path.is_file() or not path.stat().st_size:
        return
    try:
        entries = read_entries(path, project.layout)
        with project.database.reading() as db:
            untold = answers.untold(db, entries, file_author(project.author, path))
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


def _write(project: "Project", frame: "DataFrame", out: Path) -> None:
    from metaal.project.exporting import deliver
    from metaal.project.label_studio import write_tasks

    if not is_label_studio(out):
        deliver([frame], out, project.layout)
    elif not project.classes:
        raise MetaalError(
            "Label Studio needs the classes in advance. Run `metaal classes PROJECT --add a,b`."
        )
    else:
        records = project.table.records(frame.index.tolist(), project.layout.shown)
        write_tasks(out, records, project.classes, project.layout.form)
