"""What the page shows and does, apart from HTTP."""

import json
import time
from collections.abc import Sequence
from sqlite3 import Connection
from typing import Any

from metaal.errors import MetaalError
from metaal.project import Project, ledger
from metaal.project.choosing import hand_out
from metaal.project.classes import Classes
from metaal.project.ledger import Answer, Author, State
from metaal.project.mistakes import likely_mistakes
from metaal.project.status import status_of

BATCH_SIZE = 10
HISTORY_PAGE = 20
MOST_FIELDS = 300
SECONDS_HELD = 3600
"""After this, the rows of a tab that was closed or forgotten go to others."""

Card = dict[str, Any]


class Desk:
    def __init__(self, project: Project) -> None:
        self.project, self.database = project, project.database
        self.visitors: set[str] = set()

    def batch(self, author: Author, showing: Sequence[int]) -> list[Card]:
        """The rows that this tab holds but doesn't show, as after a reload; if there are none, new ones."""
        self.visitors.add(author.source)
        with self.database.writing() as db:
            held = _renew(db, author)
        if not (rows := [row for row in held if row not in showing][:BATCH_SIZE]):
            with self.project.model() as model:
                rows = hand_out(model, BATCH_SIZE, author.source, SECONDS_HELD)
        return self.cards(rows)

    def answer(self, author: Author, row: int, state: State, label: str) -> dict[str, Any]:
        if not 0 <= row < self.project.layout.n_rows:
            raise MetaalError(f"There is no row {row}. Reload the page.")
        with self.database.writing() as db:
            name = Classes(db).require(label) if state == "labeled" else ""
            ledger.record(db, [Answer(row, state, name)], author)
            _renew(db, author)
            return {"answer": _answer(db, row), "counts": _counts(db)}

    def undo(self, author: Author) -> list[Card]:
        with self.database.writing() as db:
            rows = ledger.undo(db, source=author.source)
        return self.cards(rows[:BATCH_SIZE])

    def counts(self) -> dict[str, Any]:
        with self.database.reading() as db:
            return _counts(db)

    def status(self) -> dict[str, Any]:
        with self.project.model() as model:
            status = status_of(model)
        with self.database.reading() as db:
            points = db.execute(
                "SELECT * FROM progress WHERE labels < ? ORDER BY 1", [status.labeled]
            ).fetchall()
        if now := status.accuracy:
            points.append((status.labeled, now.estimate, now.low, now.high))
        return status.to_dict() | {"progress": points}

    def history(self, before: int | None, only: str | None) -> list[Card]:
        """The latest answers, of all classes or `only` one."""
        query = "SELECT row FROM answers WHERE event < ?1 AND (?2 IS NULL OR label = ?2) "
        query += "ORDER BY event DESC LIMIT ?3"
        with self.database.reading() as db:
            rows = [row for (row,) in db.execute(query, [before or 2**62, only, HISTORY_PAGE])]
        return self.cards(rows)

    def mistakes(self) -> list[Card]:
        with self.project.model() as model:
            found = likely_mistakes(model)[:HISTORY_PAGE]
        cards = self.cards([it.row for it in found])
        return [card | {"suggested": it.suggested} for card, it in zip(cards, found, strict=True)]

    def cards(self, rows: Sequence[int]) -> list[Card]:
        records = self.project.table.records(rows, self.project.layout.shown[:MOST_FIELDS])
        with self.database.reading() as db:
            return [
                {
                    "row": it.row,
                    "id": it.id,
                    "fields": list(it.texts.items()),
                    "pictures": list(it.pictures.values()),
                    "answer": _answer(db, it.row),
                }
                for it in records
            ]

    def close(self) -> None:
        """Give back the rows that were shown and not answered."""
        if self.visitors:
            with self.database.writing() as db:
                ledger.release(db, "holder IN (SELECT value FROM json_each(?))", json.dumps([*self.visitors]))


def _renew(db: Connection, author: Author) -> list[int]:
    """Let a tab keep its pending rows for longer, and return them in the order in which they were chosen."""
    query = "UPDATE asked SET expires = ? WHERE place IN (SELECT place FROM pending WHERE holder = ?)"
    held = db.execute(f"{query} RETURNING place, row", [time.time() + SECONDS_HELD, author.source])
    return [row for _, row in sorted(held)]


def _answer(db: Connection, row: int) -> dict[str, Any] | None:
    """Why a row was chosen comes only with its answer: to know an audit row beforehand could sway it."""
    columns = "event, state, label, who, time, reason"
    query = f"SELECT {columns} FROM answers LEFT JOIN asked USING (row) WHERE answers.row = ?"
    found = db.execute(query, [row]).fetchone()
    return found and dict(zip(columns.split(", "), found, strict=True))


def _counts(db: Connection) -> dict[str, Any]:
    # Pairs, because JavaScript would reorder an object whose keys are numbers.
    return {"classes": list(ledger.class_counts(db).items())}
