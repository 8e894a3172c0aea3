"""One person's work in one tab of the page. Whatever the page is told to show or to save is decided here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import islice
from sqlite3 import Connection
from typing import Any, Literal

from metaal.errors import MetaalError
from metaal.project import recording
from metaal.project.answers import PAGE, Answer, Author, State
from metaal.project.base import ProjectBase
from metaal.project.cards import Card, hidden_from, make_cards
from metaal.project.classes import known_label, restore_classes
from metaal.project.mistakes import likely_mistakes
from metaal.project.recording import SECONDS_HELD, Conflict
from metaal.project.search import rows_like, rows_that_match
from metaal.project.store import history, questions, state

MOST_CARDS = 20


@dataclass
class Saved:
    outcome: str
    """As in `recording.Outcome`."""
    card: Card


class Session:
    """It keeps nothing itself, so it may be made anew for each request, and outlasts the server.

    A request that changes something has an id, and is carried out once however often it is sent.
    """

    def __init__(self, project: ProjectBase, who: str, tab: str, project_id: str) -> None:
        if project_id != project.id:
            raise Conflict("project", "This tab belongs to another project than the one that is served now.")
        self.project, self.database, self.author = project, project.database, Author(who, PAGE + tab)

    def next_rows(self, n: int = 10, showing: Collection[int] = ()) -> list[Card]:
        """The rows that this tab holds but doesn't show, as after a reload; if there are none, new ones."""
        from metaal.project.choosing import hand_out

        # With the model's lock, so that a repeated request waits for the first, and gets its rows.
        with self.project.model() as model:
            held = [row for row in self.renew() if row not in showing]
            rows = held[:n] or hand_out(model, n, self.author)
        return self.cards(rows)

    def renew(self) -> list[int]:
        """Keep this tab's rows for another while, and return those that it still holds."""
        with self.database.writing() as db:
            return questions.renew(db, self.author.source, SECONDS_HELD)

    def leave(self, seconds: float = 0) -> None:
        """Let this tab's rows go to others, unless it is heard from again within some seconds."""
        with self.database.writing() as db:
            rows = questions.renew(db, self.author.source, seconds)
            questions.release(db, [] if seconds else rows)

    def answer(self, request_id: str, row: int, state: State, label: Any = None, seen: int = 0) -> Saved:
        """Record an answer. `seen` is the version of the card that it was given to."""
        self._check_rows([row])
        if state not in ("labeled", "skipped", "rejected"):
            raise MetaalError(f"An answer labels, skips or rejects a row, and {state!r} does none of these.")
        with self.database.writing() as db:
            if earlier := history.earlier_request(db, request_id):
                _, outcome = earlier
            else:
                label = known_label(self.project, db, row, label) if state == "labeled" else None
                step, outcome = recording.record_seen(db, Answer(row, state, label), self.author, seen)
                history.remember_request(db, request_id, step, outcome)
                questions.renew(db, self.author.source, SECONDS_HELD)
        return Saved(outcome, *self.cards([row]))

    def undo(self, request_id: str, of: str | None = None) -> list[Card]:
        """Take back the answer of the request `of`, or else this person's latest, in this tab first."""
        with self.database.writing() as db:
            if earlier := history.earlier_request(db, request_id):
                step, _ = earlier
            else:
                step = self._latest_step(db) if of is None else self._step_of(db, of)
                if step:
                    restore_classes(self.project, db, recording.undo(db, step, self.author.source))
                history.remember_request(db, request_id, step, "undone")
            rows = history.step_of(db, step)[0] if step else []
        return self.cards(rows)

    def cards(self, rows: Sequence[int]) -> list[Card]:
        self._check_rows(rows)
        return make_cards(self.project, rows, self.author.who)

    def history(
        self,
        before: int | None = None,
        only: str | None = None,
        state: State | None = None,
        n: int = MOST_CARDS,
    ) -> list[Card]:
        """The latest answers, from before a version, of `only` one class, or in one state."""
        return self.cards(self._answered_rows(before, only, state, n))

    def disagreements(self, n: int = MOST_CARDS) -> list[Card]:
        """The disputed rows, the oldest first. An answer to such a card settles it."""
        with self.database.reading() as db:
            rows = state.rows_that_are(db, "disputed")
        return self.cards(rows[:n])

    def mistakes(self, n: int = MOST_CARDS) -> list[Card]:
        with self.database.reading() as db:
            hidden = hidden_from(db, self.author.who)
        found = [it for it in likely_mistakes(self.project) if it.row not in hidden][:n]
        cards = self.cards([it.row for it in found])
        for card, mistake in zip(cards, found, strict=True):
            card.suggested = mistake.suggested
        return cards

    def search(
        self, query: str, by: Literal["words", "meaning"] = "words", n: int = MOST_CARDS
    ) -> list[Card]:
        return self.cards(rows_that_match(self.project, query, by, n))

    def similar(self, row: int, n: int = MOST_CARDS) -> list[Card]:
        self._check_rows([row])
        return self.cards(rows_like(self.project, row, n))

    def _answered_rows(self, before: int | None, only: str | None, wanted: State | None, n: int) -> list[int]:
        target = self.project.target
        with self.database.reading() as db:
            hidden = hidden_from(db, self.author.who)
            rows = (
                row
                for row, its_state, label in state.latest_answers(db, before)
                if row not in hidden
                and wanted in (None, its_state)
                and (only is None or (label is not None and only in target.classes_in(label)))
            )
            return list(islice(rows, n))

    def _latest_step(self, db: Connection) -> int | None:
        who, tab = self.author
        return history.latest_step(db, who=who, source=tab) or history.latest_step(db, who=who, on_page=True)

    def _step_of(self, db: Connection, request_id: str) -> int | None:
        """An answer that has not arrived yet is taken back in advance."""
        if earlier := history.earlier_request(db, request_id):
            return earlier[0]
        history.remember_request(db, request_id, None, "unchanged")
        return None

    def _check_rows(self, rows: Sequence[int]) -> None:
        n_rows = self.project.layout.n_rows
        if strange := [row for row in rows if not 0 <= row < n_rows]:
            raise MetaalError(f"There is no row {strange[0]}. Reload the page.")
