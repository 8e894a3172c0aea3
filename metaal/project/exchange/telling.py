"""From entries to answers: which row and which class each means, and whether it brings news."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any, Literal

from metaal.errors import MetaalError
from metaal.labels import read_cell
from metaal.names import counted
from metaal.project import recording
from metaal.project.answers import REJECT, SKIP, Answer, Author, State
from metaal.project.base import ProjectBase
from metaal.project.exchange.entries import Entry
from metaal.project.exchange.ids import find_row
from metaal.project.store import questions
from metaal.project.store.classes import Classes
from metaal.spelling import class_key, commonest_first, id_key

NewClasses = Literal["none", "unless_typos", "all"]
_STATES: dict[str, State] = {SKIP: "skipped", REJECT: "rejected"}


@dataclass
class Receipt:
    """What became of some answers."""

    new: int = 0
    corrected: int = 0
    unchanged: int = 0
    agreed: int = 0
    """The same as another person's."""
    disputed: int = 0
    """Different from another person's. Such a row has no label until it is settled."""
    settled: int = 0
    outdated: int = 0
    """Told before from the same file and changed since, so not told again."""
    unasked: int = 0
    """How many of the new answers are for rows that were never asked for."""
    empty: int = 0
    """How many lines had an id and no label."""
    new_classes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """How the file was read, where that was in doubt."""

    def __str__(self) -> str:
        lines = [f"Answers: {self.new:,} new, {self.corrected:,} corrected, {self.unchanged:,} unchanged."]
        if self.agreed or self.settled:
            lines.append(
                f"{self.agreed:,} agree with another person's, and {self.settled:,} end a disagreement."
            )
        if self.disputed:
            lines.append(
                f"{self.disputed:,} differ from another person's, so those rows have no label for now. "
                "Settle them on the page, or tell the right labels with --settle (in Python, settle=True)."
            )
        if self.empty:
            lines.append(
                f"No label was given for {counted(self.empty, 'row')}. "
                "Fill them in, save the file and tell it again, or run `metaal release`."
            )
        if self.outdated:
            lines.append(
                f"Left out {self.outdated:,} that this file gave before and that were changed since. "
                "To restore them, use the page, or a table with another name."
            )
        if self.unasked:
            lines.append(
                f"{self.unasked:,} of the new ones are for rows that were not asked for. "
                "If that is a surprise, check the ids; `metaal undo` takes the file back."
            )
        if self.new_classes:
            lines.append(f"New classes: {', '.join(self.new_classes)}")
        return "\n".join([*self.notes, *lines])


def tell(
    project: ProjectBase,
    entries: Sequence[Entry],
    author: Author,
    new_classes: NewClasses,
    *,
    from_file: bool,
    settle: bool,
) -> Receipt:
    """Record the entries that bring news."""
    with project.database.writing() as db:
        known = Classes(db).names
        given = _to_answers(project, db, entries, retyped=from_file)
        answers = [it._replace(settles=settle) for it in _resolve(project, db, given, new_classes)]
        asked = questions.about(db, [it.row for it in answers])
        outcomes = recording.record_told(db, answers, author, from_file=from_file)
        added = Classes(db).names[len(known) :]
    unasked = sum(
        outcome == "new" and it.row not in asked for it, outcome in zip(answers, outcomes, strict=True)
    )
    counts: dict[str, Any] = {str(outcome): count for outcome, count in Counter(outcomes).items()}
    return Receipt(**counts, unasked=unasked, empty=len(entries) - len(given), new_classes=added)


def untold(project: ProjectBase, entries: Sequence[Entry], author: Author) -> list[Answer]:
    """The answers of a file that the project doesn't have."""
    with project.database.reading() as db:
        classes, given = Classes(db), _to_answers(project, db, entries, retyped=True)
        names = {name: classes.find(name) or name for name in _classes_used(project, given)}
        answers = _respelled(project, given, names)
        outcomes = recording.outcomes_of(db, answers, author, from_file=True)
    return [
        it
        for it, outcome in zip(answers, outcomes, strict=True)
        if outcome not in ("unchanged", "outdated", "agreed")
    ]


