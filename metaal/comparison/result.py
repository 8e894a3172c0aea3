"""What the runs say."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.comparison.settings import METRICS, Protocol, Questions
from metaal.comparison.statistics import holm, interval, labels_to_reach, outcomes, p_values


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The result of `compare`. It prints as its table and verdict.

    A run's score is the metric on the test set, averaged over the rounds. Gains are signed so that
    more is better, also for RMSE.
    """

    runs: pd.DataFrame
    """A row for each dataset, strategy, seed and round."""
    datasets: pd.DataFrame
    """By name: rows, columns, and classes or the target's standard deviation (`spread`)."""
    protocol: Protocol
    questions: Questions
    warnings: list[str]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each strategy, the best first. Its gain, test and wins are against the baseline."""
        baseline, curves = self.questions.baseline, self.mean_curves
        against = self._paired([(name, baseline) for name in self.strategies if name != baseline])
        table = pd.DataFrame({"score": curves.mean(), "final": curves.iloc[-1]})
        table = table.join(against.set_index("strategy").drop(columns="against"))
        table["labels_to_target"] = [
            labels_to_reach(self.labels, self.sign * curves[name].to_numpy(), self.sign * self.target)
            for name in self.strategies
        ]
        # Medians, because the first call in a process may compile.
        table = table.join(self.runs.groupby("strategy")[["query_seconds", "fit_seconds"]].median())
        if self.costs is not None:
            table["cheapest_budget"], table["least_cost"] = self.costs.idxmin(), self.costs.min()
        return table.sort_values("score", ascending=self.sign < 0, kind="stable").rename_axis("strategy")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each strategy against each that scored worse, with the tests corrected for all the pairs."""
        return self._paired(list(combinations(self.table.index, 2)))

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        """The score of each strategy on each dataset."""
        scores = self.curves().mean((1, 3))
        return pd.DataFrame(scores, self.datasets.index, self.strategies)[self.table.index]

    @cached_property
    def mean_curves(self) -> pd.DataFrame:
        """The metric by number of labels and strategy, averaged over datasets and seeds."""
        return pd.DataFrame(self.curves().mean((0, 1)).T, self.labels, self.strategies)

    @cached_property
    def costs(self) -> pd.DataFrame | None:
        """By budget and strategy, the price of the labels and of the errors that the model then makes."""
        asked = self.questions
        if asked.label_price is None or asked.error_price is None:
            return None
        errors = self._grid("rmse") if self.protocol.task == "regression" else 1 - self._grid("accuracy")
        predictions = np.reshape(asked.predictions or self.datasets["rows"].to_numpy(), (-1, 1, 1, 1))
        total = asked.label_price * self._grid("labels") + asked.error_price * predictions * errors
        return pd.DataFrame(total.mean((0, 1)).T, self.labels, self.strategies)

    @property
    def verdict(self) -> str:
        from metaal.comparison.verdict import verdict

        return " ".join(verdict(self))

    def curves(self, metric: str | None = None) -> Array:
        """Shape (datasets, seeds, strategies, rounds)."""
        values = self._grid(metric or self.questions.metric)
        return values if self.has_own_unit or self.sign > 0 else values / self._spreads

    def units(self, values: Array) -> Array:
        """From shape (datasets, seeds, ...) to what is resampled: the datasets, or the seeds of only one."""
        return values.mean(1) if len(values) > 1 else values[0]

    @cached_property
    def strategies(self) -> list[str]:
        return list(self.runs["strategy"].unique())

    @property
    def metrics(self) -> list[str]:
        return list(METRICS[self.protocol.task])

    @cached_property
    def seeds(self) -> int:
        return int(self.runs["seed"].nunique())

    @cached_property
    def labels(self) -> Array:
        """The labels bought by the end of each round."""
        return self.runs.groupby("round")["labels"].max().to_numpy()

    @property
    def target(self) -> float:
        """The user's, or else what the baseline reaches with the whole budget."""
        return self.questions.target or float(self.mean_curves[self.questions.baseline].iloc[-1])

    @property
    def sign(self) -> int:
        return -1 if self.protocol.task == "regression" else 1

    @property
    def has_own_unit(self) -> bool:
        """One dataset's RMSE keeps its unit. Several are each divided by their target's spread."""
        return self.protocol.task == "regression" and len(self.datasets) == 1

    def save(self, folder: str | PathLike[str]) -> None:
        """Write runs.csv, curves.png and report.html."""
        from metaal.comparison.report import write_files

        write_files(self, Path(folder))

    def __repr__(self) -> str:
        from metaal.comparison.verdict import as_text

        return as_text(self)

    @property
    def _spreads(self) -> Array:
        return self.datasets["spread"].to_numpy().reshape(-1, 1, 1, 1)

    def _grid(self, column: str) -> Array:
        # A run whose pool is used up stays at its last value.
        return (
            self._wide[column]
            .ffill(axis=1)
            .to_numpy()
            .reshape(len(self.datasets), self.seeds, -1, len(self.labels))
        )

    @cached_property
    def _wide(self) -> pd.DataFrame:
        order = pd.MultiIndex.from_product([self.datasets.index, range(self.seeds), self.strategies])
        return self.runs.pivot(index=["dataset", "seed", "strategy"], columns="round").reindex(order)

    def _paired(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        scores = self.sign * self.curves().mean(3)
        first, second = ([self.strategies.index(name) for name in side] for side in zip(*pairs, strict=True))
        differences = scores[..., first] - scores[..., second]
        units, results = self.units(differences), outcomes(differences)
        low, high = interval(units)
        return pd.DataFrame(pairs, columns=["strategy", "against"]).assign(
            gain=units.mean(0),
            low=low,
            high=high,
            p=holm(p_values(units)),
            wins=(results > 0).sum(0),
            ties=(results == 0).sum(0),
            losses=(results < 0).sum(0),
        )
