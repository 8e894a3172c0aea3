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
    suggestions: bool = False,
    find: Any = None,
    recall: float | None = None,
    stop: str | None = None,
) -> Job:
    """The job that a user's options describe. A job stays as it is."""
    if find is None and (recall is not None or stop is not None):
        raise MetaalError("`recall` and `stop` are for finding rows. Name their class with `find` (--find).")
    job = task if isinstance(task, Job) else import_module(f"metaal.jobs.{target_named(task).name}").JOB
    if suggestions and find is not None:
        raise MetaalError("Checking `suggestions` and finding rows are different jobs. Choose one.")
    if suggestions and not job.objective.reads_suggestions:
        return import_module("metaal.jobs.suggestions").suggestions_job(job.target)
    if find is not None:
        return import_module("metaal.jobs.finding").finding_job(job.target, find, recall, stop)
    return job


def load_policy(
    source: str | PathLike[str], task: str = "classification", *, suggestions: bool = False, find: Any = None
) -> Policy:
    """Load a policy file, or by its name a policy that is shipped for the job, such as "learned"."""
    return make_job(task, suggestions=suggestions, find=find).load_policy(source)
