"""A shortlist of rows with parts, among the rows already taken."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metaal.arrays import Array, Rows
from metaal.features import Context
from metaal.features.geometry import as_points
from metaal.learners.parts import PartsModel
from metaal.parts import Parts
from metaal.points import squared_distances
from metaal.pool import Pool

TWIN = 1e-5
"""A squared distance at which two rows count as the same."""
FLOOR = 0.05
"""The share of the mean below which a log scale levels off."""


@dataclass(frozen=True, eq=False)
class Beliefs:
    """Some rows with their parts."""

    rows: Rows
    parts: Parts

    @classmethod
    def of(cls, pool: Pool, rows: Rows) -> "Beliefs":
        """Before there is a model, each row is one part with even odds."""
        if isinstance(pool.model, PartsModel):
            return cls(rows, pool.model.parts(pool.data, rows))
        return cls(rows, Parts.one_per_row(np.full((len(rows), 1), 0.5)))

    def take(self, positions: Array) -> "Beliefs":
        return Beliefs(self.rows[positions], self.parts.take(positions))

    def places(self, lines: Array) -> Array:
        """Shape (2, lines): the row of each of these lines, and its number within that row."""
        owners = self.parts.owners[lines]
        return np.stack([self.rows[owners], lines - self.parts.starts[owners]])


@dataclass(frozen=True, eq=False)
class Survey:
    """What the model believes in this round."""

    sample: Beliefs
    """Open rows, which stand for the pool."""
    rejected_likeness: Array
    labeled: Beliefs
    """The labeled rows, or a part of them."""
    counts: Array
    """About how many parts of each class are labeled."""

    @cached_property
    def scarcity(self) -> Array:
        """A weight for each class, which makes little of a background such as the words outside entities."""
        return (1 / np.sqrt(self.counts + 1)).astype(np.float32)


class PartContext(Context):
    """The candidates are at `positions` in the survey's sample. `taken` rows are picked or pending."""

    def __init__(
        self, pool: Pool, survey: Survey, positions: Array, taken: Beliefs, rng: np.random.Generator
    ) -> None:
        self.candidates = survey.sample.take(positions)
        super().__init__(pool, self.candidates.rows)
        self.survey, self.positions, self.taken, self.rng = survey, positions, taken, rng
        self.parts = self.candidates.parts
        self.prices = prices_of(pool, self.rows)
        self.n_taken = len(taken.rows)

        points = as_points(pool.numbers(np.concatenate([self.rows, taken.rows])), len(self.rows))
        self._are_twins = squared_distances(points, points[: len(self.rows)]) < TWIN
        self._is_repeat = self._are_twins[len(self.rows) :].any(0)

    @property
    def open(self) -> Array:
        """A second copy of a picked row would tell nothing new, so it waits until only copies are left."""
        distinct = self.unpicked & ~self._is_repeat
        return distinct if distinct.any() else self.unpicked

    def pick(self, slot: int) -> None:
        super().pick(slot)
        self._is_repeat |= self._are_twins[slot]
        self.n_taken += 1

    def per_cost(self, values: Array) -> Array:
        """The log of each candidate's value per unit of cost, relative to that of all open candidates."""
        mean = (values @ self.unpicked) / (self.prices @ self.unpicked)
        return np.log(values / (self.prices * mean + 1e-20) + FLOOR)


def prices_of(pool: Pool, rows: Rows) -> Array:
    """Before there is a model, nothing says what a cheap row is worth, so all rows count alike."""
    return np.ones(len(rows)) if pool.cost is None or pool.model is None else pool.cost[rows]
