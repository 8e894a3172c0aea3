"""Measuring policies on datasets that they are not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from metaal.arrays import Array
from metaal.comparison.statistics import interval
from metaal.datasets import Dataset
from metaal.envs import Settings
from metaal.envs.jobs import draw_job
from metaal.errors import MetaalError, unknown
from metaal.policies import Policy, StrategyLike
from metaal.rules import RULE_TO_BEAT

HELD_OUT_SHARE = 0.2
START = "the policy it started from"


def hold_out(tasks: list[Dataset], names: Sequence[str], seed: int) -> tuple[list[Dataset], list[Dataset]]:
    """The tasks to train on and those to judge on: the named ones, else a fifth. One task is halved."""
    for name in set(names) - {task.name for task in tasks}:
        raise unknown("dataset to hold out called", name, [task.name for task in tasks])
    rng = np.random.default_rng(seed)
    if len(tasks) == 1:
        halves = np.array_split(rng.permutation(len(tasks[0].y)), 2)
        first, second = (replace(tasks[0], X=tasks[0].X[rows], y=tasks[0].y[rows]) for rows in halves)
        return [first], [replace(second, name=f"half of the rows of {second.name}")]
    if not names:
        names = [
            tasks[i].name for i in rng.permutation(len(tasks))[: max(1, round(HELD_OUT_SHARE * len(tasks)))]
        ]
    if tasks and len(set(names)) == len(tasks):
        raise MetaalError("Every dataset is held out. Leave at least one to train on.")
    return [task for task in tasks if task.name not in names], [task for task in tasks if task.name in names]


@dataclass(frozen=True)
class Judge:
    """Plays the same jobs with each strategy."""

    settings: Settings
    n_jobs: int
    workers: int

    @property
    def rule(self) -> str:
        return RULE_TO_BEAT[self.settings.task]

    def areas(self, strategy: StrategyLike, draw: int = 0) -> Array:
        """Per job, the test score averaged over the rounds, in points. Each `draw` is of other jobs."""
        parts = np.array_split(np.arange(self.n_jobs), effective_n_jobs(self.workers))
        calls = (delayed(self._play_all)(strategy, draw, part) for part in parts)
        return 100 * np.concatenate(Parallel(self.workers)(calls))

    def _play_all(self, strategy: StrategyLike, draw: int, numbers: Array) -> list[float]:
        with threadpool_limits(1):
            return [self._play(strategy, draw, int(number)) for number in numbers]

    def _play(self, strategy: StrategyLike, draw: int, number: int) -> float:
        tasks = self.settings.tasks or []
        in_turn = self.settings.model_copy(update={"tasks": tasks and [tasks[number % len(tasks)]]})
        job = draw_job(in_turn, np.random.default_rng([draw, number, 1]))
        simulation, scores = job.start(number, strategy), []
        for size in job.batch_sizes:
            simulation.answer(simulation.loop.ask(size))
            scores.append(job.score(simulation))
        return float(np.mean(scores))


def paired_difference(areas: Array, others: Array) -> list[float]:
    """The mean, and the ends of its 95% interval over jobs."""
    differences = areas - others
    return [round(float(value), 2) for value in (differences.mean(), *interval(differences))]


def verdict(differences: dict[str, list[float]], where: str, metric: str) -> str:
    lines = [
        f"On {where}, in points of {metric.replace('_', ' ')} averaged over the rounds, with 95% intervals:"
    ]
    for rival, (mean, low, high) in differences.items():
        standing = "better than" if low > 0 else "worse than" if high < 0 else "not clearly better than"
        lines.append(f"  {mean:+.2f} [{low:+.2f}, {high:+.2f}]  {standing} {rival}")
    return "\n".join(lines)


def advice(policy: Policy, start: str | None) -> str:
    differences: Any = policy.provenance.results["differences"]
    if differences[START][1] > 0:
        use = "Use it as the strategy of a Loop or a project"
        return f"{use}." if start else f"{use} if `metaal compare` puts it ahead of learned."
    return f"No gain from training shows. Keep using {start or 'learned'}, or train for longer."
