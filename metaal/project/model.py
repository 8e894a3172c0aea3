"""A project's state as a `Loop`, and what its one fitted model says."""

from collections.abc import Callable, Sequence
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from metaal.arrays import Rows
from metaal.data import Data
from metaal.loop import Loop
from metaal.policies import Policy
from metaal.predictor import Predictor
from metaal.project.answers import class_counts
from metaal.project.audit.measures import Audit
from metaal.project.audit.results import Accuracy, ClassQuality
from metaal.project.audit.sample import Sample, fair_sample
from metaal.project.current import ProjectState
from metaal.project.encoded import EncodedRows
from metaal.project.settings import Settings
from metaal.project.store.database import Database
from metaal.targets import Target, target_named


class Predictions(NamedTuple):
    labels: list[Any]
    confidence: list[float | None]
    """The probability that the model gives to each label, if it gives any."""


class ProjectModel:
    """Keeps the last fit in memory. Call `refresh` before use, from one thread at a time."""

    def __init__(self, database: Database, encoded_rows: Callable[[], EncodedRows]) -> None:
        self.database, self._encoded_rows = database, encoded_rows
        self._latest_loop: tuple[tuple[Any, ...], Loop] | None = None
        self._told: list[tuple[int, Any]] | None = []

    def refresh(self, state: ProjectState | None = None) -> None:
        """Catch up with the project file, or with a state that was just read from it."""
        self.state, self.rows = state or ProjectState(self.database), self._encoded_rows()
        if self.state.layout.n_rows != self.rows.layout.n_rows:  # Rows were added in between.
            self.refresh()
        for name, member in vars(type(self)).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    @property
    def target(self) -> Target:
        return target_named(self.state.layout.task)

    @cached_property
    def loop(self) -> Loop:
        """To the loop, audit rows are open rows like any other, unless they were rejected."""
        loop, state, audit = self._loop_for_settings(), self.state, self.state.audit
        loop.forget(np.concatenate([loop.pending, loop.skipped, loop.rejected]))
        # Any change of the answers costs a fit, and their order matters to some jobs.
        if self._told != (answers := list(state.trained.items())):
            self._told = None
            loop.forget(loop.labeled)
            loop.tell(list(state.trained), list(state.trained.values()))
            self._told = answers
        loop.skip([row for row in state.rows.skipped + state.rows.disputed if row not in audit])
        loop.reject(state.rows.rejected)
        loop.hold([row for row in state.rows.pending if row not in audit])
        return loop

    @property
    def suggestions(self) -> list[Any] | None:
        return self.rows.suggestions(list(self.state.classes))

    @property
    def can_predict(self) -> bool:
        """With one class seen and nothing else to go by, the model would give it to every row."""
        return self.loop.model is not None

    def predict_rows(self, rows: Sequence[int], loop: Loop | None = None) -> Predictions:
        """For the project's own rows. Their suggestions count too, which new rows don't have."""
        predictor = (loop or self.loop).predictor
        if self.suggestions is None:
            return predictions(predictor, self.rows.data_of(rows))
        labels, confidence = predictions(predictor, self.rows.data)
        return Predictions([labels[row] for row in rows], [confidence[row] for row in rows])

    def likeliest_classes(self, rows: Sequence[int], n: int) -> list[list[str]]:
        predictor = self.loop.predictor
        proba = predictor.predict_proba(self.rows.data_of(rows))
        # A row may have several parts, such as words, each with probabilities of its own.
        if not isinstance(proba, np.ndarray) or proba.ndim != 2:
            return [[] for _ in rows]
        return list(predictor.classes_[np.argsort(-proba, axis=1)[:, :n]].tolist())

    def trained_on(self, rows: Sequence[int]) -> Loop:
        """The same learner on the same data, told only some of the labels."""
        loop = self._new_loop("random")
        loop.tell(rows, [self.state.trained[row] for row in rows])
        return loop

    @cached_property
    def open_rows(self) -> Rows:
        is_open = np.ones(self.state.layout.n_rows, bool)
        is_open[self.state.rows.taken] = False
        return np.flatnonzero(is_open)

    @property
    def audit_rows_out(self) -> set[int]:
        """The audit rows that are answered or pending. The others were released, and are open again."""
        return self.state.audit.intersection(self.state.rows.taken)

    @property
    def budget_left(self) -> float:
        return (self.state.settings.budget or inf) - self.state.rows.spending.committed + 1e-9

    @cached_property
    def sample(self) -> Sample:
        return fair_sample(self.rows.tickets, self.open_rows, self.state.rows)

    @cached_property
    def audit(self) -> Audit | None:
        """None until an audit row has a label and there is a model, and again once no row is open."""
        if not self.state.n_open or not self.sample.labels or not self.can_predict:
            return None
        rows = [*self.sample.labels, *self.sample.unknown]
        predicted = dict(zip(rows, self.predict_rows(rows).labels, strict=True))
        return Audit(self.sample, predicted, self.target, watched=bool(self.state.settings.target))

    @cached_property
    def accuracy(self) -> Accuracy | None:
        """None too for labels without classes, which are hardly ever exactly right."""
        if not self.target.has_classes or self.audit is None:
            return None
        rows = self.state.rows
        return self.audit.accuracy(n_chosen=len(rows.taken) - len(rows.rejected) - self.sample.size)

    @cached_property
    def by_class(self) -> dict[str, ClassQuality]:
        return (
            self.audit.by_class(self.class_counts, aim=self.state.settings.target or 1) if self.audit else {}
        )

    @cached_property
    def class_counts(self) -> dict[str, int]:
        return class_counts(
            ((label, 1) for label in self.state.rows.labels.values()), self.state.classes, self.target
        )

    def _loop_for_settings(self) -> Loop:
        """The latest one, which knows its latest fit, unless something that it was made with has changed."""
        state, settings = self.state, self.state.settings
        recipe = (
            self.rows,
            state.classes,
            state.layout.find,
            state.policy,
            settings.strategy,
            settings.learner,
            settings.seed,
        )
        if self._latest_loop is None or self._latest_loop[0] != recipe:
            strategy = Policy.from_json(state.policy) if state.policy else settings.strategy
            self._latest_loop, self._told = (recipe, self._new_loop(strategy)), []
        return self._latest_loop[1]

    def _new_loop(self, strategy: Any) -> Loop:
        settings, layout, rows = self.state.settings, self.state.layout, self.rows
        return Loop(
            rows.data,
            settings.learner,
            strategy,
            settings.seed,
            classes=self.state.classes,
            task=layout.task,
            signals=rows.signals,
            cost=rows.costs if layout.priced else None,
            suggestions=self.suggestions,
            find=layout.find,
        )


def rehearse(rows: EncodedRows, settings: Settings) -> None:
    """A small fit and batch with made-up classes. Much of what they load serves the other tasks too."""
    loop = Loop(rows.features[:200], settings.learner, "learned")
    loop.tell(range(20), [0, 1] * 10)
    loop.ask(2)


def predictions(predictor: Predictor, data: Data) -> Predictions:
    y = predictor.predict_encoded(data)
    confidence = predictor.target.likelihood(predictor.model, data, y)
    labels = list(predictor.target.decode(y, predictor.classes).tolist())
    return Predictions(labels, [None] * len(labels) if confidence is None else confidence.tolist())
