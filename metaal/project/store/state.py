"""Where the rows stand, all of them at once."""

from collections.abc import Iterator
from dataclasses import dataclass
from sqlite3 import Connection
from typing import Any, NamedTuple

from metaal.project.answers import State
from metaal.project.store.history import from_json

_COSTS = "SELECT total(coalesce(cost, 1)) FROM {} LEFT JOIN details USING (row) WHERE {}"


class Draw(NamedTuple):
    """An audit row that the model is not trained on."""

    after_event: int
    """The end of the history when it was drawn."""
    batch_begun: bool
    """Whether any row of its batch has an answer."""


class Spending(NamedTuple):
    """In rows, or in the units of the cost column. Labels that came with the data are free."""

    spent: float
    promised: float
    """To the rows that are pending."""

    @property
    def committed(self) -> float:
        return self.spent + self.promised


@dataclass
class Snapshot:
    """A row that is neither answered nor pending is open."""

    labels: dict[int, Any]
    """In the order in which they were given."""
    skipped: list[int]
    rejected: list[int]
    disputed: list[int]
    pending: list[int]
    audit: dict[int, Draw]
    hand_picked: list[int]
    """The events at which rows were answered that nobody had asked for, in order."""
    n_from_data: int
    spending: Spending

    @property
    def taken(self) -> list[int]:
        return [*self.labels, *self.skipped, *self.rejected, *self.disputed, *self.pending]


def snapshot(db: Connection) -> Snapshot:
    labeled = db.execute("SELECT row, label FROM answers WHERE state = 'labeled' ORDER BY event").fetchall()
    labels = from_json(text for _, text in labeled)
    hand_picked = "SELECT event FROM answers WHERE NOT from_data AND row NOT IN (SELECT row FROM questions)"
    return Snapshot(
        labels=dict(zip((row for row, _ in labeled), labels, strict=True)),
        skipped=rows_that_are(db, "skipped"),
        rejected=rows_that_are(db, "rejected"),
        disputed=rows_that_are(db, "disputed"),
        pending=[row for (row,) in db.execute("SELECT row FROM pending ORDER BY row")],
        audit=_audit_rows(db),
        hand_picked=sorted(event for (event,) in db.execute(hand_picked)),
        n_from_data=db.execute("SELECT count(*) FROM answers WHERE from_data").fetchone()[0],
        spending=spending(db),
    )


def reading_order(db: Connection) -> dict[int, bool]:
    """The labeled rows as they were handed out, each with whether it was chosen from all of today's rows."""
    query = (
        "SELECT row, coalesce(batch > (SELECT max(after_batch) FROM additions), 0) "
        "FROM answers LEFT JOIN questions USING (row) WHERE state = 'labeled' "
        "ORDER BY coalesce(after_event, event), place"
    )
    return {row: bool(asked) for row, asked in db.execute(query)}


def rows_that_are(db: Connection, state: State) -> list[int]:
    return [row for (row,) in db.execute("SELECT row FROM answers WHERE state = ? ORDER BY event", [state])]


def taken(db: Connection) -> set[int]:
    return {row for (row,) in db.execute("SELECT row FROM answers UNION ALL SELECT row FROM pending")}


def answered_by_several(db: Connection) -> list[int]:
    return [row for (row,) in db.execute("SELECT row FROM answers WHERE people > 1")]


def spending(db: Connection) -> Spending:
    [(spent,)] = db.execute(_COSTS.format("answers", "state IN ('labeled', 'disputed') AND NOT from_data"))
    [(promised,)] = db.execute(_COSTS.format("pending", "1"))
    return Spending(spent, promised)


def state_counts(db: Connection) -> dict[str, int]:
    counts = dict(db.execute("SELECT state, count(*) FROM answers GROUP BY state"))
    [(counts["pending"],)] = db.execute("SELECT count(*) FROM pending")
    return {
        state: counts.get(state, 0) for state in ("labeled", "pending", "skipped", "rejected", "disputed")
    }


def label_counts(db: Connection) -> list[tuple[Any, int]]:
    found = db.execute(
        "SELECT label, count(*) FROM answers WHERE state = 'labeled' GROUP BY label"
    ).fetchall()
    return list(zip(from_json(text for text, _ in found), (count for _, count in found), strict=True))


def latest_answers(db: Connection, before: int | None) -> Iterator[tuple[int, State, Any]]:
    """Each answered row with its state and label, the latest first."""
    query = "SELECT row, state, label FROM answers WHERE event < ? ORDER BY event DESC"
    for row, state, text in db.execute(query, [before or 2**62]):
        yield row, state, *from_json([text])


def _audit_rows(db: Connection) -> dict[int, Draw]:
    query = (
        "SELECT row, after_event, batch IN (SELECT batch FROM questions JOIN answers USING (row)) "
        "FROM questions WHERE audit AND (promoted_with IS NULL OR "
        "promoted_with NOT IN (SELECT row FROM answers) "
        "AND promoted_with NOT IN (SELECT row FROM live_holds))"
    )
    return {row: Draw(event, bool(begun)) for row, event, begun in db.execute(query)}
