"""The classes in labels: spelling them as the project does, and renaming and deleting them."""

from collections.abc import Sequence
from dataclasses import replace
from sqlite3 import Connection
from typing import Any

from metaal.errors import MetaalError
from metaal.project import recording
from metaal.project.answers import Answer
from metaal.project.base import ProjectBase
from metaal.project.store import history, setup, state
from metaal.project.store.classes import Classes
from metaal.project.store.rows import rewrite_suggestions


def known_label(project: ProjectBase, db: Connection, row: int, label: Any) -> Any:
    """The label in its plain form. It must be one that this row can have, and use no unknown class."""
    target, classes = project.target, Classes(db)
    [label] = target.check([label], [row])
    label = target.parse(label, *project.texts([row]))
    return target.renamed(label, {name: classes.require(name) for name in target.classes_in(label)})


def add_class(project: ProjectBase, db: Connection, name: str, description: str | None = None) -> None:
    if not project.target.has_classes:
        raise MetaalError(f"The labels of a {project.layout.task} project have no classes.")
    classes = Classes(db)
    classes.add(name)
    if description is not None:
        classes.describe(name, description)


def rename_class(project: ProjectBase, db: Connection, old: str, new: str, merge: bool) -> None:
    target = project.target
    old, new = Classes(db).rename(old, new, merge)
    if old == project.layout.find:
        setup.save(db, replace(project.layout, find=new))
    for rewrite in (history.rewrite_labels, rewrite_suggestions):
        rewrite(db, lambda label: target.renamed(label, {old: new}))


def delete_class(project: ProjectBase, db: Connection, name: str) -> int:
    """Take a class out of the labels, as one step. A row whose whole label it was is opened again."""
    target, classes = project.target, Classes(db)
    name = classes.require(name)
    if name == project.layout.find:
        raise MetaalError(
            f"The project is there to find {name!r}. That class can be renamed, but not deleted."
        )
    changed = []
    for row, label in state.snapshot(db).labels.items():
        if name in target.classes_in(label):
            rest = target.without(label, name)
            changed.append(Answer(row, "open" if rest is None else "labeled", rest, settles=True))
    recording.record(db, changed, project.author)
    rewrite_suggestions(db, lambda label: target.without(label, name))
    classes.delete(name)
    return len(changed)


def restore_classes(project: ProjectBase, db: Connection, rows: Sequence[int]) -> None:
    """After an undo, a label may stand again whose class was deleted."""
    classes, target = Classes(db), project.target
    for standing in history.standings(db, rows).values():
        if standing.state == "labeled":
            for name in target.classes_in(standing.label):
                classes.add(name)
