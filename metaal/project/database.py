"""The project file: making it, opening it, and transactions on it."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from tempfile import TemporaryDirectory

from metaal.errors import MetaalError

APPLICATION_ID = int.from_bytes(b"mtal")
SCHEMA_VERSION = 1
SECONDS_TO_WAIT_FOR_OTHERS = 60

_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; earlier answers are safe.",
    "SQLITE_IOERR": "The disk may be full or disconnected. Check it and try again; earlier answers are safe.",
    "SQLITE_BUSY": "Another program is keeping it locked. Close that program and try again.",
    "SQLITE_READONLY": "Make the file and its folder writable.",
    "SQLITE_CANTOPEN": "Check that the file is still there, and that you may write to it and to its folder.",
    "SQLITE_CORRUPT": "It is damaged, or was copied only in part. Restore it from a copy.",
    "SQLITE_NOTADB": "It is not a metaal project. Name the project first, or make one with `metaal init`.",
}


class Database:
    """A project file, which any number of threads and processes may use at once.

    It keeps SQLite's rollback journal. A write-ahead log would hold the latest answers in a second
    file, and whoever copied the project after a crash would leave them behind.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        # SQLite makes writers wait by sleeping; threads can do better by queueing.
        self._one_writer = threading.Lock()
        if not self.path.is_file():
            raise MetaalError(f"There is no project at {path}. Make one with `metaal init DATA {path}`.")
        with self.reading() as db:
            [(application, version)] = db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != APPLICATION_ID:
            what = "not a metaal project" if self.path.stat().st_size else "empty (0 bytes)"
            raise MetaalError(f"{path} is {what}. Restore it from a copy, or make one with `metaal init`.")
        if version > SCHEMA_VERSION:
            raise MetaalError(
                f"{path} has format {version}, and this metaal reads up to {SCHEMA_VERSION}. Upgrade metaal."
            )

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view. Keep it short: writers wait for it to end."""
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block's changes are on the disk when it ends, or none if it raises."""
        with self._one_writer, self._transaction("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        address = f"{self.path.as_uri()}?mode=rw"
        with (
            _explained(self.path),
            closing(sqlite3.connect(address, SECONDS_TO_WAIT_FOR_OTHERS, uri=True)) as db,
        ):
            db.executescript(begin)
            yield db
            db.commit()


@contextmanager
def new_database(path: Path) -> Iterator[Database]:
    """An empty project, which appears at `path` only once the block has filled it."""
    _refuse_to_replace(path)
    if not path.parent.is_dir():
        raise MetaalError(f"There is no folder {path.parent}. Create it first.")
    with TemporaryDirectory(prefix=f"{path.name}.", suffix=".unfinished", dir=path.parent) as folder:
        draft = Path(folder, path.name)
        with _explained(path), closing(sqlite3.connect(draft)) as db:
            stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {SCHEMA_VERSION};"
            schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
            db.executescript(f"BEGIN; {stamp} {schema} COMMIT;")
        yield Database(draft)
        _refuse_to_replace(path)
        draft.replace(path)


def _refuse_to_replace(path: Path) -> None:
    if path.exists():
        raise MetaalError(f"{path} exists, and may hold answers. Choose another name, or delete it first.")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        family = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        if family not in _ADVICE:
            raise
        raise MetaalError(f"Can't use {path.name} ({error}). {_ADVICE[family]}") from error
