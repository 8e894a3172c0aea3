"""One labeling job, played one pick at a time."""

from collections.abc import Sequence

import numpy as np

from metaal.arrays import Array
from metaal.envs.agents import act, observe
from metaal.envs.scenarios import Scenario
from metaal.features.batch import Batch


class Episode:
    """Goes through the same `Loop` and `Batch` as a deployed policy, with the picking left to the caller."""

    def __init__(self, scenario: Scenario, seed: int, features: Sequence[str]) -> None:
        self.scenario, self.features = scenario, features
        self.simulation = scenario.start(seed)
        self.direction = scenario.job.objective.direction(self.simulation.outcome(), scenario.reward)
        """-1 if the reward is a loss, whose negative is then the score."""
        self._start_round()

    @property
    def round_ended(self) -> bool:
        """Whether the latest pick filled a batch."""
        return self.done or not self.batch.picked

    def score(self) -> float:
        return self.direction * self.scenario.job.objective.score(
            self.simulation.outcome(), self.scenario.reward
        )

    def observe(self) -> Array:
        """All zeros once the episode is done."""
        observation = observe(self.batch)
        return np.zeros_like(observation) if self.done else observation

    def pick(self, slot: int) -> None:
        act(self.batch, slot)
        if len(self.batch.picked) == self.batch.size:
            self.simulation.answer(np.array(self.batch.picked))
            self._start_round()

    def _start_round(self) -> None:
        size = self.simulation.next_batch_size(self.scenario.budget, self.scenario.batch_size)
        self.done = size == 0
        if not self.done:
            pool = self.simulation.loop.pool()
            self.batch = Batch(pool, size, pool.generator(self.simulation.loop.seed), self.features)
