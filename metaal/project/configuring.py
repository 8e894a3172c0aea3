"""Changing a project's settings."""

import os
from dataclasses import fields, replace
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any

from metaal.errors import MetaalError, unknown
from metaal.names import one_or_more
from metaal.project.settings import STOPPING_RULES, Settings
from metaal.project.store import setup

if TYPE_CHECKING:
    from metaal.jobs import Job


def project_job(task: str, find: str | None) -> "Job":
    from metaal.jobs import make_job

    return make_job(task)


def change_settings(
    db: Connection, settings: Settings, changes: dict[str, Any], task: str, find: str | None
) -> None:
    """Check and store `settings` with `changes` made to them, for a project with this job."""
    known = [field.name for field in fields(Settings)]
    if strange := [name for name in changes if name not in known]:
        raise unknown("setting", strange[0], known)
    changes = changes | {name: changes[name] or None for name in STOPPING_RULES if name in changes}
    if "keywords" in changes:
        changes["keywords"] = [str(word) for word in one_or_more(changes["keywords"])]
    if "strategy" in changes:
        changes["strategy"] = _keep_strategy(db, changes["strategy"], project_job(task, find))
    settings = replace(settings, **changes)
    if "learner" in changes:
        project_job(task, find).make_learner(settings.learner)
    setup.save(db, settings)


def _keep_strategy(db: Connection, strategy: Any, job: "Job") -> str:
    """Copy a learned policy into the project, so that neither an upgrade nor a moved file changes it."""
    chooser, named = job.make_strategy(strategy), isinstance(strategy, str | os.PathLike)
    name = Path(strategy).name if named else "policy"
    if hasattr(chooser, "to_json"):
        setup.save_policy(db, name, chooser.to_json())
    elif not named:
        raise MetaalError("A project stores no code, so give a name or a policy file, or use `metaal.Loop`.")
    return name
