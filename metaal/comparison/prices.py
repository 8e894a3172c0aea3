"""The budget that costs least, given the price of a label and of an error."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.comparison.statistics import LEVEL, TAILS, holm, p_values, resampled_means

NEGLIGIBLE = 0.02
"""A cost that is within this share of another counts as the same."""


@dataclass(frozen=True, eq=False)
class Bill:
    totals: Array
    """The price of the labels and of the errors, of shape (datasets or seeds, strategies, budgets)."""
    strategies: list[str]
    budgets: Array

    @cached_property
    def mean(self) -> pd.DataFrame:
        return pd.DataFrame(self.totals.mean(0).T, self.budgets, self.strategies)

    def cheapest(self) -> pd.DataFrame:
        """By strategy: the cheapest budget, the range of those that may be as cheap, and the least cost."""
        ranges = np.array([self._range(totals) for totals in self.totals.swapaxes(0, 1)])
        return pd.DataFrame(
            {
                "cheapest_budget": self.mean.idxmin(),
                "budget_low": ranges[:, 0],
                "budget_high": ranges[:, 1],
                "least_cost": self.mean.min(),
            }
        )

    def clearly_cheaper_than(self, strategy: str) -> str | None:
        """The cheapest strategy that beats this one beyond chance, with each at its own cheapest budget."""
        cheapest_points = self.totals.mean(0).argmin(1)
        least = self.totals[:, np.arange(len(self.strategies)), cheapest_points]
        own = least[:, [self.strategies.index(strategy)]]
        is_cheaper = least.mean(0) < (1 - NEGLIGIBLE) * own.mean()
        is_clear = holm(p_values(least - own)) < LEVEL
        rivals = self.mean.min()[is_cheaper & is_clear]
        return str(rivals.idxmin()) if len(rivals) else None

    def _range(self, totals: Array) -> Array:
        """The bootstrap interval of the cheapest budget, widened to the budgets that cost about as little."""
        cheapest = np.quantile(resampled_means(totals).argmin(1), TAILS, method="nearest")
        mean = totals.mean(0)
        points = np.r_[cheapest, np.flatnonzero(mean <= (1 + NEGLIGIBLE) * mean.min())]
        return self.budgets[[points.min(), points.max()]]
