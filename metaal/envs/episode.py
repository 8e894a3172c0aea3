"""One labeling job, played one pick at a time."""

import numpy as np

from metaal.arrays import Array
from metaal.envs.agents import act, observe
from metaal.envs.jobs import Job
from metaal.features.batch import Batch


class Episode:
    """Goes through the same `Loop` and `Batch` as a deployed policy, with the picking left to the caller."""

    def __init__(self, job: Job, seed: int) -> None:
        self.job, self.simulation = job, job.start(seed)
        self.score = job.score(self.simulation)
        self.done = False
        self._sizes = iter(job.batch_sizes)
        self._start_round()

    @property
    def round_ended(self) -> bool:
        """Whether the latest pick filled a batch."""
        return self.done or not self.batch.picked

    def observe(self) -> Array:
        return observe(None if self.done else self.batch)

    def pick(self, slot: int) -> float:
        """Returns the change in score."""
        act(self.batch, slot)
        if len(self.batch.picked) < self.batch.size:
            return 0.0
        self.simulation.answer(np.array(self.batch.picked))
        previous, self.score = self.score, self.job.score(self.simulation)
        self._start_round()
        return self.score - previous

    def _start_round(self) -> None:
        size, loop = next(self._sizes, 0), self.simulation.loop
        self.done = size == 0
        if not self.done:
            pool = loop.pool()
            self.batch = Batch(pool, size, pool.generator(loop.seed))
