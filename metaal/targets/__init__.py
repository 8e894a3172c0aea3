"""The kinds of label. No code outside this package asks which kind it was given."""

from importlib import import_module

from metaal.errors import unknown
from metaal.targets.target import Metric, Target

__all__ = ["TASKS", "Metric", "Target", "target_named"]

TASKS = ["classification", "regression"]
"""Each has a module of its name, which holds its `TARGET`."""


def target_named(task: str) -> Target:
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    return import_module(f"metaal.targets.{task}").TARGET
