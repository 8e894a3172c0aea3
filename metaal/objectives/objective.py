"""The usual objective, a model that scores well on new rows, which the other objectives vary."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any, Protocol, TypeAlias

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.errors import MetaalError, unknown
from metaal.learners import Model
from metaal.learners.evidence import Evidence
from metaal.pool import Pool
from metaal.targets import Metric, Target

MetricLike: TypeAlias = str | Metric
"""The name of a built-in metric, or a user's function of `(y_true, y_predicted)`."""


class Progress(Protocol):
    """How near a job is to its goal. As a string, it says so in plain words."""

    @property
    def is_done(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class Outcome:
    """A moment of a simulated job, beside the hidden labels that it is judged by."""

    evidence: Evidence
    get_model: Callable[[], Model | None]
    classes: list[Any]
    """All of the dataset's, by which `y_pool` and `y_test` are encoded."""
    y_pool: Array
    test: Data
    y_test: Array
    target: Target

    @cached_property
    def model(self) -> Model:
        return self.get_model() or self.target.fallback(self.evidence)

    @cached_property
    def test_predictions(self) -> Array:
        return self.predictions(self.test)

    def predictions(self, data: Data) -> Array:
        """Encoded by `classes`."""
        known = self.evidence.classes
        return self.target.recode(self.target.predict(self.model, data, known), known, self.classes)


@dataclass(frozen=True)
class Objective:
    """Rewards a metric on a test set."""

    target: Target

    has_test_set = True
    """Whether a simulation must hold rows out of the pool."""
    reads_suggestions = False
    has_row_gains = False
    """Whether a row's label says what asking for it gains, so that training needs no refits to find out."""

    @property
    def learners(self) -> Mapping[str, Callable[[int], Any]]:
        return self.target.learners

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return self.target.metrics

    @property
    def rewards(self) -> Mapping[str, Metric]:
        return self.target.rewards

    @property
    def classes(self) -> list[Any]:
        """Those that the objective itself names."""
        return []

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        return self.target.fit(learner, evidence)

    def adopt(self, model: Model, evidence: Evidence) -> Model:
        """What a strategy goes by when the user brings a fitted `model`."""
        return model

    def progress(self, pool: Pool) -> Progress | None:
        """None, unless the answers alone can show that the job is done."""
        return None

    def compared(self, outcome: Outcome) -> tuple[Array, Array]:
        """The true and the predicted labels that a metric is given."""
        return outcome.y_test, outcome.test_predictions

    def score(self, outcome: Outcome, metric: MetricLike) -> float:
        return self._measure(metric, *self.compared(outcome), outcome.classes)

    def trial_score(self, outcome: Outcome, reward: MetricLike) -> float:
        """The score that training tells refits apart by, with as little noise as can be."""
        if not isinstance(reward, str):
            return self.score(outcome, reward)
        return self.target.smooth_score(reward, outcome.model, outcome.test, outcome.y_test, outcome.classes)

    def row_gains(self, outcome: Outcome, rows: Rows) -> Array:
        """What each of the pool's `rows` adds to a built-in reward, if `has_row_gains`."""
        raise NotImplementedError

    def direction(self, outcome: Outcome, metric: MetricLike) -> int:
        """1 for a score and -1 for a loss, which true labels make smaller than shuffled ones do."""
        if isinstance(metric, str) and metric in self.rewards:
            return 1
        perfect, by_chance = self.extremes(metric, self.compared(outcome)[0], outcome.classes)
        return 1 if perfect >= by_chance else -1

    def extremes(self, metric: MetricLike, truth: Array, classes: list[Any]) -> tuple[float, float]:
        """What a metric gives for the true labels, and for the same labels shuffled."""
        shuffled = truth[np.random.default_rng(0).permutation(len(truth))]
        return self._measure(metric, truth, truth, classes), self._measure(metric, truth, shuffled, classes)

    def _measure(self, metric: MetricLike, truth: Array, predicted: Array, classes: list[Any]) -> float:
        if isinstance(metric, str):
            named = {**self.metrics, **self.rewards}
            if metric not in named:
                raise unknown("metric", metric, named)
            return named[metric](truth, predicted)
        value = metric(*(self.target.for_own_metric(y, classes) for y in (truth, predicted)))
        if np.ndim(value) or not isinstance(value, int | float | np.number) or not isfinite(value):
            raise MetaalError(f"{metric_name(metric)} must return one finite number, but returned {value!r}.")
        return float(value)


def metric_name(metric: MetricLike) -> str:
    if isinstance(metric, str):
        return metric
    function = getattr(metric, "func", metric)  # inside a functools.partial
    name = getattr(function, "__name__", type(function).__name__)
    return "your metric" if name == "<lambda>" else name
