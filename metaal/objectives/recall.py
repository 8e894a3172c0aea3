"""How many relevant rows may still be unread, judged from the answers in the order that they came.

Both stops picture the unread rows as an urn, and ask of each stretch that ends with the latest answer:
if so many relevant rows were still in the urn, how likely is it that the stretch drew as few as it did?
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import TypeAlias

import numpy as np
from scipy.special import bdtr, bdtrc

from metaal.arrays import Array

RISK = 0.05
"""A number of unread relevant rows is ruled out once its p value is below this."""
BURST_ROWS, BURST_RISK = 100, 0.01

# Chosen on reading orders of proxy datasets. experiments/finding_stop.py shows what other values give.
LIFT_POWER = 0.8
"""How much of the ranking's lift so far is trusted to last."""
DOUBT = 8
"""The lift is measured as if so many more relevant rows had come at random places."""
MAX_BIAS = 6.0
MISSED_WEIGHTS = (-0.17, 1.2, 0.54)
"""Of the terms of `Reading.trend`, in the log of the unread relevant rows for each one that was asked for."""


@dataclass(frozen=True, eq=False)
class Reading:
    """What has been read of a pool."""

    relevant: Array
    """For each answer, in order, whether the row was relevant."""
    asked: Array
    """For each answer, whether the strategy chose the row. If not, it came labeled or was searched for."""
    n_unread: int
    """The open and the pending rows."""
    n_skipped: int = 0

    @cached_property
    def found(self) -> int:
        return int(self.relevant.sum())

    @cached_property
    def draws(self) -> Array:
        """The answers that count as draws from the urn.

        Irrelevant rows that nobody asked for say nothing about what the ranking would have found. A relevant
        one shows that the urn was not empty, so it counts.
        """
        return self.relevant[self.asked | self.relevant]

    @cached_property
    def stretches(self) -> tuple[Array, Array]:
        """The relevant rows in, and the length of, each stretch from a relevant row's successor to now.

        A stretch that starts anywhere else is shorter, with as many relevant rows, and so shows less.
        """
        starts = np.append(0, np.flatnonzero(self.draws) + 1)
        return self.found - np.arange(len(starts)), len(self.draws) - starts

    @cached_property
    def lift(self) -> float:
        """How many times sooner the relevant rows came, among those asked for, than in a random order."""
        answers = self.relevant[self.asked]
        places = (np.flatnonzero(answers) + 0.5) / max(len(answers), 1)
        return float(0.5 * (len(places) + DOUBT) / (places.sum() + 0.5 * DOUBT))

    @property
    def trend(self) -> Array:
        """1; the log of the share of the finds that came in the later half; that of unread to read rows."""
        answers = self.relevant[self.asked]
        found_lately = answers[len(answers) // 2 :].sum()
        unread_per_read = (self.n_unread + 1) / (len(answers) + 1)
        return np.log([np.e, (found_lately + 0.5) / (answers.sum() + 0.5), unread_per_read])


Test: TypeAlias = Callable[[Reading, int], float]
"""The p value of the hypothesis that at least so many unread rows are relevant."""


def hypergeometric(reading: Reading, missed: int) -> float:
    """The test of Callaghan and Müller-Hansen (2020), which takes the ranking to be no better than chance."""
    from scipy.stats import hypergeom

    hits, lengths = reading.stretches
    return float(hypergeom.cdf(hits, reading.n_unread + lengths, hits + missed, lengths).min())


def calibrated(reading: Reading, missed: int, lift_power: float = LIFT_POWER) -> float:
    """The same test for a biased urn, whose bias grows with the lift that the ranking has shown."""
    bias = np.clip(reading.lift**lift_power, 1, MAX_BIAS)
    return 1.0 if _is_in_a_burst(reading, missed, bias) else biased_urn(reading, missed, bias)


def biased_urn(reading: Reading, missed: int, bias: float) -> float:
    """A relevant row is drawn `bias` times as readily as another.

    This is Wallenius's distribution in the limit where relevant rows are rare, and so drawn independently.
    """
    hits, lengths = reading.stretches
    return float(bdtr(hits, hits + missed, _chance_to_be_drawn(reading, lengths, bias)).min())


def _is_in_a_burst(reading: Reading, missed: int, bias: float) -> bool:
    """Whether the latest finds came too thickly for so few to be left, as when a new kind turns up."""
    lengths = np.flatnonzero(reading.draws[::-1][:BURST_ROWS]) + 1
    hits = np.arange(len(lengths)) + 1
    chance_of_as_many = bdtrc(hits - 1, hits + missed, _chance_to_be_drawn(reading, lengths, bias))
    return bool((chance_of_as_many < BURST_RISK).any())


def _chance_to_be_drawn(reading: Reading, lengths: Array, bias: float) -> Array:
    """For a relevant row that was in the urn when a stretch of each length began."""
    return 1 - (reading.n_unread / (reading.n_unread + lengths)) ** bias


STOPS: dict[str, Test] = {"calibrated": calibrated, "hypergeometric": hypergeometric}


def lower_bound(reading: Reading, test: Test) -> float:
    """The lowest recall that the test leaves possible. Every skipped row is taken to be relevant."""
    if not reading.found:
        return 0.0
    possible = range(1, reading.n_unread + 1)
    most_missed = bisect_left(possible, True, key=lambda missed: test(reading, missed) < RISK)
    return reading.found / (reading.found + most_missed + reading.n_skipped)


def is_reached(reading: Reading, test: Test, target: float) -> bool:
    """Whether `lower_bound` is at the target, from a single test."""
    may_miss = floor(reading.found / target + 1e-9) - reading.found - reading.n_skipped
    if not reading.found or may_miss < 0:
        return False
    return may_miss >= reading.n_unread or test(reading, may_miss + 1) < RISK


def estimate(reading: Reading, weights: Sequence[float] = MISSED_WEIGHTS) -> float:
    """The likeliest recall, from a regression on the recent yield. Skipped rows are like those answered."""
    found_by_asking = reading.relevant[reading.asked].sum() + 0.5
    unread = min(found_by_asking * np.exp(reading.trend @ weights), reading.n_unread)
    skipped = reading.n_skipped * reading.found / max(len(reading.relevant), 1)
    return float(reading.found / (reading.found + unread + skipped)) if reading.found else 0.0
