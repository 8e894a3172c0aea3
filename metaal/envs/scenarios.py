"""Drawing the labeling jobs to practice on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metaal.datasets import Dataset, Split, split_dataset
from metaal.datasets.practice import PRACTICE, with_made_up_costs
from metaal.envs.settings import USUAL_LABELS, Settings
from metaal.jobs import Job, StrategyLike
from metaal.objectives import MetricLike
from metaal.simulation import Simulation, pool_flaw


@dataclass(frozen=True, eq=False)
class Scenario:
    """What one episode is played on. It holds no other dataset, so it is quick to send to a worker."""

    job: Job
    split: Split
    learner: Any
    flaw: str
    reward: MetricLike
    budget: float
    """In labels or, if rows have a cost, in its units."""
    batch_size: int

    def start(self, seed: int, strategy: StrategyLike = "random") -> Simulation:
        has_class_list = self.job.target.empty_label is not None
        return Simulation(self.split, self.learner, strategy, seed, self.job, self.flaw, has_class_list)


def draw_scenario(settings: Settings, rng: np.random.Generator) -> Scenario:
    """`settings` must hold loaded datasets."""
    job, dataset = settings.job, _draw_dataset(settings, rng)
    shares = [*settings.flaws.values(), max(0, 1 - sum(settings.flaws.values()))]
    flaw = [*settings.flaws, "none"][rng.choice(len(shares), p=shares)]
    stretch, pool_size = _pace(settings, flaw, rng)
    # Test rows make the reward less noisy, so they get all that the pool leaves, not just a third.
    test_share = max(1 / 3, 1 - pool_size / len(dataset)) if job.objective.has_test_set else 0
    seed = int(rng.integers(2**31))
    split = split_dataset(dataset, seed, pool_size, settings.test_size, pool_flaw(flaw, job), test_share)
    return Scenario(
        job=job,
        split=split,
        learner=settings.learners[rng.integers(len(settings.learners))],
        flaw=flaw,
        reward=settings.reward,
        budget=stretch * (settings.budget or _usual_budget(split.pool)),
        batch_size=stretch * settings.batch_size,
    )


def _draw_dataset(settings: Settings, rng: np.random.Generator) -> Dataset:
    practice, n_rows = PRACTICE[settings.job.name], settings.pool_size + settings.test_size
    if not settings.tasks or rng.random() < settings.synthetic:
        dataset = practice.made_up(rng, n_rows)
    else:
        dataset = settings.tasks[rng.integers(len(settings.tasks))]
        dataset = practice.varied(dataset, rng, n_rows) if settings.vary else dataset
    if settings.priced and rng.random() < settings.priced:
        dataset = with_made_up_costs(dataset, rng)
    return practice.prepared(dataset, settings.job, rng)


def _pace(settings: Settings, flaw: str, rng: np.random.Generator) -> tuple[int, int]:
    """How many times as long the job is, and its pool's size: the labels use up a good part of some pools."""
    if rng.random() < settings.long_jobs:
        return int(rng.integers(2, 7)), settings.pool_size
    if settings.vary and flaw == "none" and rng.random() < 0.25:
        smaller = max(rng.uniform(0.25, 0.6) * settings.pool_size, 2 * (settings.budget or USUAL_LABELS))
        return 1, min(int(smaller), settings.pool_size)
    return 1, settings.pool_size


def _usual_budget(pool: Dataset) -> float:
    cost = pool.prices
    return USUAL_LABELS * (1 if cost is None else float(cost.mean()))
