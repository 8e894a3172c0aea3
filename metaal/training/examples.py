"""Training on stored examples: play episodes, keep what they show, and now and then fit to all of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from metaal.arrays import Array
from metaal.envs import Settings
from metaal.envs.jobs import Job, draw_job
from metaal.policies import Policy
from metaal.policies.terms import Term

MAX_EXAMPLES = 100_000
"""The latest so many are fitted to, which bounds the memory at about 3 GB."""
STEPS = 40
"""Fewer would overrun a time limit, and more would leave workers waiting for each other."""
Play = Callable[[Job, Policy, int], Sequence[tuple[Array, ...]]]


@dataclass
class ExampleTrainer:
    """An episode follows from the seed and its number, so an interruption changes nothing."""

    settings: Settings
    policy: Policy
    seed: int
    workers: int
    episodes: int
    folder: Path
    play: Play
    """Gives the examples of one episode."""
    fit: Callable[[list[Array]], list[Term]]
    """Takes their stacked parts."""

    def practice(self, progress: float) -> int:
        expected = self.episodes / progress if progress else 0
        numbers = range(self.episodes, self.episodes + min(max(round(expected / STEPS), 8), 256))
        calls = (delayed(_play_alone)(self.play, *self._job(number)) for number in numbers)
        if examples := [example for part in Parallel(self.workers, batch_size=1)(calls) for example in part]:
            np.savez(self.folder / "draft.npz", *map(np.stack, zip(*examples, strict=True)))
            (self.folder / "draft.npz").replace(self.folder / f"examples-{self.episodes:09}.npz")
        self.episodes += len(numbers)
        return len(numbers)

    def terms(self, refit: bool) -> list[Term]:
        if refit and (examples := self._latest_examples()):
            self.policy = Policy(task=self.settings.task, terms=self.fit(examples))
        return self.policy.terms

    def close(self) -> None:
        pass

    def _job(self, number: int) -> tuple[Job, Policy, int]:
        rng = np.random.default_rng([self.seed, number])
        return draw_job(self.settings, rng), self.policy, int(rng.integers(2**31))

    def _latest_examples(self) -> list[Array]:
        steps: list[list[Array]] = []
        for path in sorted(self.folder.glob("examples-*.npz"), reverse=True):
            with np.load(path) as stored:
                steps.append(list(stored.values()))
            if sum(len(step[0]) for step in steps) >= MAX_EXAMPLES:
                break
        return [np.concatenate(parts) for parts in zip(*steps, strict=True)]


def _play_alone(play: Play, job: Job, player: Policy, seed: int) -> Sequence[tuple[Array, ...]]:
    with threadpool_limits(1):
        return play(job, player, seed)
