"""The numbers that the runs give: curves, paired differences, and the budget that costs least."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.comparison.measures import Measure
from metaal.comparison.prices import Bill
from metaal.comparison.screening import reading_needed
from metaal.comparison.settings import Protocol, Questions
from metaal.comparison.statistics import LEVEL, holm, interval, labels_to_reach, outcomes, p_values

RUN = ["dataset", "seed", "strategy"]


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """A run's score is its metric averaged over the budget. Gains are signed so that more is better."""

    runs: pd.DataFrame
    """A row for each dataset, strategy, seed and round."""
    datasets: pd.DataFrame
    """By name: the rows, the columns used, the classes or the spread of the labels, and a `summary`."""
    protocol: Protocol
    questions: Questions
    warnings: list[str]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each strategy, the best first. Its gain, test and wins are against the baseline."""
        curves = self.mean_curves[self.ranking]
        table = pd.DataFrame({"score": curves.mean(), "final": curves.iloc[-1]})
        against_baseline = self._paired(
            [(name, self.baseline) for name in self.ranking if name != self.baseline]
        )
        table = table.join(against_baseline.set_index("strategy").drop(columns="against"))
        table["labels_to_target"] = curves.apply(self._spent_to_reach_target)
        # Medians, because the first call in a process may compile.
        table = table.join(self.runs.groupby("strategy")[["query_seconds", "fit_seconds"]].median())
        if self.reading is not None:
            table = table.join(self.reading)
        if self.bill is not None:
            table = table.join(self.bill.cheapest())
        return table.rename_axis("strategy")

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each strategy against each that scored worse.

        The pairs with the baseline are one family of tests and the rest another, so that a pair has the
        same p value here as in `table`.
        """
        pairs = list(combinations(self.ranking, 2))
        families = [[pair for pair in pairs if (self.baseline in pair) == side] for side in (True, False)]
        tested = pd.concat([self._paired(family) for family in families if family])
        return tested.set_index(["strategy", "against"]).loc[pairs].reset_index()

    @cached_property
    def recommended(self) -> str:
        """The best that beats the baseline, or else the best of all; unless another is clearly cheaper."""
        leader = [*self.winners, *self.ranking][0]
        return leader if self.bill is None else self.bill.clearly_cheaper_than(leader) or leader

    @cached_property
    def winners(self) -> list[str]:
        """The strategies that beat the baseline beyond chance, the best first."""
        return list(self.table.index[(self.table["p"] < LEVEL) & (self.table["gain"] > 0)])

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        """The score of each strategy on each dataset."""
        scores = self.curves().mean((1, 3))
        return pd.DataFrame(scores, self.datasets.index, self.strategies)[self.ranking]

    @cached_property
    def mean_curves(self) -> pd.DataFrame:
        """The metric by budget and strategy, averaged over datasets and seeds."""
        return pd.DataFrame(self.curves().mean((0, 1)).T, self.labels, self.strategies)

    @property
    def costs(self) -> pd.DataFrame | None:
        """By budget and strategy, the price of the labels and of the errors that the model then makes."""
        return None if self.bill is None else self.bill.mean

    @cached_property
    def bill(self) -> Bill | None:
        asked, measure = self.questions, self.protocol.measures[0]
        if asked.label_price is None or asked.error_price is None:
            return None
        values = self._grid(measure.name)
        error_rates = 1 - values if measure.is_share else values
        exposed = asked.predictions or self.datasets.get("relevant", self.datasets["rows"]).to_numpy()
        errors = np.reshape(exposed, (-1, 1, 1, 1)) * error_rates
        bought = self._grid("cost" if "cost" in self.runs else "labels")
        totals = asked.label_price * bought + asked.error_price * errors
        return Bill(self.units(totals), self.strategies, self.labels)

    @cached_property
    def reading(self) -> pd.DataFrame | None:
        """In finding, by strategy: the share of the rows read at the target recall, and at the stop."""
        return (
            None
            if self.protocol.search is None
            else reading_needed(self.runs.groupby(RUN), self.protocol.search)
        )

    def curves(self, metric: str | None = None) -> Array:
        """Shape (datasets, seeds, strategies, points of the budget)."""
        measure = self.protocol.measure(metric or self.questions.metric)
        values = self._grid(measure.name)
        if not self.is_relative(measure):
            return values
        return values / self.datasets[measure.spread_column].to_numpy().reshape(-1, 1, 1, 1)

    def is_relative(self, measure: Measure) -> bool:
        """An error in the label's own unit is divided by its spread, so that datasets can be averaged."""
        return not measure.is_share and len(self.datasets) > 1

    def units(self, values: Array) -> Array:
        """From shape (datasets, seeds, ...) to what is resampled: the datasets, or the seeds of only one."""
        return values.mean(1) if len(values) > 1 else values[0]

    @cached_property
    def strategies(self) -> list[str]:
        """In the order in which they were given."""
        return list(self.runs["strategy"].unique())

    @cached_property
    def ranking(self) -> list[str]:
        """The strategies, the best first."""
        scores = self.sign * self.mean_curves.mean()
        return list(scores.sort_values(ascending=False, kind="stable").index)

    @cached_property
    def seeds(self) -> int:
        return int(self.runs["seed"].nunique())

    @cached_property
    def labels(self) -> Array:
        """The points of the budget at which the curves are read: labels, cost, or the share of rows read."""
        axis = self.protocol.axis
        points = np.array(axis.points)
        most = axis.end if axis.is_share else self.runs[axis.column].max()
        # Where every pool ran out, the curves end.
        return np.minimum(points[: np.searchsorted(points, most) + 1], most)

    @property
    def baseline(self) -> str:
        return self.questions.baseline

    @property
    def measure(self) -> Measure:
        """What the table and the verdict go by."""
        return self.protocol.measure(self.questions.metric)

    @property
    def sign(self) -> int:
        return self.measure.sign

    @property
    def target(self) -> float:
        """The user's, or else what the baseline reaches with the whole budget."""
        asked = self.questions.target
        return float(self.mean_curves[self.baseline].iloc[-1]) if asked is None else asked

    def _spent_to_reach_target(self, curve: pd.Series) -> float:
        return labels_to_reach(self.labels, self.sign * curve.to_numpy(), self.sign * self.target)

    def _grid(self, column: str) -> Array:
        """Between rounds a run is interpolated, and after its last it stays where it is."""
        spent, values = self.runs[self.protocol.axis.column].to_numpy(), self.runs[column].to_numpy(float)
        curves = [np.interp(self.labels, spent[rows], values[rows]) for rows in self._rows_of_runs]
        return np.reshape(curves, (len(self.datasets), self.seeds, len(self.strategies), -1))

    @cached_property
    def _rows_of_runs(self) -> list[Array]:
        rows = self.runs.groupby(RUN).indices
        order = pd.MultiIndex.from_product([self.datasets.index, range(self.seeds), self.strategies])
        return [rows[run] for run in order]

    def _paired(self, pairs: list[tuple[str, str]]) -> pd.DataFrame:
        """One family of tests."""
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
