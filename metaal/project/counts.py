"""What can be said of a project without its model, and so at once."""

from dataclasses import dataclass

from metaal.project.answers import class_counts
from metaal.project.base import ProjectBase
from metaal.project.store import state
from metaal.project.store.classes import Classes


@dataclass(frozen=True)
class About:
    id: str
    name: str
    task: str
    form: str
    rows: int
    prose: list[str]
    """The columns that hold running text."""
    text: str | None
    """The column that spans refer to."""
    title: str | None
    guidelines: str
    find: str | None
    keywords: list[str]
    has_meaning: bool
    """Whether the rows can be searched by meaning."""


@dataclass(frozen=True)
class ClassInfo:
    name: str
    description: str | None
    count: int


@dataclass(frozen=True)
class Counts:
    rows: int
    labeled: int
    pending: int
    skipped: int
    rejected: int
    disputed: int
    open: int
    spent: float
    budget: float | None
    classes: list[ClassInfo]


def about(project: ProjectBase) -> About:
    layout, settings = project.layout, project.settings
    prose = [name for name in layout.shown if layout.kinds[name] == "text"]
    return About(
        id=layout.identity,
        name=project.path.stem,
        task=layout.task,
        form=layout.form,
        rows=layout.n_rows,
        prose=prose,
        text=layout.text,
        title=next((name for name in layout.shown if name.casefold() == "title"), None),
        guidelines=settings.guidelines,
        find=layout.find,
        keywords=settings.keywords,
        has_meaning=bool(prose),
    )


def counts(project: ProjectBase) -> Counts:
    target = project.target
    with project.database.reading() as db:
        n_rows, states, descriptions = project.layout.n_rows, state.state_counts(db), Classes(db).descriptions
        by_class = class_counts(state.label_counts(db), descriptions, target)
        return Counts(
            rows=n_rows,
            **states,
            open=n_rows - sum(states.values()),
            spent=state.spending(db).spent,
            budget=project.settings.budget,
            classes=[ClassInfo(name, descriptions.get(name), n) for name, n in by_class.items()],
        )
