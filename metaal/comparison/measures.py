"""The metrics that a comparison records, and how each is to be read."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose

from metaal.datasets import Dataset
from metaal.errors import MetaalError, unknown
from metaal.names import free_name
from metaal.objectives import MetricLike, Objective
from metaal.objectives.objective import metric_name

TITLES = {"f1": "F1", "macro_f1": "macro-F1", "micro_f1": "micro-F1", "rmse": "RMSE"}
OTHER_COLUMNS = ["dataset", "strategy", "seed", "round", "labels", "cost", "share_read", "stopped"]


@dataclass(frozen=True)
class Measure:
    name: str
    """Its column in the table of runs."""
    metric: MetricLike
    sign: int = 1
    """1 if more is better, and -1 for a loss."""
    is_share: bool = True
    """Whether 1 is perfect, so that it reads as a percentage."""

    @property
    def title(self) -> str:
        return TITLES.get(self.name, self.name.replace("_", " ")) if self.is_built_in else self.name

    @property
    def is_built_in(self) -> bool:
        return isinstance(self.metric, str)

    @property
    def spread_column(self) -> str:
        """In the table of datasets."""
        return "spread" if self.is_built_in else "metric_spread"

    def spread(self, dataset: Dataset, objective: Objective) -> float:
        """The error of a blind guess: the mean label or, for a user's metric, a random one."""
        if self.is_built_in:
            return float(dataset.y.std())
        perfect, by_chance = objective.extremes(self.metric, dataset.y, dataset.class_names)
        return abs(perfect - by_chance) or 1.0


def check_metric(metric: MetricLike | None, objective: Objective) -> None:
    if isinstance(metric, str) and metric not in objective.metrics:
        raise unknown(f"{objective.target.name} metric", metric, objective.metrics)
    if not (metric is None or isinstance(metric, str) or callable(metric)):
        raise MetaalError(f"The metric is {metric!r}. Give a name, or a function of (y_true, y_predicted).")


def gather_measures(metric: MetricLike | None, objective: Objective, dataset: Dataset) -> Sequence[Measure]:
    """The objective's own metrics, and after them the user's function if there is one."""
    metrics: dict[str, MetricLike] = {name: name for name in objective.metrics}
    if callable(metric):
        metrics[free_name(metric_name(metric), [*metrics, *OTHER_COLUMNS])] = metric
    return [_measure(name, its, objective, dataset) for name, its in metrics.items()]


def _measure(name: str, metric: MetricLike, objective: Objective, dataset: Dataset) -> Measure:
    if isinstance(metric, str) and metric in objective.rewards:
        return Measure(name, metric)
    try:
        perfect, by_chance = objective.extremes(metric, dataset.y, dataset.class_names)
    except (TypeError, ValueError) as error:
        raise MetaalError(
            f"{name} fails on the labels of {dataset.name}: {error} The metric must be a function of "
            "(y_true, y_predicted), and not a scorer. Set its other arguments with functools.partial."
        ) from error
    is_score = perfect >= by_chance
    return Measure(name, metric, 1 if is_score else -1, is_share=is_score and isclose(perfect, 1))
