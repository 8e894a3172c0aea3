"""Strategies by name or by file."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from metaal.arrays import TaskKind
from metaal.errors import MetaalError, unknown
from metaal.policies.files import SHIPPED, policy_for
from metaal.policies.policy import Policy
from metaal.pool import Strategy
from metaal.rules import RULES

StrategyLike: TypeAlias = str | PathLike[str] | Strategy


def strategy_names(task: TaskKind = "classification") -> list[str]:
    return [*SHIPPED[task], *RULES[task]]


def make_strategy(strategy: StrategyLike, task: TaskKind = "classification") -> Strategy:
    """A strategy from its name, the path of a policy file, or the user's own callable."""
    if task not in RULES:
        raise unknown("task", task, RULES)
    if isinstance(strategy, Policy):
        return policy_for(task, strategy)
    if isinstance(strategy, type):
        raise MetaalError(f"The strategy is a class. Give an instance of it: {strategy.__name__}().")
    if callable(strategy):
        return strategy
    if not isinstance(strategy, str | PathLike):
        raise MetaalError(
            f"The strategy is a {type(strategy).__name__}. Give a name, the path of a policy file, "
            "or a callable that takes (pool, n, rng) and returns rows."
        )
    name = str(strategy)
    if name in RULES[task]:
        return RULES[task][name]
    if name in strategy_names(task) or Path(name).suffix or Path(name).is_file():
        return policy_for(task, strategy)
    other: TaskKind = "regression" if task == "classification" else "classification"
    if name in strategy_names(other):
        raise MetaalError(
            f"{name!r} is a {other} strategy. For {task}, choose from: {', '.join(strategy_names(task))}."
        )
    raise unknown("strategy", name, strategy_names(task))
