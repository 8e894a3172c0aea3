"""The model of a pool with suggestions: corrected labels for its own rows, and a learner for new ones."""

from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary
from zlib import crc32

import numpy as np

from metaal.arrays import Array, Rows, at_most, top_two
from metaal.data import Data
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import fit_classifier, fitting_labels
from metaal.learners.model import Constant, Model
from metaal.learners.suggestions.held_out import HeldOut
from metaal.learners.suggestions.trust import Clues, Trust

MAX_FITTED = 5000
"""The most suggestions that the learner is fitted to. All of them are corrected."""


class Corrector(Model):
    """Weighs each row's suggestion against two fits of the learner: to the suggestions, and to the answers.

    The first fit finds slips, since it disagrees with them. It repeats any mistake that the suggestions make
    systematically, and those the second fit finds. `opinion` is a user's model, in place of the first.
    """

    def __init__(self, learner: Any, evidence: Evidence, opinion: Model | None = None) -> None:
        self.learner, self.evidence = learner, evidence
        self.n_classes, self.columns = len(evidence.classes), np.arange(len(evidence.classes))
        self.reads_originals = False
        self.suggested = suggested_classes(evidence)
        self.of_suggestions = HeldOut(opinion, evidence) if opinion else _suggestion_model(learner, evidence)
        self.of_answers = HeldOut.fitted(learner, evidence)
        self.trust = Trust(self.clues(evidence.rows), evidence.y)

    def clues(self, rows: Rows) -> Clues:
        models = self.of_suggestions, self.of_answers
        return Clues(self.suggested[rows], *(model.proba(self.evidence.data, rows) for model in models))

    def proba(self, data: Data, rows: Rows) -> Array:
        if not len(rows):
            return np.empty((0, self.n_classes))
        if data is not self.evidence.data:
            return self.standalone.proba(data, rows)
        proba = np.concatenate([self.trust.cautious_proba(self.clues(part)) for part in data.chunks(rows)])
        is_answered = np.isin(rows, self.evidence.rows)
        answers = self.evidence.y[np.searchsorted(self.evidence.rows, rows[is_answered])]
        proba[is_answered] = answers[:, None] == self.columns
        return proba

    def margins(self, data: Data, rows: Rows) -> Array:
        first, second = top_two(self.proba(data, rows))
        return first - second

    def predict(self, data: Data, rows: Rows) -> Array:
        if data is not self.evidence.data:
            return self.standalone.predict(data, rows)
        return fitting_labels(self.evidence.classes)[self.proba(data, rows).argmax(1)]

    @cached_property
    def standalone(self) -> Model:
        """The learner, fitted to the answers and to the corrected suggestions."""
        rows = np.union1d(self.evidence.rows, _fitted_rows(self.suggested))
        y = self.proba(self.evidence.data, rows).argmax(1)
        model = fit_classifier(self.learner, replace(self.evidence, rows=rows, y=y))
        only = fitting_labels(self.evidence.classes)[y[:1]]
        return model or Constant(only, self.n_classes, y[:1], reads_originals=False)

    @property
    def estimator(self) -> Any:
        return self.standalone.estimator


def suggested_classes(evidence: Evidence) -> Array:
    return np.full(len(evidence.data), -1) if evidence.suggestions is None else evidence.suggestions


def _fitted_rows(suggested: Array) -> Rows:
    rows = np.flatnonzero(suggested >= 0)
    return np.sort(rows[at_most(MAX_FITTED, len(rows), np.random.default_rng(0))])


# The answers don't change this fit, so all the refits of a loop share it.
_latest: "WeakKeyDictionary[Data, dict[Any, tuple[Any, HeldOut]]]" = WeakKeyDictionary()


def _suggestion_model(learner: Any, evidence: Evidence) -> HeldOut:
    suggested, known = suggested_classes(evidence), _latest.setdefault(evidence.data, {})
    # The learner is kept with its fit, so that no other object can come to have its id.
    key = id(learner), repr((evidence.classes, evidence.descriptions)), crc32(suggested.tobytes())
    if key not in known:
        if len(known) > 1:
            del known[next(iter(known))]
        rows = _fitted_rows(suggested)
        known[key] = learner, HeldOut.fitted(learner, replace(evidence, rows=rows, y=suggested[rows]))
    return known[key][1]
