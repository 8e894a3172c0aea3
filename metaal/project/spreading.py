"""Asking a loop so that the batch is spread over groups."""

from bisect import bisect_right

import numpy as np

from metaal.arrays import NO_ROWS, Array, Rows
from metaal.loop import Loop


class Spread:
    """No group gets a second row while another could get its first, no third before the seconds, and so on.

    Asking for one row of each group at a time would take a call of the strategy for every few rows. So each
    group is given at once as many places as it is sure to get, and hidden from the strategy when it is full.
    """

    def __init__(self, loop: Loop, groups: Array, open_rows: Rows, drawn: list[int]) -> None:
        """`groups` has a number for each row. The `drawn` rows are in the batch already."""
        self.loop, self.groups = loop, groups
        self.sizes = np.bincount(groups[open_rows], minlength=groups.max() + 1)
        self.used = np.bincount(groups[drawn], minlength=len(self.sizes))
        self.places, self.hidden = 0, NO_ROWS

    def ask(self, n: int) -> list[int]:
        """Up to `n` rows, which is how many the batch still lacks."""
        sure = bisect_right(range(self.used.sum() + n + 1), n, key=self._room) - 1
        self.places = sure if self._room(sure) else sure + 1
        self.loop.forget(self.hidden)
        open_rows = self.loop.pool().open
        self.hidden = open_rows[self.used[self.groups[open_rows]] >= self.places]
        self.loop.skip(self.hidden)
        return list(self.loop.ask(min(n, self._room(self.places))).tolist())

    def has_room_for(self, row: int) -> bool:
        return bool(self.used[self.groups[row]] < self.places)

    def admit(self, row: int) -> None:
        self.used[self.groups[row]] += 1

    def _room(self, places: int) -> int:
        """How many more rows the batch could take if each group had so many places."""
        return int((np.minimum(self.sizes, places) - self.used).clip(0).sum())
