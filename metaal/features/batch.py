"""A batch in the making: the one object that the environment and a deployed policy both pick from."""

from collections.abc import Iterable, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from metaal.arrays import Array, Rows
from metaal.pool import Pool

CANDIDATES = 128
PICKS_PER_SHORTLIST = 34
"""A longer batch gets new shortlists, or it would be left with the dregs of the first."""

# On matrices this small, threads only get in each other's way: numpy and scipy each keep a pool spinning.
_BLAS = ThreadpoolController().select(user_api="blas")


class Batch:
    """Candidates and their features, which follow each pick. `names` defaults to all of the pool's."""

    def __init__(
        self, pool: Pool, size: int, rng: np.random.Generator, names: Sequence[str] | None = None
    ) -> None:
        self.size = size
        self.picked: list[int] = []
        self._features = [pool.features.feature(name) for name in names or pool.features.names]
        self._limits = np.array([[feature.limit] for feature in self._features], np.float32)
        self._shortlister = pool.features.shortlister(pool, size, rng)
        self._draw_shortlist()

    @property
    def rows(self) -> Rows:
        """The candidate in each slot."""
        return self._context.rows

    @property
    def features(self) -> Array:
        """Shape (slots, features). The next pick overwrites it."""
        return self._table.T

    @property
    def open(self) -> Array:
        """A mask of the slots that may be picked."""
        return self._context.open

    def pick(self, slot: int) -> None:
        self.picked.append(int(self.rows[slot]))
        if len(self.picked) == self.size:
            return
        if len(self.picked) % PICKS_PER_SHORTLIST:
            self._context.pick(slot)
            self._measure(self._changing)
        else:
            self._draw_shortlist()

    def _draw_shortlist(self) -> None:
        with _BLAS.limit(limits=1):
            self._context = self._shortlister.draw(np.array(self.picked, np.intp))
            self._table = np.zeros((len(self._features), len(self.rows)), np.float32)
            has_model = self._context.has_model
            columns = [i for i, feature in enumerate(self._features) if has_model or not feature.needs_model]
            self._changing = [i for i in columns if self._features[i].follows_picks]
            self._measure(columns)

    def _measure(self, columns: Iterable[int]) -> None:
        for column in columns:
            self._table[column] = self._features[column].measure(self._context)
        np.minimum(self._table, self._limits, out=self._table)
        np.maximum(self._table, -self._limits, out=self._table)
