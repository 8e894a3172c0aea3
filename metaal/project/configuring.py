"""Changing a project's settings."""

import os
from dataclasses import fields, replace
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, Protocol

from metaal.errors import MetaalError, unknown
from metaal.names import one_or_more
from metaal.project.settings import STOPPING_RULES, Settings
from metaal.project.store import setup

if TYPE_CHECKING:
    from metaal.jobs import Job


class JobOptions(Protocol):
    """What settles a project's job."""

    @property
    def task(self) -> str: ...

    @property
    def find(self) -> str | None: ...

    @property
    def suggestions(self) -> str | None: ...

    @property
    def cost(self) -> str | None: ...


def project_job(options: JobOptions, recall: float | None = None, stop: str | None = None) -> "Job":
    from metaal.jobs import make_job

    has_suggestions = options.suggestions is not None
    return make_job(options.task, suggestions=has_suggestions, find=options.find, recall=recall, stop=stop)


def first_settings(db: Connection, given: dict[str, Any], options: JobOptions) -> None:
    """The recall of a search is judged without an audit, whose random rows would be wasted reading."""
    defaults = Settings() if options.find is None else Settings(audit=0)
    change_settings(db, defaults, {"strategy": defaults.strategy} | given, options)


def change_settings(db: Connection, settings: Settings, changes: dict[str, Any], options: JobOptions) -> None:
    """Check and store `settings` with `changes` made to them."""
    known = [field.name for field in fields(Settings)]
    if strange := [name for name in changes if name not in known]:
        raise unknown("setting", strange[0], known)
    changes = changes | {name: changes[name] or None for name in STOPPING_RULES if name in changes}
    if "keywords" in changes:
        changes["keywords"] = [str(word) for word in one_or_more(changes["keywords"])]
    if "strategy" in changes:
        changes["strategy"] = _keep_strategy(
            db, changes["strategy"], project_job(options).with_cost(options.cost)
        )
    _refuse_what_the_job_lacks(changes, options)
    settings = replace(settings, **changes)
    if changes.keys() & {"recall", "stop"}:
        project_job(options, settings.recall, settings.stop)
    if "learner" in changes:
        project_job(options).make_learner(settings.learner)
    setup.save(db, settings)


def _refuse_what_the_job_lacks(changes: dict[str, Any], options: JobOptions) -> None:
    wanted = [name for name in ("target", "stable", "audit") if changes.get(name)]
    if wanted and options.find is not None:
        raise MetaalError(
            f"A project that finds a class takes no `{wanted[0]}`. Stop it by `recall` or `budget`."
        )
    if wanted and wanted[0] != "audit" and not project_job(options).target.has_classes:
        raise MetaalError(
            f"`{wanted[0]}` goes by exact labels, which {options.task} lacks. Stop it by `budget`."
        )


def _keep_strategy(db: Connection, strategy: Any, job: "Job") -> str:
    """Copy a learned policy into the project, so that neither an upgrade nor a moved file changes it."""
    chooser, named = job.make_strategy(strategy), isinstance(strategy, str | os.PathLike)
    name = Path(strategy).name if named else "policy"
    if hasattr(chooser, "to_json"):
        setup.save_policy(db, name, chooser.to_json())
    elif not named:
        raise MetaalError("A project stores no code, so give a name or a policy file, or use `metaal.Loop`.")
    return name
