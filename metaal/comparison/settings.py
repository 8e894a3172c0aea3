"""How each run goes, and what is asked of the runs afterward."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Any

from metaal.comparison.axis import Axis
from metaal.comparison.measures import Measure
from metaal.comparison.screening import Search
from metaal.errors import MetaalError, unknown, whole_number
from metaal.jobs import Job


@dataclass(frozen=True)
class Protocol:
    """Everything but the data, the strategy and the seed that decides the numbers of a run."""

    job: Job
    learner: Any
    axis: Axis
    """It ends at the budget."""
    batch_size: int
    pool_size: int
    measures: Sequence[Measure]
    flaw: str = "none"
    declares_classes: bool = False
    descriptions: dict[Any, str] = field(default_factory=dict)
    search: Search | None = None

    @property
    def task(self) -> str:
        return self.job.target.name

    @property
    def budget(self) -> float:
        return self.pool_size if self.axis.is_share else self.axis.end

    @property
    def has_test_set(self) -> bool:
        return self.job.objective.has_test_set

    @property
    def learner_name(self) -> str:
        return self.learner if isinstance(self.learner, str) else type(self.learner).__name__

    def measure(self, name: str) -> Measure:
        by_name = {measure.name: measure for measure in self.measures}
        if name not in by_name:
            raise unknown("metric", name, by_name)
        return by_name[name]


@dataclass(frozen=True)
class Questions:
    """What the report answers. Changing these needs no new run."""

    baseline: str = "random"
    metric: str = "accuracy"
    target: float | None = None
    label_price: float | None = None
    error_price: float | None = None
    predictions: int | None = None

    def __post_init__(self) -> None:
        check_amount(self.label_price, "The label price")
        check_amount(self.error_price, "The error price")
        if (self.label_price is None) != (self.error_price is None):
            raise MetaalError("To find the cheapest budget, give the price of a label and of an error.")
        if self.predictions is not None:
            whole_number(self.predictions, "The number of predictions", 1)

    def check_target(self, measure: Measure) -> None:
        if measure.is_built_in:
            check_amount(self.target, "The target")
        elif self.target is not None and not _is_finite(self.target):
            raise MetaalError(f"The target must be a number, not {self.target!r}.")
        if measure.is_share and (self.target or 0) > 1:
            raise MetaalError(f"The target is {self.target:g}. Give it as a fraction: 0.9 for 90%.")


def check_amount(amount: Any, name: str) -> None:
    if amount is not None and not (_is_finite(amount) and amount > 0):
        raise MetaalError(f"{name} must be a number above 0, not {amount!r}.")


def _is_finite(amount: Any) -> bool:
    return isinstance(amount, Real) and isfinite(amount)
