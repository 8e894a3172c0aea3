"""`Project`, which the command line, the page and Python share."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from metaal.project import classes as class_changes
from metaal.project import recording
from metaal.project.answers import REJECT, SKIP
from metaal.project.base import File, ProjectBase, login_name
from metaal.project.configuring import change_settings
from metaal.project.counts import About, Counts, about, counts
from metaal.project.exchange import batches, telling
from metaal.project.exchange.answer_files import AnswerFile, file_author
from metaal.project.exchange.entries import given_entries, texts
from metaal.project.exchange.ids import find_rows
from metaal.project.exchange.screening import Prisma, prisma
from metaal.project.exchange.telling import NewClasses, Receipt
from metaal.project.notebook import label_by_typing
from metaal.project.predicting import audited_predictor, fitted_predictor
from metaal.project.results import Status
from metaal.project.search import rows_like, rows_that_match
from metaal.project.settings import Settings
from metaal.project.status import status_of
from metaal.project.store import history, questions, setup, state
from metaal.project.store.classes import Classes

if TYPE_CHECKING:
    from pandas import DataFrame

    from metaal.project.exchange.adding import Added
    from metaal.tables import ReadOptions


class Project(ProjectBase):
    """Labeling that lasts: `ask` for rows, `tell` their labels, `export` the result, on any day.

    Rows go by their id, which is their number from 0 if the data has no id column. Ids and classes are
    text. An answer is on the disk when its call returns, and a call that raises changes nothing.

    Args:
        path: A file made by `Project.create` or `metaal init`.
        who: The name that the history gives to your answers. The default is your login name.
    """

    @classmethod
    def create(
        cls,
        data: Any,
        path: File,
        *,
        id: str | None = None,
        label: str | None = None,
        classes: Iterable[Any] | Mapping[Any, str] = (),
        ignore: Iterable[str] = (),
        group: str | None = None,
        embed: str | None = None,
        task: str = "classification",
        signals: Iterable[str] = (),
        cost: str | None = None,
        suggestions: str | None = None,
        find: Any = None,
        reading: "ReadOptions | None" = None,
        **settings: Any,
    ) -> "Project":
        """Copy a table, several, or a folder into a new project.

        Args:
            data: A path, a list of paths, or a DataFrame.
            id: The column that names the rows. By default, one that looks like it, if there is one.
            label: The column with the labels known so far. By default, the one named `label`.
            classes: Names, or a dict of names and descriptions. Other labels are then refused unless they
                are declared new.
            ignore: Columns that the labeler sees but the model doesn't.
            group: A column such as the patient or the drive. Each batch is spread over its values.
            embed: What encodes texts and images, as for `Encoder`.
            task: The kind of label: classification, regression, multilabel or entities.
            signals: Columns that the policy sees but the learner doesn't.
            cost: The column with the price of labeling each row, by which the budget goes.
            suggestions: A column of labels that may be wrong.
            find: The class whose rows are to be found.
            reading: How to read the files, where that is in doubt.
            settings: Any of the attributes of `Settings`, such as `budget`, `target` or `recall`.
        """
        from metaal.project.exchange.creating import create
        from metaal.project.exchange.roles import Options

        descriptions = list(classes.values()) if isinstance(classes, Mapping) else []
        options = Options(
            id=id,
            label=label,
            group=group,
            ignore=texts(ignore),
            classes=dict(zip_longest(texts(classes), descriptions)),
            embed=None if embed is None else str(embed),
            task=task,
            signals=texts(signals),
            cost=cost,
            suggestions=suggestions,
            find=None if find is None else texts(find)[0],
            reading=reading,
        )
        create(data, Path(path), options, settings, login_name())
        return cls(path)

    def add(
        self, data: Any, *, reading: "ReadOptions | None" = None, new_values: Iterable[str] = ()
    ) -> "Added":
        """Add rows with the same columns, leaving out those that the project has. All answers stay.

        Args:
            new_values: Columns of categories that may hold nothing but new values.
        """
        from metaal.project.exchange.adding import add

        return add(self, data, reading, texts(new_values))

    def ask(self, n: int = 10, out: File | None = None, *, overwrite: bool = False) -> "DataFrame":
        """The next rows, with an empty label column. They are pending until answered or released.

        The batch is short or empty when the rows run out or a stopping rule says so. It is also written
        to `out`: a table, or tasks for Label Studio if the name ends in .json.
        """
        return batches.ask(self, n, _path(out), overwrite)

    def tell(
        self,
        ids: Any,
        labels: Any = None,
        *,
        new_classes: bool = False,
        settle: bool = False,
        label: str | None = None,
        reading: "ReadOptions | None" = None,
    ) -> Receipt:
        """Record labels, from ids and labels, a dict of them, a filled-in batch, or the path of one.

        A new answer replaces your own. If it differs from another person's, the row is disputed. To tell
        the same file again is harmless.

        Args:
            new_classes: Accept labels that look like typos, or are not among the declared classes.
            settle: Let these answers replace other people's.
            label: The column of a file that holds the labels, if it is not called `label`.
            reading: How to read the file, where that is in doubt.
        """
        layout = self.layout
        allowed: NewClasses = "all" if new_classes else "none" if layout.classes_declared else "unless_typos"
        if labels is not None or not isinstance(ids, str | PathLike):
            entries = given_entries(ids, labels, layout)
            return telling.tell(self, entries, self.author, allowed, from_file=False, settle=settle)
        answers, author = AnswerFile(self, Path(ids), reading, label), file_author(self.author, Path(ids))
        entries = answers.entries(None if new_classes else self.classes)
        receipt = telling.tell(self, entries, author, allowed, from_file=True, settle=settle)
        return replace(receipt, notes=answers.file.notes)

    def skip(self, ids: Any) -> None:
        """Put rows off: they are not asked for again until they are put back."""
        self.tell(dict.fromkeys(texts(ids), SKIP))

    def reject(self, ids: Any) -> None:
        """Say that rows don't belong in the data. The learned policy avoids their like."""
        self.tell(dict.fromkeys(texts(ids), REJECT))

    def put_back(self, ids: Any = None) -> int:
        """Reopen rows, whatever their answer; by default, all skipped rows. Returns how many."""
        with self.database.writing() as db:
            rows = state.rows_that_are(db, "skipped") if ids is None else find_rows(db, ids)
            recording.put_back(db, rows, self.author)
        return len(rows)

    def release(self, ids: Any = None) -> int:
        """Reopen pending rows; by default, all of them. Returns how many.

        A late answer still counts, if the budget has room for it.
        """
        with self.database.writing() as db:
            return questions.release(db, None if ids is None else find_rows(db, ids))

    def undo(self) -> list[str]:
        """Take back your latest answer, or file of answers. Returns the ids."""
        with self.database.writing() as db:
            step = history.latest_step(db, who=self.author.who)
            rows = recording.undo(db, step) if step else []
            class_changes.restore_classes(self, db, rows)
        return self.table.ids(rows)

    @property
    def classes(self) -> list[str]:
        with self.database.reading() as db:
            return Classes(db).names

    def add_class(self, name: str, description: str | None = None) -> None:
        with self.database.writing() as db:
            class_changes.add_class(self, db, name, description)

    def describe_class(self, name: str, description: str | None) -> None:
        """The page shows the description, and the model learns from it."""
        with self.database.writing() as db:
            Classes(db).describe(name, description)

    def similar_class(self, name: str) -> str | None:
        """A class of which `name` may be a typo or another spelling."""
        with self.database.reading() as db:
            classes = Classes(db)
            return classes.lookalike(name) or classes.find(name)

    def rename_class(self, old: str, new: str, *, merge: bool = False) -> None:
        """With `merge`, `new` may be a class already, and the two become one for good."""
        with self.database.writing() as db:
            class_changes.rename_class(self, db, old, new, merge)

    def delete_class(self, name: str) -> int:
        """Its rows are opened again, or lose that tag or those spans. Returns how many; `undo` works."""
        with self.database.writing() as db:
            return class_changes.delete_class(self, db, name)

    def configure(self, **changes: Any) -> Settings:
        """Change settings, as named in `create`. None or 0 removes a stopping rule."""
        with self.database.writing() as db:
            change_settings(db, setup.settings(db), changes, self.layout)
            return setup.settings(db)

    def about(self) -> About:
        return about(self)

    def counts(self) -> Counts:
        """The part of the status that needs no model."""
        return counts(self)

    def status(self, *, quick: bool = False) -> Status:
        """Counts, the audited quality, the agreement between people, and whether to stop.

        Args:
            quick: Leave out the stability, which takes another fit, unless a stopping rule needs it.
        """
        return status_of(self, self.state(), quick=quick)

    def progress(self) -> list[tuple[int, float, float, float]]:
        """Before each batch: the number of labels, and the accuracy with the ends of its interval."""
        with self.database.reading() as db:
            return setup.progress(db)

    def mistakes(self) -> "DataFrame":
        """Labels that look mistaken, the likeliest first. Correct them with `tell`."""
        from metaal.project.exchange.listings import mistaken_rows

        return mistaken_rows(self)

    def disagreements(self) -> "DataFrame":
        """Each person's answer to each disputed row. Settle them with `tell(..., settle=True)`."""
        from metaal.project.exchange.listings import disputed_rows

        return disputed_rows(self)

    def history(self) -> "DataFrame":
        """Every answer ever given, the oldest first."""
        from metaal.project.exchange.listings import history_rows

        return history_rows(self)

    def search(self, query: str, n: int = 20, *, by: str = "words") -> "DataFrame":
        """The rows that best match a query, by `words` or by `meaning`, in the form of a batch."""
        return self._as_batch(rows_that_match(self, query, by, n))

    def similar(self, id: Any, n: int = 20) -> "DataFrame":
        """The rows that are most like one, in the form of a batch."""
        with self.database.reading() as db:
            row, *_ = find_rows(db, id)
        return self._as_batch(rows_like(self, row, n))

    def export(
        self,
        out: File | None = None,
        *,
        only: Any = None,
        probabilities: bool = False,
        overwrite: bool = False,
    ) -> "DataFrame | None":
        """Every row as it came, plus `label`, `predicted` and `confidence`: written to `out`, or returned.

        Args:
            only: A class, to export just the rows that are labeled with it. For a .ris file the default
                is the class that the project finds.
            probabilities: Add a column for each class.
            overwrite: Replace `out` even if the project didn't write it, or it was changed since.
        """
        from metaal.project.exchange.exporting import export

        only = None if only is None else texts(only)[0]
        return export(self, _path(out), only=only, probabilities=probabilities, overwrite=overwrite)

    def prisma(self) -> Prisma:
        """The counts for a PRISMA flow diagram, in a project that finds a class."""
        return prisma(self)

    def predict(
        self,
        data: Any,
        out: File | None = None,
        *,
        probabilities: bool = False,
        overwrite: bool = False,
        reading: "ReadOptions | None" = None,
        new_values: Iterable[str] = (),
    ) -> "DataFrame | None":
        """New rows, plus `predicted` and `confidence`: written to `out`, or returned.

        The other arguments are those of `export` and `add`.
        """
        import pandas as pd

        from metaal.project.exchange.new_rows import predicted_rows, write_predictions
        from metaal.tables import Source

        source, path = Source(data, reading), _path(out)
        frames = predicted_rows(
            fitted_predictor(self), source, path, new_values=texts(new_values), probabilities=probabilities
        )
        if path is None:
            return pd.concat(frames, ignore_index=True)
        write_predictions(self, frames, source, path, overwrite)
        return None

    def save_model(self, path: File, *, overwrite: bool = False) -> None:
        """Write the model, with its audited quality, to a file that `metaal.load_model` opens."""
        audited_predictor(self).save(path, overwrite=overwrite)

    def label(self, n: int = 10) -> None:
        """Label up to `n` rows by typing, in a notebook or a terminal."""
        label_by_typing(self, n)
        print(self.status())

    def token(self, renew: bool = False) -> str:
        """The secret in the link to a shared page. To renew it revokes the old link."""
        with self.database.reading() as db:
            secret = setup.token(db)
        if secret is None or renew:
            with self.database.writing() as db:
                secret = (not renew and setup.token(db)) or secrets.token_urlsafe(24)
                setup.save_token(db, secret)
        return secret

    def _as_batch(self, rows: list[int]) -> "DataFrame":
        return batches.batch(self.table, self.layout, rows)

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"


def _path(file: File | None) -> Path | None:
    return None if file is None else Path(file).expanduser()