def were_asked(project: ProjectBase, entries: Sequence[Entry]) -> bool:
    """Whether the project has handed out every one of these rows."""
    with project.database.reading() as db:
        rows = {find_row(db, entry.id, entry.place) for entry in entries}
        return len(questions.about(db, list(rows))) == len(rows)


def _to_answers(
    project: ProjectBase, db: Connection, entries: Sequence[Entry], *, retyped: bool
) -> list[Answer]:
    """`retyped` says that a spreadsheet may have reformatted the ids."""
    # One id that has kept its zeros shows that all of them have.
    retyped = retyped and not any(re.match(r"0\d", entry.id) for entry in entries)
    filled = [entry for entry in entries if entry.label.strip()]
    rows = [find_row(db, entry.id, entry.place, retyped) for entry in filled]
    target, texts = project.target, project.texts(rows)
    answers = []
    for entry, row, text in zip(filled, rows, texts, strict=True):
        state = _STATES.get(class_key(entry.label), "labeled")
        try:
            label = read_cell(entry.label, target, text) if state == "labeled" else None
        except MetaalError as error:
            raise MetaalError(f"{entry.place}: {error}") from None
        if label is not None or state != "labeled":
            answers.append(Answer(row, state, label, entry.place, entry.who))
    return answers


def _resolve(
    project: ProjectBase, db: Connection, answers: Sequence[Answer], new_classes: NewClasses
) -> list[Answer]:
    """One answer for each row and person, with the project's spelling of each class. Adds new classes."""
    classes, names, used = Classes(db), {}, _classes_used(project, answers)
    for name in commonest_first(name for name, places in used.items() for _ in places):
        try:
            names[name] = classes.find(name) or _admit(classes, name, new_classes, used)
        except MetaalError as error:
            raise MetaalError(f"{used[name][0]}: {error}") from None
    distinct: dict[tuple[int, str | None], Answer] = {}
    for answer in _respelled(project, answers, names):
        first = distinct.setdefault((answer.row, answer.who), answer)
        if first.content != answer.content:
            raise MetaalError(
                f"{answer.place}: This row is {answer.label or answer.state!r} here, but "
                f"{first.label or first.state!r} at {first.place}. Keep one of the two."
            )
    return list(distinct.values())


def _classes_used(project: ProjectBase, answers: Sequence[Answer]) -> dict[str, list[str]]:
    """Each with the places where it stands."""
    target, used = project.target, dict[str, list[str]]()
    for answer in answers:
        for name in target.classes_in(answer.label) if answer.state == "labeled" else ():
            used.setdefault(name, []).append(answer.place)
    return used


def _respelled(project: ProjectBase, answers: Sequence[Answer], names: dict[str, str]) -> list[Answer]:
    target = project.target
    return [
        it._replace(label=target.renamed(it.label, names)) if it.state == "labeled" else it for it in answers
    ]


def _admit(classes: Classes, label: str, new_classes: NewClasses, used: Collection[str]) -> str:
    """The class for a label that spells none. `used` has all the labels that came with it."""
    # A spreadsheet turns 01 into 1, and 3.10 into 3.1, but it does so in every row.
    shortened = [
        name for name in classes.names if id_key(name) == label.replace(",", ".") and name not in used
    ]
    if len(shortened) == 1 and new_classes == "none":
        return shortened[0]
    alike = None if new_classes == "all" else next(iter(shortened), classes.lookalike(label))
    if alike or new_classes == "none":
        hint = f"Did you mean {alike!r}?" if alike else f"The classes are: {', '.join(classes.names[:30])}."
        raise MetaalError(
            f"{label!r} is not a class. {hint} Correct it or, if it is a new class, "
            "pass --new-classes (in Python, new_classes=True)."
        )
    classes.add(label)
    return classes.require(label)
