"""Drawing labeling jobs to practice on."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from metaal.datasets import Dataset, Split, split_dataset
from metaal.datasets.metrics import REWARDS
from metaal.datasets.sources import BUNDLED, load_datasets
from metaal.datasets.synthetic import synthetic_regression_task, synthetic_task
from metaal.datasets.variation import varied
from metaal.envs.settings import Settings
from metaal.policies import StrategyLike
from metaal.simulation import Simulation, pool_flaw


@dataclass(frozen=True, eq=False)
class Job:
    """One task, split, learner and flaw."""

    split: Split
    learner: Any
    flaw: str
    settings: Settings
    """Without the datasets, so that a job is quick to send to a worker."""

    @property
    def batch_sizes(self) -> list[int]:
        return self.split.batch_sizes(self.settings.budget, self.settings.batch_size)

    def start(self, seed: int, strategy: StrategyLike = "random") -> Simulation:
        return Simulation(self.split, self.learner, strategy, seed, self.settings.task, self.flaw)

    def score(self, simulation: Simulation) -> float:
        return REWARDS[self.settings.task][self.settings.reward](self.split.y_test, simulation.predictions())


def with_loaded_tasks(settings: Settings) -> Settings:
    sources = list(BUNDLED[settings.task]) if settings.tasks is None else settings.tasks
    loaded = [source for source in sources if isinstance(source, Dataset)]
    named = [source for source in sources if not isinstance(source, Dataset)]
    return Settings.of(
        settings, tasks=loaded + (load_datasets(named, settings.label, settings.task) if named else [])
    )


def draw_job(settings: Settings, rng: np.random.Generator) -> Job:
    """`settings` must hold loaded tasks."""
    n_rows = settings.pool_size + settings.test_size
    if not settings.tasks or rng.random() < settings.synthetic:
        task = (synthetic_regression_task if settings.task == "regression" else synthetic_task)(rng, n_rows)
    else:
        task = settings.tasks[rng.integers(len(settings.tasks))]
        task = varied(task, rng, n_rows) if settings.vary else task
    shares = [*settings.flaws.values(), max(0, 1 - sum(settings.flaws.values()))]
    flaw = [*settings.flaws, "none"][rng.choice(len(shares), p=shares)]
    settings = _paced(settings, flaw, rng)
    # Test rows make the reward less noisy, so they get all that the pool leaves, not just a third.
    test_share = max(1 / 3, 1 - settings.pool_size / len(task.y))
    sizes = settings.pool_size, settings.test_size
    split = split_dataset(task, int(rng.integers(2**31)), *sizes, pool_flaw(flaw), test_share)
    return Job(split, settings.learners[rng.integers(len(settings.learners))], flaw, settings)


def _paced(settings: Settings, flaw: str, rng: np.random.Generator) -> Settings:
    """One job's settings: some jobs are long, and some have a pool that the labels use up a good part of."""
    changes: dict[str, Any] = {"tasks": None}
    if rng.random() < settings.long_jobs:
        stretch = int(rng.integers(2, 7))
        changes |= {"budget": stretch * settings.budget, "batch_size": stretch * settings.batch_size}
    elif settings.vary and flaw == "none" and rng.random() < 0.25:
        smaller = max(int(rng.uniform(0.25, 0.6) * settings.pool_size), 2 * settings.budget)
        changes["pool_size"] = min(smaller, settings.pool_size)
    return settings.model_copy(update=changes)
