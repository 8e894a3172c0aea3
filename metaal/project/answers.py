"""From entries to answers: which row and which class each means, and whether it brings news."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Literal

from metaal.errors import MetaalError
from metaal.names import counted
from metaal.project import ledger
from metaal.project.classes import REJECT, SKIP, Classes, commonest_first
from metaal.project.entries import Entry
from metaal.project.ids import find_row
from metaal.project.ledger import Answer, Author, State
from metaal.project.spelling import gist

NewClasses = Literal["none", "unless_typos", "all"]
_STATES: dict[str, State] = {SKIP: "skipped", REJECT: "rejected"}


@dataclass
class Receipt:
    """What became of some answers."""

    new: int = 0
    corrected: int = 0
    unchanged: int = 0
    outdated: int = 0
    """Told before from the same file and changed since, so not told again."""
    unasked: int = 0
    """How many of the new answers are for rows that were never asked for."""
    empty: int = 0
    """How many lines had an id and no label."""
    new_classes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"Answers: {self.new:,} new, {self.corrected:,} corrected, {self.unchanged:,} unchanged."]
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
        return "\n".join(lines)


def tell(
    db: Connection, entries: Sequence[Entry], author: Author, new_classes: NewClasses, *, from_file: bool
) -> Receipt:
    """Record the entries that bring news."""
    known = Classes(db).names
    resolved = _resolve(db, _to_answers(db, entries, retyped=from_file), new_classes)
    outcomes = [_outcome(db, answer, author.source if from_file else None) for answer in resolved]
    told = list(zip(resolved, outcomes, strict=True))
    ledger.record(db, (answer for answer, outcome in told if outcome in ("new", "corrected")), author)
    unasked = sum(outcome == "new" and not ledger.was_asked(db, answer.row) for answer, outcome in told)
    empty, added = sum(not entry.label.strip() for entry in entries), Classes(db).names[len(known) :]
    return Receipt(**Counter(outcomes), unasked=unasked, empty=empty, new_classes=added)


def untold(db: Connection, entries: Sequence[Entry], author: Author) -> list[Answer]:
    """The answers of a file that the project doesn't have."""
    classes = Classes(db)
    given = _to_answers(db, entries, retyped=True)
    spelled = [answer._replace(label=classes.find(answer.label) or answer.label) for answer in given]
    return [answer for answer in spelled if _outcome(db, answer, author.source) in ("new", "corrected")]


def _to_answers(db: Connection, entries: Sequence[Entry], *, retyped: bool) -> list[Answer]:
    """`retyped` says that a spreadsheet may have reformatted the ids."""
    from metaal.tables import unguard

    # One id that has kept its zeros shows that all of them have.
    retyped = retyped and not any(re.match(r"0\d", entry.id) for entry in entries)
    answers = []
    for entry in entries:
        if label := unguard(entry.label.strip()):
            row, state = find_row(db, entry.id, entry.place, retyped), _STATES.get(gist(label), "labeled")
            answers.append(Answer(row, state, label if state == "labeled" else "", entry.place, entry.who))
    return answers


def _resolve(db: Connection, answers: Sequence[Answer], new_classes: NewClasses) -> list[Answer]:
    """One answer for each row, with its label spelled as its class is. Adds the classes that are new."""
    classes, names = Classes(db), {"": ""}
    for label in commonest_first(answer.label for answer in answers if answer.label):
        try:
            names[label] = classes.find(label) or _admit(classes, label, new_classes)
        except MetaalError as error:
            place = next(answer.place for answer in answers if answer.label == label)
            raise MetaalError(f"{place}: {error}" if place else error) from None
    by_row: dict[int, Answer] = {}
    for answer in (answer._replace(label=names[answer.label]) for answer in answers):
        first = by_row.setdefault(answer.row, answer)
        if (first.state, first.label) != (answer.state, answer.label):
            raise MetaalError(
                f"{answer.place}: This row is {answer.label or answer.state!r} here, but "
                f"{first.label or first.state!r} at {first.place}. Keep one of the two."
            )
    return list(by_row.values())


def _admit(classes: Classes, label: str, new_classes: NewClasses) -> str:
    alike = None if new_classes == "all" else classes.lookalike(label)
    if alike or new_classes == "none":
        hint = f"Did you mean {alike!r}?" if alike else f"The classes are: {', '.join(classes.names[:30])}."
        raise MetaalError(
            f"{label!r} is not a class. {hint} Correct it or, if it is a new class, "
            "pass --new-classes (in Python, new_classes=True)."
        )
    classes.add(label)
    return classes.require(label)


def _outcome(db: Connection, answer: Answer, file: str | None) -> str:
    """The field of `Receipt` under which an answer counts."""
    said = answer.state, answer.label or None
    standing = db.execute("SELECT state, label FROM answers WHERE row = ?", [answer.row]).fetchone()
    # One labeler's skip says nothing against another's label.
    if standing == said or (file and standing and answer.state == "skipped"):
        return "unchanged"
    if file and _last_said(db, answer.row, file) == said:
        return "outdated"
    return "corrected" if standing else "new"


def _last_said(db: Connection, row: int, source: str) -> tuple[str, str | None] | None:
    """What a source last said of a row, unless the row has been asked for anew since."""
    query = (
        "SELECT state, label FROM events WHERE row = ?1 AND NOT undone AND (source = ?2 OR "
        "state = 'open' AND EXISTS (SELECT 1 FROM asked WHERE row = ?1)) ORDER BY event DESC"
    )
    return db.execute(query, [row, source]).fetchone()
