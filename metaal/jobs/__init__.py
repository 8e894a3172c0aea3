"""The kinds of labeling job. Each module puts one together from its parts."""

from importlib import import_module
from os import PathLike
from typing import Any

from metaal.errors import MetaalError
from metaal.jobs.job import Job, StrategyLike
from metaal.policies import Policy
from metaal.targets import target_named

__all__ = ["Job", "StrategyLike", "load_policy", "make_job"]


def make_job(
    task: str | Job = "classification",
    *,
    find: Any = None,
    recall: float | None = None,
    stop: str | None = None,
) -> Job:
    """The job that a user's options describe. A job stays as it is."""
    if find is None and (recall is not None or stop is not None):
        raise MetaalError("`recall` and `stop` are for finding rows. Name their class with `find` (--find).")
    job = task if isinstance(task, Job) else import_module(f"metaal.jobs.{target_named(task).name}").JOB
    return (
        job
        if find is None
        else import_module("metaal.jobs.finding").finding_job(job.target, find, recall, stop)
    )


def load_policy(source: str | PathLike[str], task: str = "classification", *, find: Any = None) -> Policy:
    """Load a policy file, or by its name a policy that is shipped for the job, such as "learned"."""
    return make_job(task, find=find).load_policy(source)
