"""What a strategy may see, and what a strategy is."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np

from metaal.arrays import NO_ROWS, Array, Matrix, Rows, TaskKind
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.model import Model


@dataclass(frozen=True, eq=False)
class Pool:
    """The rows, the answers so far and the model fitted to them. It holds no hidden label.

    Every array of rows is sorted, and no row is in two of them.
    """

    data: Data
    labeled: Rows
    y: Array
    """For each labeled row its class number, below `n_classes`; in regression, its target."""
    n_classes: int
    get_model: Callable[[], Model | None]
    """Called at most once, so a strategy that needs no model causes no fit."""
    rejected: Rows = field(default_factory=NO_ROWS.copy)
    pending: Rows = field(default_factory=NO_ROWS.copy)
    """Asked for, and not yet answered."""
    skipped: Rows = field(default_factory=NO_ROWS.copy)
    task: TaskKind = "classification"

    @cached_property
    def model(self) -> Model | None:
        """None until two different answers are known."""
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
