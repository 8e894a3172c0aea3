"""A project's state as a `Loop`, and what its one fitted model says."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from math import inf
from typing import Any, NamedTuple

import numpy as np

from metaal.arrays import Array, Rows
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
        if self.state.layout.rows_key != self.rows.layout.rows_key:  # Rows were added in between.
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
        """For the project's own rows."""
        data, places = self._own_data(rows)
        labels, confidence = predictions((loop or self.loop).predictor, data)
        return Predictions([labels[place] for place in places], [confidence[place] for place in places])

    def likelihood(self, labels: dict[int, Any], loop: Loop) -> Array | None:
        """The probability that a loop's model gives to each of these rows' labels."""
        (data, places), predictor = self._own_data(list(labels)), loop.predictor
        y = predictor.predict_encoded(data)
        y[places] = self.target.encode(list(labels.values()), predictor.classes)
        found = self.target.likelihood(predictor.model, data, y)
        return None if found is None else found[places]

    def likeliest_classes(self, rows: Sequence[int], n: int) -> list[list[str]]:
        (data, places), predictor = self._own_data(rows), self.loop.predictor
        order = np.argsort(-predictor.predict_proba(data)[places], axis=1)
        return list(predictor.classes_[order[:, :n]].tolist())

    def trained_on(self, rows: Sequence[int]) -> Loop:
        """The same learner on the same data, told only some of the labels."""
        loop = self._new_loop("random", self.suggestions)
        loop.tell(rows, [self.state.trained[row] for row in rows])
        return loop

    @cached_property
    def predictor_for_new_rows(self) -> Predictor:
        """It learns from any suggestions too, and so must not see those of the audit rows."""
        if self.suggestions is None:
            return self.loop.predictor
        audit, trained = self.state.audit, self.state.trained
        loop = self._new_loop(
            "random", [None if row in audit else it for row, it in enumerate(self.suggestions)]
        )
        loop.tell(list(trained), list(trained.values()))
        return loop.predictor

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
        return self._audit_of(self.predict_rows)

    @property
    def audit_for_new_rows(self) -> Audit | None:
        return self._audit_of(lambda rows: predictions(self.predictor_for_new_rows, self.rows.data_of(rows)))

    @cached_property
    def accuracy(self) -> Accuracy | None:
        accuracy = self.audit.accuracy() if self.audit else None
        # New rows have no suggestions, so what the model gets right with their help says nothing of them.
        if accuracy and self.suggestions is not None:
            return replace(accuracy, new_data_low=None, new_data_high=None)
        return accuracy

    @cached_property
    def by_class(self) -> dict[str, ClassQuality]:
        return self.audit.by_class(aim=self.state.settings.target or 1) if self.audit else {}

    @cached_property
    def class_counts(self) -> dict[str, int]:
        return class_counts(
            ((label, 1) for label in self.state.rows.labels.values()), self.state.classes, self.target
        )

    def _audit_of(self, predict: Callable[[list[int]], Predictions]) -> Audit | None:
        if not self.state.n_open or not self.sample.labels or not self.can_predict:
            return None
        rows = [*self.sample.labels, *self.sample.unknown]
        predicted = dict(zip(rows, predict(rows).labels, strict=True))
        return Audit(self.sample, predicted, self.target, self.class_counts, bool(self.state.settings.target))

    def _own_data(self, rows: Sequence[int]) -> tuple[Data, list[int]]:
        """Data that has these rows, and their places in it. Suggestions count only within the whole pool."""
        if self.suggestions is None:
            return self.rows.data_of(rows), list(range(len(rows)))
        return self.rows.data, list(rows)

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
            self.rows.know_class_names(state)
            strategy = Policy.from_json(state.policy) if state.policy else settings.strategy
            self._latest_loop, self._told = (recipe, self._new_loop(strategy, self.suggestions)), []
        return self._latest_loop[1]

    def _new_loop(self, strategy: Any, suggestions: list[Any] | None) -> Loop:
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
            suggestions=suggestions,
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
