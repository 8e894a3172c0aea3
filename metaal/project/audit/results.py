"""What the audit finds. Every interval is a 95% one."""

from dataclasses import dataclass
from math import ceil, floor

WIDEST_INFORMATIVE = 0.5


@dataclass(frozen=True)
class Estimate:
    estimate: float
    low: float
    high: float
    n: int
    """The size of the sample."""

    @property
    def span(self) -> str:
        """The interval of a share."""
        return percent_span(self.low, self.high)


@dataclass(frozen=True)
class Accuracy:
    """How often the model is entirely right on the rows that are left."""

    estimate: float
    """On the audit rows that have a label."""
    low: float
    high: float
    audited: int
    """The size of the sample."""
    new_data_low: float | None
    new_data_high: float | None
    """The interval for new data from the same source, which has hard rows that are no longer left here.

    It is None in the status of a project with suggestions, which new data doesn't have.
    """
    unanswered: int = 0
    """The audit rows that were skipped or are disputed. The intervals allow for any label on them."""

    @property
    def informative(self) -> bool:
        """Whether the interval is narrow enough to be worth showing."""
        return self.high - self.low <= WIDEST_INFORMATIVE


@dataclass(frozen=True)
class ClassQuality:
    """On the open rows. A figure is None while the audit holds no row that bears on it."""

    precision: Estimate | None
    recall: Estimate | None
    found: bool
    """Whether the model is known not to miss the class."""


@dataclass(frozen=True)
class SuggestionQuality:
    suggestions: Estimate | None
    """The share of all suggestions that are right."""
    export: Estimate
    """The share of the rows that the export labels rightly, by an answer or else by a prediction."""


def percent_span(low: float, high: float) -> str:
    """Rounded outward, so that it never claims more than is known."""
    return f"{floor(low * 100)}% to {ceil(high * 100)}%"
