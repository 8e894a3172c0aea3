"""A project's state at one moment, and the cache of what follows from it."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from metaal.project.store import history, setup, state
from metaal.project.store.classes import Classes
from metaal.project.store.database import Database, Unavailable
from metaal.version import __version__

T = TypeVar("T")


class ProjectState:
    def __init__(self, database: Database) -> None:
        self.database = database
        with database.reading() as db:
            self.layout, self.settings = setup.layout(db), setup.settings(db)
            self.classes = Classes(db).descriptions
            self.policy = setup.policy(db, self.settings.strategy)
            self.rows = state.snapshot(db)
            self.reading_order = {} if self.layout.find is None else state.reading_order(db)
            self._history = history.fingerprint(db)
        self.n_open = self.layout.n_rows - len(self.rows.taken)
        # Once no row is left there is nothing to estimate, and the model may as well learn from them all.
        self.audit = set(self.rows.audit) if self.n_open else set()
        self.trained = {row: label for row, label in self.rows.labels.items() if row not in self.audit}

    @cached_property
    def fit_key(self) -> str:
        """A digest of all that the fitted model follows from."""
        settings = self.settings
        return digest(
            self.layout.n_rows, self.layout.find, settings.learner, settings.seed, self.classes, self.trained
        )

    @cached_property
    def key(self) -> str:
        """A digest of the whole state."""
        return digest(self.fit_key, self.settings, self._history, self.rows.pending, self.rows.audit)

    def cached_bytes(self, name: str, key: str, compute: Callable[[], bytes]) -> bytes:
        """What the project file holds under this name and key, or else what is computed and put there."""
        with self.database.reading() as db:
            content = setup.stored(db, name, key)
        if content is None:
            content = compute()
            # A project that can only be read still works, if slowly.
            with suppress(Unavailable), self.database.writing() as db:
                setup.store(db, name, content, key)
        return content

    def cached(self, name: str, key: str, kind: Any, compute: Callable[[], T]) -> T:
        """As `cached_bytes`, for a value of a type that JSON can hold."""
        from pydantic import TypeAdapter

        adapter = TypeAdapter[T](kind)
        return adapter.validate_json(self.cached_bytes(name, key, lambda: adapter.dump_json(compute())))


def digest(*parts: Any) -> str:
    """The version is among the parts, as another metaal may fit another model."""
    return hashlib.sha256(repr((__version__, *parts)).encode(errors="backslashreplace")).hexdigest()
