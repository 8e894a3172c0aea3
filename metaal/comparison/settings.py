"""How each run goes, and what is asked of the runs afterward."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from typing import Any

from metaal.arrays import Array, TaskKind
from metaal.errors import MetaalError, unknown, whole_number
from metaal.jobs import make_job
from metaal.simulation import pool_flaw
from metaal.targets.classification import METRICS as CLASSIFICATION_METRICS
from metaal.targets.regression import rmse

METRICS: dict[TaskKind, dict[str, Callable[[Array, Array], float]]] = {
    "classification": CLASSIFICATION_METRICS,
    "regression": {"rmse": rmse},
}


@dataclass(frozen=True)
class Protocol:
    """Everything but the data, the strategy and the seed that decides the numbers of a run."""

    learner: Any
    task: TaskKind
    budget: int
    batch_size: int
    pool_size: int
    flaw: str

    def __post_init__(self) -> None:
        if self.task not in METRICS:
            raise unknown("task", self.task, METRICS)
        if self.batch_size > self.budget:
            raise MetaalError(
                f"A batch of {self.batch_size} is more than the budget of {self.budget} labels. "
                "Raise the budget or lower the batch size."
            )
        pool_flaw(self.flaw, make_job(self.task))
        make_job(self.task).make_learner(self.learner)

    @property
    def learner_name(self) -> str:
        return self.learner if isinstance(self.learner, str) else type(self.learner).__name__


@dataclass(frozen=True)
class Questions:
    """What the report answers. Changing these needs no new run."""

    baseline: str = "random"
    metric: str = "accuracy"
    target: float | None = None
    label_price: float | None = None
    error_price: float | None = None
    predictions: int | None = None

    def check(self, task: TaskKind) -> "Questions":
        if self.metric not in METRICS[task]:
            raise unknown(f"{task} metric", self.metric, METRICS[task])
        amounts = {"target": self.target, "label price": self.label_price, "error price": self.error_price}
        for name, amount in amounts.items():
            if amount is not None and not (isinstance(amount, Real) and isfinite(amount) and amount > 0):
                raise MetaalError(f"The {name} must be a number above 0, not {amount!r}.")
        if task == "classification" and (self.target or 0) > 1:
            raise MetaalError(f"The target is {self.target:g}. Give it as a fraction: 0.9 for 90%.")
        if (self.label_price is None) != (self.error_price is None):
            raise MetaalError("To find the cheapest budget, give the price of a label and of an error.")
        if self.predictions is not None:
            whole_number(self.predictions, "The number of predictions", 1)
        return self
