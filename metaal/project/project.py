"""`Project`, which the command line, the page and Python share.

Recording answers must be quick, so whatever needs numpy or pandas is imported by the method that uses it.
"""

import getpass
import json
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from metaal.project import answers, batches, ledger
from metaal.project.answers import NewClasses, Receipt
from metaal.project.classes import REJECT, SKIP, Classes
from metaal.project.database import Database
from metaal.project.entries import file_author, given_entries, read_entries, texts
from metaal.project.ids import find_rows
from metaal.project.ledger import Author
from metaal.project.settings import Layout, Settings, change_settings, load
from metaal.project.table import Table

if TYPE_CHECKING:
    from pandas import DataFrame

    from metaal.project.model import ProjectModel
    from metaal.project.status import Status

File: TypeAlias = str | PathLike[str]


class Project:
    """Labeling that lasts: `ask` for rows, `tell` their labels, `export` the result, on any day.

    Rows go by their id, which is their number from 0 if the data has no id column. Ids and labels are
    text. An answer is on the disk when its call returns, and a call that raises changes nothing.

    Args:
        path: A file made by `Project.create` or `metaal init`.
        who: The name that the history gives to your answers. The default is your login name.
    """

    def __init__(self, path: File, who: str | None = None, *, source: str = "python") -> None:
        self.database, self.author = Database(path), Author(who or _login_name(), source)
        with self.database.reading() as db:
            self.layout = load(db, Layout)
        self.table = Table(self.database, self.layout.n_rows, self.layout.dtypes, self.layout.pictures)
        self._model: ProjectModel | None = None
        self._model_lock = threading.RLock()

    @classmethod
    def create(
        cls,
        data: "File | DataFrame",
        path: File,
        *,
        id: str | None = None,
        label: str | None = None,
        classes: Iterable[Any] = (),
        ignore: Iterable[str] = (),
        group: str | None = None,
        embed: str | None = None,
        **settings: Any,
    ) -> "Project":
        """Copy a table or a folder of images into a new project.

        Args:
            id: The column that names the rows. By default, one that looks like it, if there is one.
            label: The column with the labels known so far. By default, the one named `label`.
            classes: If given, other labels are refused unless they are declared new.
            ignore: Columns that the labeler sees but the model doesn't.
            group: A column such as the patient or the drive. Each batch is spread over its values.
            embed: A Hugging Face model, or a folder with one, that encodes text or images.
            settings: `strategy`, `learner`, `seed`, `audit`, `budget`, `target` or `stable`.
        """
        from metaal.project.creating import Wishes, create

        wishes = Wishes(id, label, group, texts(ignore), texts(classes), embed)
        create(data, Path(path), wishes, settings, _login_name())
        return cls(path)

    def ask(self, n: int = 10, out: File | None = None) -> "DataFrame":
        """The next rows, with an empty label column. They are pending until answered or released.

        The batch is short or empty when the rows run out or a stopping rule says so. It is also written
        to `out`: a table, or tasks for Label Studio if the name ends in .json.
        """
        return batches.ask(self, n, None if out is None else Path(out))

    def tell(self, ids: Any, labels: Any = None, *, new_classes: bool = False) -> Receipt:
        """Record labels, from ids and labels, a dict of them, a filled-in batch, or the path of one.

        A new answer replaces an old one. To tell the same file again is harmless.

        Args:
            new_classes: Accept labels that look like typos, or are not among the declared classes.
        """
        author, from_file = self.author, labels is None and isinstance(ids, str | PathLike)
        if from_file:
            author, entries = file_author(author, Path(ids)), read_entries(Path(ids), self.layout)
        else:
            entries = given_entries(ids, labels, self.layout)
        allowed: NewClasses = (
            "all" if new_classes else "none" if self.layout.classes_declared else "unless_typos"
        )
        with self.database.writing() as db:
            return answers.tell(db, entries, author, allowed, from_file=from_file)

    def skip(self, ids: Any) -> None:
        """Put rows off: they are not asked for again until they are put back."""
        self.tell(dict.fromkeys(texts(ids), SKIP))

    def reject(self, ids: Any) -> None:
        """Say that rows don't belong in the data. The learned policy avoids their like."""
        self.tell(dict.fromkeys(texts(ids), REJECT))

    def put_back(self, ids: Any = None) -> int:
        """Reopen rows, whatever their answer; by default, all skipped rows. Returns how many."""
        with self.database.writing() as db:
            rows = ledger.snapshot(db).skipped if ids is None else find_rows(db, ids)
            ledger.put_back(db, rows, self.author)
        return len(rows)

    def release(self, ids: Any = None) -> int:
        """Reopen pending rows; by default, all of them. Returns how many. Late answers still count."""
        with self.database.writing() as db:
            if ids is None:
                return ledger.release(db)
            return ledger.release(
                db, "row IN (SELECT value FROM json_each(?))", json.dumps(find_rows(db, ids))
            )

    def undo(self) -> list[str]:
        """Take back your latest answer, or file of answers. Returns the ids."""
        with self.database.writing() as db:
            rows = ledger.undo(db, who=self.author.who)
        return self.table.ids(rows)

    @property
    def classes(self) -> list[str]:
        with self.database.reading() as db:
            return Classes(db).names

    def add_class(self, name: str) -> None:
        with self.database.writing() as db:
            Classes(db).add(name)

    def rename_class(self, old: str, new: str, *, merge: bool = False) -> None:
        """With `merge`, `new` may be a class already, and the two become one for good."""
        with self.database.writing() as db:
            Classes(db).rename(old, new, merge)

    def configure(self, **changes: Any) -> Settings:
        """Change settings, as named in `create`. None or 0 removes a stopping rule."""
        with self.database.writing() as db:
            change_settings(db, load(db, Settings), changes)
            return load(db, Settings)

    def status(self) -> "Status":
        """Counts, the accuracy with its interval, and whether to stop."""
        from metaal.project.status import status_of

        with self.model() as model:
            return status_of(model)

    def mistakes(self) -> "DataFrame":
        """Labels that look mistaken, the likeliest first. Correct them with `tell`."""
        from metaal.project.exporting import mistaken_rows

        with self.model() as model:
            return mistaken_rows(model)

    def history(self) -> "DataFrame":
        """Every answer ever given, the oldest first."""
        from metaal.project.exporting import history

        return history(self.database)

    def export(self, out: File | None = None) -> "DataFrame | None":
        """Every row as it came, plus `label`, `predicted` and `confidence`: written to `out`, or returned."""
        from metaal.project.exporting import deliver, labeled_rows

        with self.model() as model:
            return deliver(labeled_rows(model), out, self.layout)

    def predict(self, data: "File | DataFrame", out: File | None = None) -> "DataFrame | None":
        """New rows, plus `predicted` and `confidence`: written to `out`, or returned."""
        from metaal.project.exporting import deliver, predicted_rows

        with self.model() as model:
            return deliver(predicted_rows(model, data), out, self.layout)

    def label(self, n: int = 10) -> None:
        """Label up to `n` rows by typing, in a notebook or a terminal."""
        from metaal.project.notebook import label_by_typing

        label_by_typing(self, n)

    @contextmanager
    def model(self) -> Iterator["ProjectModel"]:
        """The model, up to date, for this thread alone."""
        from metaal.project.model import ProjectModel

        with self._model_lock:
            self._model = self._model or ProjectModel(self.table, self.layout)
            self._model.refresh()
            yield self._model

    def __repr__(self) -> str:
        return f"Project({str(self.database.path)!r})"


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container may run under a number that has no name.
        return "anonymous"
