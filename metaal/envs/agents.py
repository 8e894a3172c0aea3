"""What an agent sees of a batch, in the environment and when it is deployed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows
from metaal.features import FEATURES
from metaal.features.batch import Batch
from metaal.features.shortlist import CANDIDATES
from metaal.pool import Pool

COLUMNS = [*FEATURES, "open"]


def observe(batch: Batch | None) -> Array:
    """Slots beyond the last candidate, like all slots when there is no batch, hold zeros."""
    observation = np.zeros((CANDIDATES, len(COLUMNS)), np.float32)
    if batch is not None:
        observation[: len(batch.open), :-1] = batch.features
        observation[: len(batch.open), -1] = batch.open
    return observation


def act(batch: Batch, slot: int) -> None:
    """A closed slot stands for the first open one."""
    is_open = slot < len(batch.open) and batch.open[slot]
    batch.pick(slot if is_open else int(batch.open.argmax()))


@dataclass(frozen=True)
class AgentStrategy:
    """Makes a strategy of any agent that has stable-baselines3's `predict`."""

    agent: Any

    def __call__(self, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        batch = Batch(pool, n, rng)
        for _ in range(n):
            act(batch, int(self.agent.predict(observe(batch), deterministic=True)[0]))
        return np.array(batch.picked)
