"""A batch in the making: the one object that the environment and a deployed policy both pick from."""

import numpy as np
from threadpoolctl import ThreadpoolController

from metaal.arrays import Array, Rows
from metaal.features.bands import in_bands
from metaal.features.sheet import Sheet
from metaal.features.shortlist import draw_shortlist, rank_open_rows
from metaal.pool import Pool

PICKS_PER_SHORTLIST = 34
"""A longer batch gets new shortlists, or it would be left with the dregs of the first."""

# On matrices this small, threads only get in each other's way: numpy and scipy each keep a pool spinning.
_BLAS = ThreadpoolController().select(user_api="blas")


class Batch:
    def __init__(self, pool: Pool, size: int, rng: np.random.Generator) -> None:
        pool = in_bands(pool, rng) if pool.task == "regression" else pool
        self.size, self._pool, self._rng = size, pool, rng
        self.picked: list[int] = []
        self._ranking = rank_open_rows(pool, size, rng)
        self._new_sheet()

    @property
    def rows(self) -> Rows:
        """The candidate in each slot."""
        return self._sheet.rows

    @property
    def features(self) -> Array:
        """Shape (slots, features). The next pick overwrites it."""
        return self._sheet.features

    @property
    def open(self) -> Array:
        """A mask of the slots that may be picked."""
        return self._sheet.open

    def pick(self, slot: int) -> None:
        self.picked.append(int(self.rows[slot]))
        if len(self.picked) == self.size:
            return
        if len(self.picked) % PICKS_PER_SHORTLIST:
            self._sheet.pick(slot)
        else:
            self._ranking = self._ranking.take(
                ~np.isin(self._ranking.rows, self.picked[-PICKS_PER_SHORTLIST:])
            )
            self._new_sheet()

    def _new_sheet(self) -> None:
        taken = np.concatenate([self._pool.pending, np.array(self.picked, np.intp)])
        shortlist = draw_shortlist(self._pool, self._ranking, self._rng)
        with _BLAS.limit(limits=1):
            self._sheet = Sheet(self._pool, shortlist, taken, self._rng)
