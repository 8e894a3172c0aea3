"""The history of answers, and the rows that are out for labeling. Each function is part of a transaction."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple

from metaal.project.classes import Classes

State = Literal["labeled", "skipped", "rejected", "open"]
DATA = "data"
"""The source of the labels that came with the data."""


class Author(NamedTuple):
    who: str
    source: str
    """A file, one visit to the page, "python" or "command line". It holds the rows that it asks for."""


class Answer(NamedTuple):
    row: int
    state: State
    label: str = ""
    place: str = ""
    """Where it was written, for error messages."""
    who: str | None = None


class Choice(NamedTuple):
    row: int
    strategy: str
    reason: str
    audit: bool


@dataclass
class Snapshot:
    """Where each row stands. A row that is not named here is open."""

    labels: dict[int, str]
    """In the order in which they were given."""
    skipped: list[int]
    rejected: list[int]
    pending: list[int]
    audit: set[int]
    n_from_data: int

    @property
    def taken(self) -> list[int]:
        return [*self.labels, *self.skipped, *self.rejected, *self.pending]

    @property
    def spent(self) -> int:
        """The labels that count against a budget."""
        return len(self.labels) - self.n_from_data


def snapshot(db: Connection) -> Snapshot:
    answers = db.execute("SELECT row, state, label, source FROM answers ORDER BY event").fetchall()
    return Snapshot(
        labels={row: label for row, state, label, _ in answers if state == "labeled"},
        skipped=[row for row, state, _, _ in answers if state == "skipped"],
        rejected=[row for row, state, _, _ in answers if state == "rejected"],
        pending=[row for (row,) in db.execute("SELECT row FROM pending")],
        audit={row for (row,) in db.execute("SELECT row FROM asked WHERE audit")},
        n_from_data=sum(source == DATA for *_, source in answers),
    )


def class_counts(db: Connection) -> dict[str, int]:
    counts = Counter(dict(db.execute("SELECT label, count(*) FROM answers GROUP BY label")))
    return {name: counts[name] for name in Classes(db).names}


def record(db: Connection, answers: Iterable[Answer], author: Author) -> None:
    """Add resolved answers to the history, as one step."""
    numbers = Classes(db).numbers
    [(step,)] = db.execute("SELECT coalesce(max(step), 0) + 1 FROM history")
    db.executemany(
        "INSERT INTO history (step, row, state, class, who, source, strategy) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, (SELECT strategy FROM asked WHERE row = ?2))",
        (
            (step, it.row, it.state, numbers.get(it.label), it.who or author.who, author.source)
            for it in answers
        ),
    )


def put_back(db: Connection, rows: Sequence[int], author: Author) -> None:
    record(db, [Answer(row, "open") for row in rows], author)
    _forget_asking(db, rows)


def undo(db: Connection, *, who: str | None = None, source: str | None = None) -> list[int]:
    """Take back the latest step of a person or of a source, and return its rows."""
    undone = db.execute(
        "UPDATE history SET undone = 1 WHERE step = (SELECT step FROM history "
        "WHERE NOT undone AND (who = ? OR source = ?) AND source != ? ORDER BY event DESC LIMIT 1) "
        "RETURNING row",
        [who, source, DATA],
    )
    return [row for (row,) in undone]


def claim(db: Connection, choices: Iterable[Choice], holder: str, seconds: float | None) -> list[int]:
    """Hand out those of the rows that nobody has taken since they were chosen."""
    expires = None if seconds is None else time.time() + seconds
    insert = (
        "INSERT OR IGNORE INTO asked (row, strategy, reason, audit, holder, expires) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?6 WHERE NOT EXISTS (SELECT 1 FROM answers WHERE row = ?1)"
    )
    return [choice.row for choice in choices if db.execute(insert, [*choice, holder, expires]).rowcount]


def was_asked(db: Connection, row: int) -> bool:
    return db.execute("SELECT 1 FROM asked WHERE row = ?", [row]).fetchone() is not None


def release(db: Connection, condition: str = "1", *values: Any) -> int:
    """Reopen the pending rows that meet an SQL condition, and count them."""
    rows = [row for (row,) in db.execute(f"SELECT row FROM pending WHERE {condition}", values)]
    _forget_asking(db, rows)
    return len(rows)


def promote(db: Connection, promoted: dict[int, int]) -> None:
    """Move audit rows into training, each for as long as the row that was chosen with it stays closed."""
    db.executemany("UPDATE asked SET audit = 0 WHERE row = ?", [[row] for row in promoted])
    db.execute(
        "INSERT INTO settings VALUES ('promoted', ?1) "
        "ON CONFLICT (name) DO UPDATE SET value = json_patch(value, ?1)",
        [json.dumps(promoted)],
    )


def _forget_asking(db: Connection, rows: Sequence[int]) -> None:
    reopened = [json.dumps(rows)]
    db.execute("DELETE FROM asked WHERE row IN (SELECT value FROM json_each(?))", reopened)
    db.execute(
        "UPDATE asked SET audit = 1 WHERE strategy = 'audit' AND row IN ("
        "SELECT CAST(it.key AS INTEGER) FROM settings, json_each(settings.value) AS it "
        "WHERE name = 'promoted' AND it.value IN (SELECT value FROM json_each(?)))",
        reopened,
    )
