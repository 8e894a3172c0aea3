"""What a learning curve is drawn against: the labels bought, their cost, or the share of the rows read."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import numpy as np

COST_POINTS, SHARE_POINTS = 20, 100


@dataclass(frozen=True)
class Axis:
    column: str
    """Of the table of runs."""
    points: tuple[float, ...]
    """Where every run's curve is read off, so that runs can be averaged and paired."""
    unit: str
    """As it follows an amount, such as "labels"."""
    is_share: bool = False

    @classmethod
    def of_labels(cls, budget: int, batch_size: int, n_rows: int) -> Self:
        return cls("labels", (*range(batch_size, min(budget, n_rows), batch_size), budget), "labels")

    @classmethod
    def of_cost(cls, budget: float, unit: str) -> Self:
        return cls("cost", tuple(np.linspace(0, budget, COST_POINTS + 1)[1:]), unit)

    @classmethod
    def of_share_read(cls) -> Self:
        return cls("share_read", tuple(np.linspace(0, 1, SHARE_POINTS + 1)[1:]), "of the rows", is_share=True)

    @property
    def end(self) -> float:
        return self.points[-1]

    @property
    def title(self) -> str:
        return "rows read (%)" if self.is_share else self.unit

    def number(self, amount: float) -> str:
        if self.is_share:
            return f"{amount:.0%}"
        is_countable = self.column == "labels" or self.end >= 100
        return f"{ceil(round(amount, 6)):,}" if is_countable else f"{amount:.3g}"

    def amount(self, amount: float) -> str:
        return f"{self.number(amount)} {self.unit}"

    def span(self, low: float, high: float) -> str:
        return self.number(low) if low == high else f"{self.number(low)} to {self.number(high)}"
