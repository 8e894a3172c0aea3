"""A labeling job with a simulated labeler: the step that comparisons and the environment share."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial
from typing import Any

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.datasets import FLAWS, Split
from metaal.datasets.practice import MODEL_FLAWS, PRACTICE
from metaal.errors import MetaalError, unknown
from metaal.jobs import Job, StrategyLike, make_job
from metaal.learners import Model
from metaal.learners.evidence import Evidence
from metaal.loop import Loop
from metaal.names import listed
from metaal.objectives import Outcome
from metaal.pool import Pool

FLAW_NAMES = [*FLAWS, *MODEL_FLAWS]


def pool_flaw(flaw: str, job: Job) -> str:
    """The part of any of `FLAW_NAMES` that `split_dataset` applies; `Simulation` applies the rest."""
    if flaw not in FLAW_NAMES:
        raise unknown("flaw", flaw, FLAW_NAMES)
    if flaw not in (possible := PRACTICE[job.name].flaws):
        raise MetaalError(
            f"The flaw {flaw!r} is about classes. For {job.name}, the choices are {listed(possible)}."
        )
    return "none" if flaw in MODEL_FLAWS else flaw


class Simulation:
    """A `Loop` on a split's pool, answered from the split's hidden labels.

    The loop learns of each class from its first label, unless `declare_classes` is true.
    """

    def __init__(
        self,
        split: Split,
        learner: Any = "auto",
        strategy: StrategyLike = "learned",
        seed: int = 0,
        task: str | Job = "classification",
        flaw: str = "none",
        declare_classes: bool = False,
        descriptions: Mapping[Any, str] | None = None,
    ) -> None:
        self.split, self.job, pool = split, make_job(task), split.pool
        self.classes = pool.class_names
        self.loop = _TemperedLoop(
            pool.data,
            learner,
            strategy,
            seed,
            classes={name: (descriptions or {}).get(name) for name in self.classes if declare_classes},
            task=self.job,
            signals=pool.signals,
            cost=pool.cost,
            suggestions=pool.suggested_labels if self.job.objective.reads_suggestions else None,
        )
        self.loop.power = MODEL_FLAWS.get(flaw)

    @property
    def cost(self) -> Array | None:
        return self.loop.inputs.cost

    def next_batch_size(self, budget: float, batch_size: int) -> int:
        """0 once the budget or the pool is spent. A budget of cost may be overrun by the last batch."""
        left = budget - self.loop.spent
        if self.cost is None:
            batch_size = min(batch_size, int(left))
        return min(batch_size, self.loop.pool().n_open) if left > 0 else 0

    def answer(self, rows: Rows) -> None:
        """Label the rows, and reject those that are junk."""
        junk = self.split.junk[rows]
        if junk.any():
            self.loop.reject(rows[junk])
        if not junk.all():
            sound = rows[~junk]
            self.loop.tell(sound, self.job.target.decode(self.split.pool.y[sound], self.classes))

    def outcome(self) -> Outcome:
        """As things stand, for the objective to score."""
        pool = Loop.pool(self.loop)
        return self._outcome(pool.evidence, pool.get_model)

    def outcome_of(self, rows: Rows) -> Outcome:
        """Had just these rows, which are sorted, been asked for. It reads their hidden labels."""
        rows = rows[~self.split.junk[rows]]
        evidence = replace(self._no_answers, rows=rows, y=self.split.pool.y[rows], order=rows)
        return self._outcome(evidence, partial(self.job.objective.fit, self.loop.learner, evidence))

    @cached_property
    def _no_answers(self) -> Evidence:
        return self.loop.inputs.evidence({}, self.classes)

    def _outcome(self, evidence: Evidence, get_model: Any) -> Outcome:
        pool, test = self.split.pool, self.split.test
        return Outcome(evidence, get_model, self.classes, pool.y, test.data, test.y, self.job.target)


class _TemperedLoop(Loop):
    """Tempers the model, not the estimator, which rules may then still take apart into its members."""

    power: float | None = None

    def pool(self) -> Pool:
        pool, power = super().pool(), self.power
        if power is None:
            return pool
        return replace(pool, get_model=lambda: pool.model and _Tempered.of(pool.model, power))


@dataclass
class _Tempered(Model):
    power: float = 1.0

    @classmethod
    def of(cls, model: Model, power: float) -> "_Tempered":
        return cls(**{field.name: getattr(model, field.name) for field in fields(Model)}, power=power)

    def proba(self, data: Data, rows: Rows) -> Array:
        raised = super().proba(data, rows) ** self.power
        return raised / raised.sum(1, keepdims=True)
