"""What a project remembers besides its rows and answers."""

import json
import os
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields, replace
from numbers import Integral, Real
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, TypeVar

from metaal.errors import MetaalError, unknown

STOPPING_RULES = ("budget", "target", "stable")


@dataclass(frozen=True)
class Layout:
    """How the data was understood. It never changes."""

    n_rows: int
    width: int
    """The number of features."""
    dtypes: dict[str, str]
    """Each column, in order, with the pandas type that it came in."""
    kinds: dict[str, str]
    summary: str
    pictures: list[str]
    id: str | None
    """None if rows go by their number."""
    label: str | None
    group: str | None
    ignore: list[str]
    embed: str | None
    classes_declared: bool

    @property
    def id_heading(self) -> str:
        return self.id or free_heading("id", self.dtypes)

    @property
    def label_heading(self) -> str:
        return free_heading("label", self.dtypes.keys() - {self.label})

    @property
    def shown(self) -> list[str]:
        """The columns that a labeler reads."""
        return [name for name in self.dtypes if name not in (self.id, self.label)]

    @property
    def form(self) -> Literal["picture", "text", "record"]:
        """How a row is best shown."""
        if self.pictures:
            return "picture"
        return "text" if [self.kinds[name] for name in self.shown] == ["text"] else "record"


def free_heading(name: str, columns: Collection[str]) -> str:
    """What to call a column that metaal adds, so that it hides none of the user's."""
    return free_heading(f"metaal_{name}", columns) if name in map(str.casefold, columns) else name


@dataclass(frozen=True)
class Settings:
    """How rows are chosen, and when to stop. Any of it may change at any time.

    Attributes:
        strategy: A name, or the path of a policy file. The project keeps a copy of a policy.
        learner: The name of the model that is fitted to the answers.
        seed: With the same data, seed and answers, the same rows.
        audit: The share of each batch that is drawn at random to measure accuracy.
        budget: Stop at this many labels, not counting those that came with the data.
        target: Stop once the accuracy is known to be at least this.
        stable: Stop once predictions agree this well (by Cohen's kappa) with those of an earlier model.
    """

    strategy: str = "learned"
    learner: str = "auto"
    seed: int = 0
    audit: float = 0.1
    budget: int | None = None
    target: float | None = None
    stable: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.learner, str):
            raise MetaalError("A project stores no code, so give the learner by name, or use `metaal.Loop`.")
        for name, count in {"seed": self.seed, "budget": self.budget or 0}.items():
            if not isinstance(count, Integral) or count < 0:
                raise MetaalError(f"The {name} must be a whole number, 0 or more, not {count!r}.")
        for name, share in {
            "audit": self.audit,
            "target": self.target or 0,
            "stable": self.stable or 0,
        }.items():
            if not isinstance(share, Real) or not 0 <= share < 1:
                raise MetaalError(f"`{name}` is {share!r}. Give a share below 1, such as 0.9 for 90%.")
        if self.target and not self.audit:
            raise MetaalError("A target accuracy is judged on the audit sample. Set `audit` above 0.")


Stored = TypeVar("Stored", Layout, Settings)


def load(db: Connection, kind: type[Stored]) -> Stored:
    [(value,)] = db.execute("SELECT value FROM settings WHERE name = ?", [kind.__name__.lower()])
    return kind(**json.loads(value))


def save(db: Connection, stored: Layout | Settings) -> None:
    value = json.dumps(asdict(stored), default=lambda number: number.item())
    db.execute("REPLACE INTO settings VALUES (?, ?)", [type(stored).__name__.lower(), value])


def change_settings(db: Connection, settings: Settings, changes: dict[str, Any]) -> None:
    """Check and store `settings` with `changes` made to them."""
    known = [field.name for field in fields(Settings)]
    if strange := [name for name in changes if name not in known]:
        raise unknown("setting", strange[0], known)
    if "strategy" in changes:
        changes = changes | {"strategy": _keep_strategy(db, changes["strategy"])}
    changes = changes | {name: changes[name] or None for name in STOPPING_RULES if name in changes}
    settings = replace(settings, **changes)
    if "learner" in changes:
        from metaal.jobs import make_job

        make_job().make_learner(settings.learner)
    save(db, settings)


def _keep_strategy(db: Connection, strategy: Any) -> str:
    """Copy a learned policy into the project, so that neither an upgrade nor a moved file changes it."""
    from metaal.jobs import make_job

    chooser, named = make_job().make_strategy(strategy), isinstance(strategy, str | os.PathLike)
    name = Path(strategy).name if named else "policy"
    if hasattr(chooser, "to_json"):
        db.execute("REPLACE INTO policies VALUES (?, ?)", [name, chooser.to_json()])
    elif not named:
        raise MetaalError("A project stores no code, so give a name or a policy file, or use `metaal.Loop`.")
    return name
