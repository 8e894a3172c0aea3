"""The rows that were handed out: why, and who holds them."""

import json
import time
from collections.abc import Iterable, Sequence
from sqlite3 import Connection
from typing import NamedTuple

_AMONG = "IN (SELECT value FROM json_each(?))"
# Multiples of the golden ratio, less their whole part, fall evenly between 0 and 1 and in no visible pattern.
_IN_OVERLAP = "(questions.place * 618034 % 1000000) < :overlap * 1000000"


class Question(NamedTuple):
    row: int
    strategy: str
    reason: str
    audit: bool = False
    hints: list[str] | None = None
    """The likeliest classes. None if the page may show no hint, not even the row's suggestion."""


def add(db: Connection, questions: Sequence[Question], promoted: dict[int, int]) -> None:
    """Record a batch. `promoted` pairs each audit row that the strategy chose with a row of the batch."""
    [(batch,)] = db.execute("SELECT coalesce(max(batch), 0) + 1 FROM questions")
    [(event,)] = db.execute("SELECT coalesce(max(event), 0) FROM history")
    rows = [it.row for it in questions]
    db.execute(f"UPDATE questions SET promoted_with = NULL WHERE promoted_with {_AMONG}", [json.dumps(rows)])
    db.executemany(
        "REPLACE INTO questions (batch, after_event, row, strategy, reason, audit, hints) "
        "VALUES (?, ?, ?, ?, ?, ?, nullif(?, 'null'))",
        ((batch, event, it.row, it.strategy, it.reason, it.audit, json.dumps(it.hints)) for it in questions),
    )
    db.executemany("UPDATE questions SET promoted_with = ?2 WHERE row = ?1", promoted.items())


def about(db: Connection, rows: Sequence[int]) -> dict[int, Question]:
    """The questions of those rows that were ever asked for."""
    query = f"SELECT row, strategy, reason, audit, hints FROM questions WHERE row {_AMONG}"
    return {
        row: Question(row, strategy, reason, bool(audit), hints and json.loads(hints))
        for row, strategy, reason, audit, hints in db.execute(query, [json.dumps(list(rows))])
    }


def is_out(db: Connection, row: int) -> bool:
    """Whether a row was asked for and not given back."""
    query = (
        "SELECT 1 FROM questions WHERE row = ?1 "
        "AND (?1 IN (SELECT row FROM holds) OR ?1 IN (SELECT row FROM answers))"
    )
    return db.execute(query, [row]).fetchone() is not None


def hold(db: Connection, rows: Iterable[int], holder: str, seconds: float | None) -> None:
    expires = None if seconds is None else time.time() + seconds
    db.executemany(
        "REPLACE INTO holds (row, holder, expires) VALUES (?, ?, ?)", ((row, holder, expires) for row in rows)
    )


def holders(db: Connection) -> dict[int, str]:
    """The rows that are held, in the order in which they were handed out."""
    return dict(db.execute("SELECT row, holder FROM live_holds ORDER BY place"))


def renew(db: Connection, holder: str, seconds: float) -> list[int]:
    """Let a holder keep its rows for so many seconds from now, and return them."""
    rows = [row for row, its in holders(db).items() if its == holder]
    db.execute(f"UPDATE holds SET expires = ? WHERE row {_AMONG}", [time.time() + seconds, json.dumps(rows)])
    return rows


def release(db: Connection, rows: Sequence[int] | None = None) -> int:
    """End the holds on some rows or on all, and count them."""
    db.execute("DELETE FROM holds WHERE row NOT IN (SELECT row FROM live_holds)")
    if rows is None:
        return db.execute("DELETE FROM holds").rowcount
    return db.execute(f"DELETE FROM holds WHERE row {_AMONG}", [json.dumps(list(rows))]).rowcount


def awaiting_second_opinion(db: Connection, who: str, overlap: float) -> list[int]:
    """The rows of the overlap that one person has labeled, and `who` has not seen. The oldest come first."""
    query = (
        "SELECT row FROM questions JOIN answers USING (row) "
        f"WHERE {_IN_OVERLAP} AND state = 'labeled' AND people = 1 AND NOT EXISTS ("
        "SELECT 1 FROM history WHERE history.row = answers.row AND who = :who AND NOT undone) ORDER BY place"
    )
    return [row for (row,) in db.execute(query, {"who": who, "overlap": overlap})] if overlap else []
