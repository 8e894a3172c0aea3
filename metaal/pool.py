"""What a strategy may see, and what a strategy is."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from metaal.arrays import NO_ROWS, Array, Matrix, Rows
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import Model
from metaal.learners.evidence import Evidence
from metaal.targets import Target


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows, the answers so far and the model fitted to them. It holds no hidden label.

    Every array of rows is sorted, and no row is in two of them.
    """

    target: Target
    evidence: Evidence
    get_model: Callable[[], Model | None]
    """Called at most once, so a strategy that needs no model causes no fit."""
    features: Any
    """The `FeatureSet` that a learned policy may read."""
    rejected: Rows = field(default_factory=NO_ROWS.copy)
    pending: Rows = field(default_factory=NO_ROWS.copy)
    """Asked for, and not yet answered."""
    skipped: Rows = field(default_factory=NO_ROWS.copy)
    signals: Mapping[str, Array] = field(default_factory=dict)
    """Columns that the learner doesn't see, each with a value for every row: a float, or a text."""
    cost: Array | None = None
    """The price of each row, if rows differ in it."""
    history: Mapping[int, bool] | None = None
    """Each closed row, in the order in which it was closed, and whether it was asked for. None if unknown."""

    @property
    def task(self) -> str:
        return self.target.name

    @property
    def data(self) -> Data:
        return self.evidence.data

    @property
    def labeled(self) -> Rows:
        return self.evidence.rows

    @property
    def y(self) -> Array:
        """For each labeled row its class number, below `n_classes`; in regression, its target."""
        return self.evidence.y

    @property
    def n_classes(self) -> int:
        return len(self.evidence.classes)

    @cached_property
    def model(self) -> Model | None:
        """None until there is something to learn from: as a rule, two different answers."""
        return self.get_model()

    @cached_property
    def closed(self) -> Rows:
        return np.sort(np.concatenate([self.labeled, self.rejected, self.pending, self.skipped]))

    @cached_property
    def open(self) -> Rows:
        """The rows that may be asked for."""
        return np.delete(np.arange(len(self.data)), self.closed)

    @property
    def n_open(self) -> int:
        return len(self.data) - len(self.closed)

    def sample(self, size: int, rng: np.random.Generator) -> Rows:
        """Up to `size` open rows in random order, in a time that doesn't grow with the pool."""
        places = rng.choice(self.n_open, min(size, self.n_open), replace=False)
        return places + np.searchsorted(self.closed - np.arange(len(self.closed)), places, side="right")

    def numbers(self, rows: Rows) -> Matrix:
        """The rows as finite floats: dense, or sparse if X is."""
        return self.data.numbers(rows)

    def originals(self, rows: Rows) -> Any:
        """The rows as the user gave them, without the columns of signals and costs."""
        return self.data.originals(rows)

    def proba(self, rows: Rows) -> Array:
        """The model's probabilities, of shape (rows, n_classes)."""
        if self.model is None:
            raise MetaalError("There is no model yet. A strategy must check `pool.model is None` first.")
        return self.model.proba(self.data, rows)

    def generator(self, seed: int) -> np.random.Generator:
        """This round's randomness. It follows from the seed and the answers, so resuming needs no state."""
        return np.random.default_rng([seed, zlib.crc32(self.closed.astype("<i8").tobytes())])


Strategy: TypeAlias = Callable[[Pool, int, np.random.Generator], Rows]
"""Given a pool, `n` between 1 and `pool.n_open`, and a generator, returns `n` distinct open rows."""
