"""A labeling job with a simulated labeler: the step that comparisons and the environment share."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows, TaskKind
from metaal.data import Data
from metaal.datasets import FLAWS, Split
from metaal.datasets.splits import check_flaw
from metaal.errors import unknown
from metaal.learners import Model
from metaal.loop import Loop
from metaal.policies import StrategyLike
from metaal.pool import Pool

# The power to which a flaw of the learner raises its probabilities, before they are normalized again.
POWERS = {"overconfident": 4.0, "underconfident": 0.25}
FLAW_NAMES = [*FLAWS, *POWERS]


def pool_flaw(flaw: str, task: TaskKind = "classification") -> str:
    """The part of any of `FLAW_NAMES` that `split_dataset` applies; `Simulation` applies the rest."""
    if flaw not in FLAW_NAMES:
        raise unknown("flaw", flaw, FLAW_NAMES)
    check_flaw(flaw, task)
    return "none" if flaw in POWERS else flaw


class Simulation:
    """A `Loop` on a split's pool, answered from the split's hidden labels."""

    def __init__(
        self,
        split: Split,
        learner: Any = "auto",
        strategy: StrategyLike = "learned",
        seed: int = 0,
        task: TaskKind = "classification",
        flaw: str = "none",
    ) -> None:
        self.split = split
        self.loop = _TemperedLoop(split.X, learner, strategy, seed=seed, task=task)
        self.loop.power = POWERS.get(flaw)

    def answer(self, rows: Rows) -> None:
        """Label the rows, and reject those that are junk."""
        junk = self.split.junk[rows]
        if junk.any():
            self.loop.reject(rows[junk])
        if not junk.all():
            self.loop.tell(rows[~junk], self.split.y[rows[~junk]])

    def predictions(self) -> Array:
        """For the test set. Until a label is known, all are 0."""
        if not len(self.loop.labeled):
            return np.zeros_like(self.split.y_test)
        return self.loop.predict(self.split.X_test)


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
        return cls(**{field.name: getattr(model, field.name) for field in fields(model)}, power=power)

    def proba(self, data: Data, rows: Rows) -> Array:
        raised = super().proba(data, rows) ** self.power
        return raised / raised.sum(1, keepdims=True)
