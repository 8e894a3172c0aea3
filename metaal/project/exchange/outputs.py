"""Writing files. One that is there already is replaced only if nobody's work goes with it."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.project.base import ProjectBase
from metaal.project.store import setup
from metaal.project.store.database import Unavailable

if TYPE_CHECKING:
    from pandas import DataFrame

OVERWRITE = "Choose another name, or replace it with --overwrite (in Python, overwrite=True)."


def is_replaceable(project: ProjectBase | None, path: Path) -> bool:
    """Whether there is nothing at `path`, or a file just as the project wrote it."""
    if not path.is_file() or not path.stat().st_size:
        return True
    if project is None:
        return False
    digest = _digest(path)
    with project.database.reading() as db:
        return setup.wrote_file(db, digest)


def check_replaceable(project: ProjectBase | None, path: Path) -> None:
    if not is_replaceable(project, path):
        raise MetaalError(
            f"{path} exists, and is not a file that metaal wrote here and nobody has changed. {OVERWRITE}"
        )


def write_frames(project: ProjectBase | None, frames: Iterable["DataFrame"], path: Path) -> None:
    """Of the formats, only Parquet holds pictures."""
    from metaal.tables import write_table

    if path.suffix.lower() != ".parquet":
        frames = (without_pictures(frame, project) for frame in frames)
    write_table(frames, path)
    _remember(project, path)


def write_text(project: ProjectBase, lines: Iterable[str], path: Path) -> None:
    from metaal.tables.writing import replacing

    with replacing(path) as draft, draft.open("w", encoding="utf-8", errors="replace") as file:
        file.writelines(lines)
    _remember(project, path)


def without_pictures(frame: "DataFrame", project: ProjectBase | None = None) -> "DataFrame":
    from metaal.project.store.rows import picture_columns

    known = project.layout.pictures if project else []
    return frame.drop(columns=[*known, *picture_columns(frame)], errors="ignore")


def _remember(project: ProjectBase | None, path: Path) -> None:
    if project is not None:
        digest = _digest(path)
        # A project that can only be read still exports.
        with suppress(Unavailable), project.database.writing() as db:
            setup.remember_file(db, digest)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
