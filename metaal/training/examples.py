"""Training on stored examples: play episodes, keep what they show, and now and then fit to all of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from metaal.arrays import Array
from metaal.envs import Settings
from metaal.envs.scenarios import Scenario, draw_scenario
from metaal.files import atomic_write
from metaal.policies import Policy
from metaal.policies.terms import Term
from metaal.workers import Workers

MAX_EXAMPLES = 80_000
"""The latest so many are fitted to, which bounds the memory at about 3 GB."""
STEPS = 40
"""Fewer would overrun a time limit, and more would leave workers waiting for each other."""
Play = Callable[[Scenario, Policy, int], Sequence[tuple[Array, ...]]]


@dataclass
class ExampleTrainer:
    """An episode follows from the seed and its number, so an interruption changes nothing."""

    settings: Settings
    policy: Policy
    seed: int
    workers: Workers
    episodes: int
    folder: Path
    play: Play
    """Gives the examples of one episode."""
    fit: Callable[[list[Array]], list[Term]]
    """Takes their stacked parts."""

    def practice(self, progress: float) -> int:
        expected = self.episodes / progress if progress else 0
        numbers = range(self.episodes, self.episodes + min(max(round(expected / STEPS), 8), 256))
        played = self.workers.map(self.play, map(self._arguments, numbers))
        if examples := [example for episode in played for example in episode]:
            with atomic_write(self.folder / f"examples-{self.episodes:09}.npz") as draft:
                np.savez(draft, *map(np.stack, zip(*examples, strict=True)))
        self.episodes += len(numbers)
        return len(numbers)

    def terms(self, refit: bool) -> list[Term]:
        if refit and (examples := self._latest_examples()):
            self.policy = self.policy.with_terms(self.fit(examples))
        return self.policy.terms

    def close(self) -> None:
        pass

    def _arguments(self, number: int) -> tuple[Scenario, Policy, int]:
        rng = np.random.default_rng([self.seed, number])
        return draw_scenario(self.settings, rng), self.policy, int(rng.integers(2**31))

    def _latest_examples(self) -> list[Array]:
        steps: list[list[Array]] = []
        for path in sorted(self.folder.glob("examples-*.npz"), reverse=True):
            with np.load(path) as stored:
                steps.append(list(stored.values()))
            if sum(len(step[0]) for step in steps) >= MAX_EXAMPLES:
                break
        return [np.concatenate(parts) for parts in zip(*steps, strict=True)]
