"""What the parts of a project have in common: its file, its rows and its model."""

import getpass
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from metaal.errors import MetaalError
from metaal.project.answers import Author
from metaal.project.current import ProjectState
from metaal.project.settings import Layout, Settings
from metaal.project.store import setup
from metaal.project.store.database import Database
from metaal.project.store.table import Table

if TYPE_CHECKING:
    from metaal.project.encoded import EncodedRows
    from metaal.project.model import ProjectModel
    from metaal.targets import Target

File: TypeAlias = str | PathLike[str]


class ProjectBase:
    """Other processes may change the file, so nothing is remembered without a check that it still holds.

    Recording answers must be quick, so whatever is slow to import is imported where it is used.
    """

    def __init__(self, path: File, who: str | None = None, *, source: str = "python") -> None:
        self.database, self.author = Database(path), Author(who or login_name(), source)
        self._rows: EncodedRows | None = None
        self._model: ProjectModel | None = None
        self._rows_lock, self._model_lock = threading.Lock(), threading.RLock()

    @property
    def path(self) -> Path:
        return self.database.path

    @property
    def id(self) -> str:
        """It tells this project from any other, even one that takes its place under the same file name."""
        return self.layout.identity

    @property
    def layout(self) -> Layout:
        with self.database.reading() as db:
            return setup.layout(db)

    @property
    def settings(self) -> Settings:
        with self.database.reading() as db:
            return setup.settings(db)

    @property
    def table(self) -> Table:
        return Table.of(self.database, self.layout)

    @property
    def target(self) -> "Target":
        from metaal.targets import target_named

        return target_named(self.layout.task)

    def texts(self, rows: Sequence[int]) -> list[str | None]:
        """The text of each row that spans refer to, in a project that has such labels."""
        column = self.layout.text
        return (
            [it.texts[column] for it in self.table.records(rows, [column])] if column else [None] * len(rows)
        )

    def state(self) -> ProjectState:
        return ProjectState(self.database)

    def encoded_rows(self) -> "EncodedRows":
        from metaal.project.encoded import EncodedRows

        with self._rows_lock:
            if self._rows is None or self._rows.layout.rows_key != self.layout.rows_key:
                self._rows = EncodedRows(self.database)
            return self._rows

    def warm_up(self) -> None:
        """Get the imports and the compilation of the first fit done, while the first batch is being read."""
        from metaal.project.model import rehearse

        with suppress(MetaalError):
            rehearse(self.encoded_rows(), self.settings)

    @contextmanager
    def model(self, state: ProjectState | None = None) -> Iterator["ProjectModel"]:
        """The model, for this thread alone, as of now or of a given state."""
        from metaal.project.model import ProjectModel

        with self._model_lock:
            self._model = self._model or ProjectModel(self.database, self.encoded_rows)
            self._model.refresh(state)
            yield self._model


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "anonymous"
