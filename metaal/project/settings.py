"""What a project remembers besides its rows and answers."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass, field
from math import inf
from numbers import Integral, Real
from typing import Literal

from metaal.errors import MetaalError

STOPPING_RULES = ("budget", "target", "stable", "recall")
MAX_GUIDELINES_LENGTH = 50_000


@dataclass(frozen=True)
class Layout:
    """How the data was understood, and what job is done on it."""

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
    task: str = "classification"
    text: str | None = None
    """The column that spans refer to."""
    signals: list[str] = field(default_factory=list)
    cost: str | None = None
    priced: bool = False
    """Whether rows differ in cost, by a column or by the task's own measure."""
    suggestions: str | None = None
    find: str | None = None
    """The class that is sought."""
    sparse: bool = False
    """Whether the features are a sparse matrix."""
    records: dict[str, int] = field(default_factory=dict)
    """How many records each file of a literature search had, duplicates included."""
    stale: list[str] = field(default_factory=list)
    """Columns that an earlier export wrote. They are not shown, and not exported again."""
    audit_seed: int = 0
    """Fixes the order in which audit rows are drawn, whatever becomes of the settings' seed."""
    identity: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def rows_key(self) -> tuple[str, int]:
        """The same for two layouts only if they are of the same rows."""
        return self.identity, self.n_rows

    @property
    def id_heading(self) -> str:
        return self.id or free_heading("id", self.dtypes)

    @property
    def label_heading(self) -> str:
        return free_heading("label", self.dtypes.keys() - {self.label})

    @property
    def shown(self) -> list[str]:
        """The columns that a labeler reads. The suggestions are left out, as they would sway the audit."""
        hidden = {self.id, self.label, self.suggestions, *self.stale}
        return [name for name in self.dtypes if name not in hidden]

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
        overlap: The share of the rows that a second person labels too.
        budget: Stop at this many labeled rows, or at this cost, besides those that came labeled.
        target: Stop once the accuracy is known to be at least this.
        stable: Stop once predictions agree this well (by Cohen's kappa) with those of an earlier model.
        recall: When a class is sought, stop once this share of its rows is known to be found.
        stop: The test that judges the recall. None is the default one.
        guidelines: Instructions that the page shows to the labelers.
        keywords: Words that the page highlights.
    """

    strategy: str = "learned"
    learner: str = "auto"
    seed: int = 0
    audit: float = 0.1
    overlap: float = 0.0
    budget: float | None = None
    target: float | None = None
    stable: float | None = None
    recall: float | None = None
    stop: str | None = None
    guidelines: str = ""
    keywords: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not isinstance(self.learner, str):
            raise MetaalError("A project stores no code, so give the learner by name, or use `metaal.Loop`.")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise MetaalError(f"The seed must be a whole number, 0 or more, not {self.seed!r}.")
        if not isinstance(self.budget or 0, Real) or not 0 <= (self.budget or 0) < inf:
            raise MetaalError(f"The budget must be a number, 0 or more, not {self.budget!r}.")
        for name in ("audit", "target", "stable"):
            share = getattr(self, name) or 0
            if not isinstance(share, Real) or not 0 <= share < 1:
                raise MetaalError(f"`{name}` is {share!r}. Give a share below 1, such as 0.9 for 90%.")
        if not isinstance(self.overlap, Real) or not 0 <= self.overlap <= 1:
            raise MetaalError(f"`overlap` is {self.overlap!r}. Give a share from 0 to 1, such as 0.1.")
        if self.target and not self.audit:
            raise MetaalError("A target accuracy is judged on the audit sample. Set `audit` above 0.")
        if not isinstance(self.guidelines, str) or len(self.guidelines) > MAX_GUIDELINES_LENGTH:
            raise MetaalError(f"The guidelines must be a text of up to {MAX_GUIDELINES_LENGTH:,} characters.")
