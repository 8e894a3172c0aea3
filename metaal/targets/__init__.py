"""The kinds of label. No code outside this package asks which kind it was given."""

from importlib import import_module
from typing import Any

from metaal.errors import unknown
from metaal.learners.parts import has_lines
from metaal.targets.target import Metric, Target

__all__ = ["TASKS", "Metric", "Target", "target_named", "task_for"]

TASKS = ["classification", "regression", "multilabel", "entities"]
"""Each has a module of its name, which holds its `TARGET`."""


def task_for(proba: Any, task: Any) -> Any:
    """Probabilities with a line for each word or box can't be the default task's, and imply their own."""
    return "entities" if task == "classification" and has_lines(proba) else task


def target_named(task: str) -> Target:
    if task not in TASKS:
        raise unknown("task", task, TASKS)
    return import_module(f"metaal.targets.{task}").TARGET
