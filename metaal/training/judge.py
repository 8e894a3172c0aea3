"""Measuring policies on datasets that they are not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from metaal.arrays import Array
from metaal.comparison.statistics import interval
from metaal.datasets import Dataset
from metaal.datasets.splits import two_parts
from metaal.envs import Settings
from metaal.envs.scenarios import Scenario, draw_scenario
from metaal.errors import MetaalError, unknown
from metaal.jobs import StrategyLike
from metaal.policies import Policy
from metaal.workers import Workers

HELD_OUT_SHARE = 0.2
START = "the policy it started from"
UNCHANGED = "Training changed nothing: the policy scores rows exactly as the one that it started from."


def hold_out(tasks: list[Dataset], names: Sequence[str], seed: int) -> tuple[list[Dataset], list[Dataset]]:
    """The tasks to train on and those to judge on: the named ones, else a fifth. One task is halved."""
    for name in set(names) - {task.name for task in tasks}:
        raise unknown("dataset to hold out called", name, [task.name for task in tasks])
    rng = np.random.default_rng(seed)
    if len(tasks) == 1:
        first, second = (tasks[0].take(rows) for rows in two_parts(tasks[0], len(tasks[0]) // 2, rng))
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
    n_runs: int
    workers: Workers

    def areas(self, strategy: StrategyLike, draw: int = 0) -> Array:
        """For each run, the area under its learning curve, in points. Each `draw` is of other runs."""
        calls = ((self._scenario(draw, number), strategy, number) for number in range(self.n_runs))
        return 100 * np.array(self.workers.map(curve_area, calls))

    def _scenario(self, draw: int, number: int) -> Scenario:
        tasks = self.settings.tasks
        in_turn = self.settings.model_copy(update={"tasks": tasks and [tasks[number % len(tasks)]]})
        return draw_scenario(in_turn, np.random.default_rng([draw, number, 1]))


def curve_area(scenario: Scenario, strategy: StrategyLike, seed: int) -> float:
    """The score averaged over the rounds or, if rows have a cost, over even steps of the budget."""
    simulation, objective = scenario.start(seed, strategy), scenario.job.objective
    direction = objective.direction(simulation.outcome(), scenario.reward)
    spent, scores = [0.0], [objective.score(simulation.outcome(), scenario.reward)]
    while size := simulation.next_batch_size(scenario.budget, scenario.batch_size):
        if not len(rows := simulation.loop.ask(size)):
            break
        simulation.answer(rows)
        spent.append(simulation.loop.spent)
        scores.append(objective.score(simulation.outcome(), scenario.reward))
    steps = spent[1:] if simulation.cost is None else np.linspace(0, scenario.budget, 21)[1:]
    return direction * float(np.interp(steps, spent, scores).mean())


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
    if START not in differences:
        return "Train for longer, or on more data."
    if differences[START][1] > 0:
        use = "Use it as the strategy of a Loop or a project"
        return f"{use}." if start else f"{use} if `metaal compare` puts it ahead of learned."
    return f"No gain from training shows. Keep using {start or 'learned'}, or train for longer."
