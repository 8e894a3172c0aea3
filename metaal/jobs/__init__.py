"""The kinds of labeling job. Each module puts one together from its parts."""

from importlib import import_module
from os import PathLike

from metaal.jobs.job import Job, StrategyLike
from metaal.policies import Policy
from metaal.targets import target_named

__all__ = ["Job", "StrategyLike", "load_policy", "make_job"]


def make_job(task: str | Job = "classification") -> Job:
    """The job that a user's options describe. A job stays as it is."""
    if isinstance(task, Job):
        return task
    return import_module(f"metaal.jobs.{target_named(task).name}").JOB


def load_policy(source: str | PathLike[str], task: str = "classification") -> Policy:
    """Load a policy file, or by its name a policy that is shipped for `task`, such as "learned"."""
    return make_job(task).load_policy(source)
