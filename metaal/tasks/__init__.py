"""Labeled datasets on which labeling is simulated, to train a policy or to compare strategies."""

from metaal.tasks.splits import FLAWS, Split, split_task
from metaal.tasks.task import Task

__all__ = ["FLAWS", "Split", "Task", "split_task"]
