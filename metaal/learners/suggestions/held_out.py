"""Probabilities for the rows of a pool, each from a model that did not see that row's label."""

from dataclasses import replace
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import fit_classifier
from metaal.learners.model import Model

FOLDS = 4
MIN_CROSS_VALIDATED = 30
"""With fewer labels the folds say little, and many estimators can't be fitted to them."""


class HeldOut:
    """It has even odds while the learner has too little to learn from. A row is predicted only once."""

    def __init__(self, model: Model | None, evidence: Evidence) -> None:
        self.model = model
        self._table = np.empty((len(evidence.data), len(evidence.classes)), np.float32)
        self._is_known = np.zeros(len(evidence.data), bool)

    @classmethod
    def fitted(cls, learner: Any, evidence: Evidence) -> "HeldOut":
        """By the learner's own held-out predictions if it has any, and otherwise by cross-validation."""
        has_its_own = hasattr(learner, "held_out_proba")
        can_fit = has_its_own or len(evidence.rows) >= MIN_CROSS_VALIDATED
        model = fit_classifier(learner, evidence) if can_fit else None
        held_out = cls(model, evidence)
        if model is not None and has_its_own:
            held_out._remember(evidence.rows, model.align(model.estimator.held_out_proba()))
        elif model is not None:
            held_out._cross_validate(learner, evidence)
        return held_out

    def proba(self, data: Data, rows: Rows) -> Array:
        if len(new := rows[~self._is_known[rows]]):
            self._remember(new, self._predict(self.model, data, new))
        return self._table[rows]

    def _cross_validate(self, learner: Any, evidence: Evidence) -> None:
        # A row's fold is a hash of its number, so that one more label moves no other row to another fold.
        fold_of = (evidence.rows * 2654435761 >> 16) % FOLDS
        for fold in range(FOLDS):
            is_kept = fold_of != fold
            others = replace(evidence, rows=evidence.rows[is_kept], y=evidence.y[is_kept])
            rows = evidence.rows[~is_kept]
            self._remember(rows, self._predict(fit_classifier(learner, others), evidence.data, rows))

    def _predict(self, model: Model | None, data: Data, rows: Rows) -> Array | float:
        return 1 / self._table.shape[1] if model is None else model.proba(data, rows)

    def _remember(self, rows: Rows, proba: Array | float) -> None:
        self._table[rows], self._is_known[rows] = proba, True
