"""Every answer that was given, and those that stand."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from sqlite3 import Connection
from typing import Any

from metaal.project.answers import DATA, PAGE, Answer, Author, Event, Standing, State

COLUMNS = ["id", "state", "label", "who", "time", "source", "strategy", "undone"]
ROWS_AT_ONCE = 50_000
_AMONG = "IN (SELECT value FROM json_each(?))"


def to_json(label: Any) -> str | None:
    return None if label is None else json.dumps(label, ensure_ascii=False, separators=(",", ":"))


def from_json(texts: Iterable[str | None]) -> list[Any]:
    """Many labels in one call of the parser."""
    return list(json.loads("[" + ",".join(text or "null" for text in texts) + "]"))


def append(db: Connection, answers: Sequence[Answer], author: Author) -> int:
    """Add answers as one step, and return its number."""
    [(step,)] = db.execute("SELECT coalesce(max(step), 0) + 1 FROM history")
    db.executemany(
        "INSERT INTO history (step, row, state, label, who, source, settles, strategy) "
        "VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, (SELECT strategy FROM questions WHERE row = ?2))",
        (
            (step, it.row, it.state, to_json(it.label), it.who or author.who, author.source, it.settles)
            for it in answers
        ),
    )
    update_answers(db, [it.row for it in answers])
    return int(step)


def standings(db: Connection, rows: Sequence[int]) -> dict[int, Standing]:
    found = db.execute(
        "SELECT row, label, event, state, who, source, settles, time FROM history "
        f"WHERE row {_AMONG} AND NOT undone ORDER BY event",
        [json.dumps(list(rows))],
    ).fetchall()
    events = defaultdict(list)
    for (row, _, number, state, *rest), label in zip(found, from_json(it[1] for it in found), strict=True):
        events[row].append(Event(number, state, label, *rest))
    return {row: Standing(events[row]) for row in rows}


def update_answers(db: Connection, rows: Sequence[int]) -> None:
    """Bring what stands for these rows in line with the history."""
    for start in range(0, len(rows), ROWS_AT_ONCE):
        some = rows[start : start + ROWS_AT_ONCE]
        db.execute(f"DELETE FROM answers WHERE row {_AMONG}", [json.dumps(some)])
        db.executemany(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)",
            (
                (row, it.state, to_json(it.label), it.version, len(it.people), it.from_data)
                for row, it in standings(db, some).items()
                if it.deciding
            ),
        )


def latest_step(db: Connection, *, who: str, source: str | None = None, on_page: bool = False) -> int | None:
    """A person's latest step that stands, of one source or of any. The data's own labels are none."""
    [(step,)] = db.execute(
        "SELECT max(step) FROM history WHERE NOT undone AND source != ?1 AND who = ?2 "
        "AND (?3 IS NULL OR source = ?3) AND source LIKE ?4",
        [DATA, who, source, f"{PAGE}%" if on_page else "%"],
    )
    return step


def step_of(db: Connection, step: int) -> tuple[list[int], str]:
    """The rows that a step answered, and its source."""
    found = db.execute("SELECT row, source FROM history WHERE step = ? ORDER BY event", [step]).fetchall()
    return list(dict.fromkeys(row for row, _ in found)), found[0][1] if found else ""


def undo(db: Connection, step: int) -> list[int]:
    """Take a step back, and return its rows: none, if it was taken back before."""
    if not db.execute("UPDATE history SET undone = 1 WHERE step = ? AND NOT undone", [step]).rowcount:
        return []
    rows, _ = step_of(db, step)
    update_answers(db, rows)
    return rows


def last_said(db: Connection, row: int, author: Author) -> tuple[State, Any] | None:
    """What a person last said of a row through one source, unless it was reopened and is out again."""
    found = db.execute(
        "SELECT state, label FROM history WHERE row = ?1 AND NOT undone AND (who = ?2 AND source = ?3 OR "
        "state = 'open' AND EXISTS (SELECT 1 FROM holds WHERE row = ?1)) ORDER BY event DESC",
        [row, *author],
    ).fetchone()
    return found and (found[0], *from_json([found[1]]))


def rewrite_labels(db: Connection, rewrite: Callable[[Any], Any]) -> None:
    """Change the labels all through the history, as when a class is renamed."""
    found = db.execute("SELECT event, row, label FROM history WHERE label IS NOT NULL").fetchall()
    texts = list({text for *_, text in found})
    rewritten = dict(zip(texts, (to_json(rewrite(label)) for label in from_json(texts)), strict=True))
    changed = [(rewritten[text], event, row) for event, row, text in found if rewritten[text] != text]
    db.executemany("UPDATE history SET label = ? WHERE event = ? AND row = ?", changed)
    update_answers(db, sorted({row for *_, row in changed}))


def everything(db: Connection) -> list[tuple[Any, ...]]:
    """The `COLUMNS` of each answer, the oldest first."""
    found = db.execute(
        f"SELECT {', '.join(COLUMNS)} FROM history JOIN ids USING (row) ORDER BY event"
    ).fetchall()
    labels = from_json(it[2] for it in found)
    return [(id, state, label, *rest) for (id, state, _, *rest), label in zip(found, labels, strict=True)]


def fingerprint(db: Connection) -> tuple[int, int]:
    """It changes whenever an answer is given or taken back."""
    return db.execute("SELECT count(*), total(undone) FROM history").fetchone()


def labeled_twice(db: Connection) -> set[int]:
    query = "SELECT row FROM history WHERE state = 'labeled' AND NOT undone GROUP BY row HAVING count(*) > 1"
    return {row for (row,) in db.execute(query)}


def earlier_request(db: Connection, request: str) -> tuple[int | None, str] | None:
    """The step that a request made or took back, and its outcome, if it was carried out before."""
    return db.execute("SELECT step, outcome FROM requests WHERE request = ?", [request]).fetchone()


def remember_request(db: Connection, request: str, step: int | None, outcome: str) -> None:
    db.execute("INSERT INTO requests VALUES (?, ?, ?)", [request, step, outcome])
