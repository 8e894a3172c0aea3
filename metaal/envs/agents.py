"""What an agent sees of a batch, in the environment and when it is deployed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows
from metaal.errors import MetaalError
from metaal.features import FeaturesLike
from metaal.features.batch import CANDIDATES, Batch
from metaal.features.classes import CLASS_FEATURES
from metaal.pool import Pool

COLUMNS = [*CLASS_FEATURES.names, "open"]
"""Of the environment with its default settings. Any environment has its own as `columns`."""


def observe(batch: Batch) -> Array:
    """Slots beyond the last candidate hold zeros."""
    observation = np.zeros((CANDIDATES, batch.features.shape[1] + 1), np.float32)
    observation[: len(batch.open), :-1] = batch.features
    observation[: len(batch.open), -1] = batch.open
    return observation


def act(batch: Batch, slot: int) -> None:
    """A closed slot stands for the first open one."""
    is_open = slot < len(batch.open) and batch.open[slot]
    batch.pick(slot if is_open else int(batch.open.argmax()))


@dataclass(frozen=True)
class AgentStrategy:
    """Makes a strategy of any agent that has stable-baselines3's `predict`.

    Args:
        agent: It is shown what the environment would show with the loop's features, signals and cost.
        features: The environment's `features`, unless the loop is given them.
        columns: The environment's `columns`. Needed if a signal may have other values than in training.
    """

    agent: Any
    features: FeaturesLike = None
    columns: Sequence[str] | None = None

    def __call__(self, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        pool = replace(pool, features=pool.features.customized(self.features))
        shown = pool.features.shown([pool.signals], has_cost=pool.cost is not None)
        names = shown if self.columns is None else self.columns[:-1]
        space = getattr(self.agent, "observation_space", None)
        if space is not None and space.shape[-1] != len(names) + 1:
            raise MetaalError(
                f"The agent was trained on {space.shape[-1] - 1} features, and there are {len(names)} here. "
                "Give AgentStrategy the `features` and the `columns` of its environment."
            )
        batch = Batch(pool, n, rng, names)
        for _ in range(n):
            act(batch, int(self.agent.predict(observe(batch), deterministic=True)[0]))
        return np.array(batch.picked)
