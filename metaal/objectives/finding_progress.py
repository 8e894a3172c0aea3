"""How far a search for the relevant rows has come, in numbers and in words."""

from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import Any

import numpy as np

from metaal.objectives import recall
from metaal.objectives.recall import STOPS, Reading

CALIBRATED_TARGET = 0.95
ENOUGH_TO_JUDGE = 20
"""After so many answers of one kind alone, that is worth a remark."""


@dataclass(frozen=True, eq=False, repr=False)
class FindingProgress:
    """What `loop.progress` gives when a class is sought. Printing it says the same in plain words."""

    reading: Reading
    find: Any
    target: float | None
    """The recall to stop at."""
    chosen_stop: str | None
    pending: int

    @property
    def stop(self) -> str:
        """The test of the recall. The calibrated one is the default only where it is known to hold."""
        is_calibrated = self.target in (None, CALIBRATED_TARGET)
        return self.chosen_stop or ("calibrated" if is_calibrated else "hypergeometric")

    @property
    def found(self) -> int:
        return self.reading.found

    @property
    def read(self) -> int:
        return len(self.reading.relevant)

    @property
    def skipped(self) -> int:
        return self.reading.n_skipped

    @property
    def total(self) -> int:
        """The rows of the pool, without those that were rejected."""
        return self.read + self.skipped + self.reading.n_unread

    @property
    def curve(self) -> list[tuple[int, int]]:
        """The rows read and the rows found, at each find."""
        places = np.flatnonzero(self.reading.relevant) + 1
        return [(read, found) for found, read in enumerate(places.tolist(), start=1)]

    @cached_property
    def lower_bound(self) -> float | None:
        """Of the recall, at 95% confidence. None until a relevant row is found."""
        return recall.lower_bound(self.reading, STOPS[self.stop]) if self.found else None

    @property
    def estimate(self) -> float | None:
        """Of the recall. None until a relevant row is found."""
        return None if self.lower_bound is None else max(recall.estimate(self.reading), self.lower_bound)

    @cached_property
    def is_done(self) -> bool:
        """Whether there is no need to ask for another row: all are read, or the bound is at the target."""
        if self.read == self.total:
            return True
        return self.target is not None and recall.is_reached(self.reading, STOPS[self.stop], self.target)

    @property
    def is_reached(self) -> bool:
        """Whether the target may be claimed, which takes an answer to each row that was asked for."""
        return self.is_done and self.target is not None and self.found > 0 and not self.pending

    def __str__(self) -> str:
        sentences = (
            [self._recall(), self._verdict(), self._remark()] if self.found else [self._nothing_found()]
        )
        return " ".join(filter(None, [*sentences, self._skips()]))

    def __repr__(self) -> str:
        return f"<FindingProgress: {self}>"

    def _nothing_found(self) -> str:
        if not self.read:
            return f"None of the {self.total:,} rows is read yet."
        if self.read == self.total:
            return f"All {self.total:,} rows are read, and none is labeled {self.find!r}."
        return (
            f"Read {self.read:,} of {self.total:,} rows, and none is labeled {self.find!r} yet, "
            "so nothing can be said about the recall."
        )

    def _recall(self) -> str:
        assert self.estimate is not None and self.lower_bound is not None
        rows = "row" if self.found == 1 else "rows"
        counts = f"Found {self.found:,} relevant {rows} in {self.read:,} read, of {self.total:,}."
        if self.read == self.total:
            return f"{counts} Every row is read, so none is missed."
        return (
            f"{counts} The recall is about {_percent(self.estimate)}, and at least "
            f"{_percent(self.lower_bound)} with 95% confidence ({self.stop} test)."
        )

    def _verdict(self) -> str:
        if self.target is None or self.read == self.total:
            return ""
        target = f"{100 * self.target:g}%"
        if self.is_reached:
            return f"The target of {target} is reached, so you can stop."
        if self.is_done:
            return f"Answer the rows that are still out ({self.pending:,}) to confirm the target of {target}."
        return f"The target of {target} is not reached yet."

    def _remark(self) -> str:
        if self.found == self.read >= min(ENOUGH_TO_JUDGE, self.total):
            return "Every row that was read is relevant, so ranking them saves no reading."
        return ""

    def _skips(self) -> str:
        if not self.skipped or self.is_reached:
            return ""
        return f"Each skipped row ({self.skipped:,}) counts as a missed one until it is answered."


def _percent(share: float) -> str:
    """Rounded down, so that a bound is never overstated."""
    return f"{floor(100 * share + 1e-9)}%"
