"""What `Loop` and `select` are given that stays the same while the answers come in."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from metaal.arrays import Array
from metaal.data import Data, indexable
from metaal.errors import unknown
from metaal.features.own import SIGNAL, signal_source
from metaal.jobs import Job, StrategyLike
from metaal.learners import Model
from metaal.learners.classes import declared_classes, sorted_classes
from metaal.learners.evidence import Evidence
from metaal.learners.suggestions.given import Suggestions
from metaal.policies import Policy
from metaal.pool import Pool, Strategy
from metaal.side_columns import SideColumns


@dataclass(frozen=True, eq=False)
class Inputs:
    job: Job
    data: Data
    side: SideColumns
    classes: list[Any]
    """Those that are known before any answer."""
    descriptions: dict[Any, str]
    suggestions: Suggestions | None

    @classmethod
    def of(
        cls, X: Any, job: Job, classes: Any, embed: Any, signals: Any, cost: Any, suggestions: Any
    ) -> Self:
        rows = X.original if isinstance(X, Data) else indexable(X)
        side = SideColumns.of(rows, signals, cost, suggestions)
        data = (
            X if isinstance(X, Data) else Data(rows, encoding=job.encoder_arguments(embed), hidden=side.names)
        )
        declared, descriptions = declared_classes(classes if job.target.has_classes else ())
        for name in job.objective.classes:
            if len(declared) > 1 and name not in declared:
                raise unknown("class", name, [str(one) for one in declared])
        suggested = None if side.suggestions is None else Suggestions.of(side.suggestions)
        known = sorted_classes([*declared, *job.objective.classes, *(suggested.classes if suggested else ())])
        return cls(job, data, side, known, descriptions, suggested)

    @cached_property
    def cost(self) -> Array | None:
        return self.job.target.default_cost(self.data) if self.side.cost is None else self.side.cost

    def make_strategy(self, strategy: StrategyLike) -> Strategy:
        """Refuses a policy whose signals are missing now, and not after rows were labeled."""
        chooser = self.job.with_cost(self.side.cost).make_strategy(strategy)
        for name in chooser.features if isinstance(chooser, Policy) else ():
            if name.startswith(SIGNAL):
                signal_source(name, self.side.signals)
        return chooser

    def evidence(self, answers: dict[int, Any], more_classes: Any = ()) -> Evidence:
        """`answers` holds checked labels by row, in the order in which they came."""
        target, order = self.job.target, np.fromiter(answers, np.intp, len(answers))
        rows = np.sort(order)
        labels = [answers[row] for row in rows.tolist()]
        classes = sorted_classes([*self.classes, *more_classes, *target.classes_among(labels)])
        y = target.encode(labels, classes)
        suggestions = self.suggestions.among(classes) if self.suggestions else None
        return Evidence(self.data, rows, y, classes, self.descriptions, suggestions, order)

    def pool(self, evidence: Evidence, get_model: Callable[[], Model | None], **state: Any) -> Pool:
        # A strategy may be the user's own, and must not be able to change the answers.
        copy = replace(evidence, rows=evidence.rows.copy(), y=evidence.y.copy())
        signals = self.side.signals
        return Pool(
            self.job.target, copy, get_model, self.job.features, signals=signals, cost=self.cost, **state
        )
