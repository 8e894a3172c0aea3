"""Checking suggestions: the aim is a pool whose labels are right, and a model of new rows comes second."""

from dataclasses import dataclass, replace
from typing import Any

from metaal.arrays import Array
from metaal.learners import Model
from metaal.learners.evidence import Evidence
from metaal.learners.suggestions.corrector import Corrector, suggested_classes
from metaal.objectives.objective import MetricLike, Objective, Outcome


@dataclass(frozen=True)
class Checking(Objective):
    """Rewards a metric of the whole pool: the answers, and the corrected suggestions for the other rows."""

    has_test_set = False
    reads_suggestions = True

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        """None until there are two classes, and a suggestion or an answer."""
        knows_a_label = len(evidence.rows) or (suggested_classes(evidence) >= 0).any()
        return Corrector(learner, evidence) if knows_a_label and len(evidence.classes) > 1 else None

    def adopt(self, model: Model, evidence: Evidence) -> Model:
        """The user's model gives the second opinion on each suggestion."""
        return Corrector(self.learners["auto"](0), evidence, opinion=model)

    def compared(self, outcome: Outcome) -> tuple[Array, Array]:
        return outcome.y_pool, outcome.predictions(outcome.evidence.data)

    def trial_score(self, outcome: Outcome, reward: MetricLike) -> float:
        on_the_pool = replace(outcome, test=outcome.evidence.data, y_test=outcome.y_pool)
        return super().trial_score(on_the_pool, reward)
