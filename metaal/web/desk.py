"""What the page shows and does, apart from HTTP."""

import json
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from sqlite3 import Connection
from typing import Any

from metaal.errors import MetaalError
from metaal.loop import Loop
from metaal.project import Project, ledger
from metaal.project.choosing import hand_out
from metaal.project.classes import Classes
from metaal.project.ledger import Answer, Author, State
from metaal.project.mistakes import likely_mistakes
from metaal.project.model import ProjectModel
from metaal.project.stopping import reason_to_stop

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
        self._rehearsed = False

    def batch(self, author: Author, showing: Sequence[int]) -> dict[str, Any]:
        """The rows that this tab holds but doesn't show, as after a reload; if there are none, new ones.

        The status comes along, so that one fit of the model serves both.
        """
        self.visitors.add(author.source)
        with self.database.writing() as db:
            held = [row for row in _renew(db, author) if row not in showing]
        with self.project.model() as model:
            rows = held[:BATCH_SIZE] or hand_out(model, BATCH_SIZE, author.source, SECONDS_HELD)
            status = self._status(model)
            if not model.can_predict and not self._rehearsed:
                self._rehearsed = True
                threading.Thread(target=_rehearse, args=[model], daemon=True).start()
        return {"cards": self.cards(rows), "status": status}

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

    def _status(self, model: ProjectModel) -> dict[str, Any]:
        accuracy, now = model.accuracy(), model.now
        with self.database.reading() as db:
            points = db.execute(
                "SELECT * FROM progress WHERE labels < ? ORDER BY 1", [len(now.labels)]
            ).fetchall()
        if accuracy:
            points.append((len(now.labels), accuracy.estimate, accuracy.low, accuracy.high))
        return {
            "accuracy": accuracy,
            "progress": points,
            "target": model.settings.target,
            "stop": reason_to_stop(model, accuracy),
            "open": model.n_open,
            "pending": len(now.pending),
            "skipped": len(now.skipped),
        }


def _rehearse(model: ProjectModel) -> None:
    """The first fit waits for imports and compilation. Get those done while the first batch is being read."""
    with suppress(MetaalError):
        loop = Loop(model.features[:200], model.settings.learner, model.loop.strategy)
        loop.tell(range(20), [0, 1] * 10)
        loop.ask(2)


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
