"""The project file: making it, opening it, and transactions on it."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from sqlite3 import Connection

from metaal.errors import MetaalError
from metaal.files import atomic_write
from metaal.project.store.migrations import FORMAT, create_tables, format_of, migrate

APPLICATION_ID = int.from_bytes(b"mtal")
SECONDS_TO_WAIT_FOR_OTHERS = 60
# On macOS, a plain sync leaves the data in the drive's cache.
_BEGIN_WRITING = "PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN IMMEDIATE"

_DAMAGED = "It is damaged, or was copied only in part. Restore it from a copy."
_ADVICE = {
    "SQLITE_FULL": "The disk is full. Free some space and try again; earlier answers are safe.",
    "SQLITE_IOERR": "The disk may be full or disconnected. Check it and try again; earlier answers are safe.",
    "SQLITE_BUSY": "Another program is keeping it locked. Close that program and try again.",
    "SQLITE_READONLY": "Make the file and its folder writable.",
    "SQLITE_CANTOPEN": "Check that the file is still there, and that you may write to it and to its folder.",
    "SQLITE_CORRUPT": _DAMAGED,
    "SQLITE_NOTADB": "It is not a metaal project. Name the project first, or make one with `metaal init`.",
}


class Unavailable(MetaalError):
    """The project file can't be read or written just now. Nothing was wrong with the request."""


class Database:
    """A project file, which any number of threads and processes may use at once.

    It keeps SQLite's rollback journal. A write-ahead log would hold the latest answers in a second
    file, and whoever copied the project after a crash would leave them behind.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        # SQLite makes writers wait by sleeping; threads can do better by queueing.
        self._one_writer = threading.Lock()
        self._this_thread = threading.local()
        if not self.path.is_file():
            raise MetaalError(f"There is no project at {path}. Make one with `metaal init DATA {path}`.")
        with self.reading() as db:
            self._check(db)
            outdated = format_of(db) < FORMAT
        if outdated:
            with self.writing() as db:
                migrate(db)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view: that of the thread's transaction, if it has one. Writers wait for it."""
        if ongoing := getattr(self._this_thread, "db", None):
            yield ongoing
        else:
            with self._transaction("BEGIN") as db:
                yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block's changes are on the disk when it ends, or none if it raises."""
        with self._one_writer, self._transaction(_BEGIN_WRITING) as db:
            yield db

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with (
            _explained(self.path),
            closing(sqlite3.connect(address(self.path), SECONDS_TO_WAIT_FOR_OTHERS, uri=True)) as db,
        ):
            db.executescript(begin)
            self._this_thread.db = db
            try:
                yield db
            finally:
                self._this_thread.db = None
            db.commit()

    def _check(self, db: Connection) -> None:
        query = "SELECT * FROM pragma_application_id, pragma_page_count, pragma_page_size"
        [(application, n_pages, page_size)] = db.execute(query)
        name, size = self.path.name, self.path.stat().st_size
        if application != APPLICATION_ID:
            what = "not a metaal project" if size else "empty (0 bytes)"
            raise MetaalError(f"{name} is {what}. Restore it from a copy, or make one with `metaal init`.")
        # SQLite would take the missing end of its last page for zeros.
        if size < n_pages * page_size:
            raise MetaalError(f"Can't use {name} (its end is missing). {_DAMAGED}")
        if format_of(db) > FORMAT:
            raise MetaalError(
                f"{name} has format {format_of(db)}, and this metaal reads up to {FORMAT}. Upgrade metaal."
            )


def address(path: PurePath) -> str:
    """The URI that opens a file without creating it. SQLite wants a Windows share within the path."""
    location = path.as_uri().removeprefix("file://")
    return f"file://{location if location.startswith('/') else '//' + location}?mode=rw"


@contextmanager
def new_database(path: Path) -> Iterator[Database]:
    """An empty project, which appears at `path` only once the block has filled it."""
    _refuse_to_replace(path)
    if not path.parent.is_dir():
        raise MetaalError(f"There is no folder {path.parent}. Create it first.")
    with atomic_write(path) as draft:
        with _explained(path), closing(sqlite3.connect(draft)) as db:
            db.executescript(f"BEGIN; PRAGMA application_id = {APPLICATION_ID}")
            create_tables(db)
            db.commit()
        yield Database(draft)
        _refuse_to_replace(path)
        # SQLite would play the journal of a deleted project back into this one.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)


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
        raise Unavailable(f"Can't use {path.name} ({error}). {_ADVICE[family]}") from error
