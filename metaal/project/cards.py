"""Rows as a labeler sees them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from sqlite3 import Connection
from typing import Any

from metaal.project.answers import Standing
from metaal.project.base import ProjectBase
from metaal.project.store import history, questions, setup
from metaal.project.store.classes import Classes
from metaal.project.store.questions import Question
from metaal.project.store.rows import suggestion
from metaal.project.store.table import Record

MOST_FIELDS = 300


@dataclass
class Card:
    row: int
    id: str
    fields: list[tuple[str, str]]
    pictures: list[str]
    """Each as a `data:` address."""
    version: int = 0
    """To be sent back with an answer. It is 0 if the card shows none."""
    answer: dict[str, Any] | None = None
    opinions: list[dict[str, Any]] = field(default_factory=list)
    """What each person says of a disputed row."""
    likely: list[str] = field(default_factory=list)
    """The classes that the model finds likeliest."""
    suggested: Any = None


def make_cards(project: ProjectBase, rows: Sequence[int], who: str) -> list[Card]:
    """A row that awaits the second opinion of `who` shows neither the first answer nor any hint."""
    records = project.table.records(rows, project.layout.shown[:MOST_FIELDS])
    with project.database.reading() as db:
        standings, asked, classes = history.standings(db, rows), questions.about(db, rows), Classes(db)
        hidden = hidden_from(db, who)
        cards = [_blank_card(record) for record in records]
        for card in cards:
            standing, question = standings[card.row], asked.get(card.row)
            if standing.state == "open" and question and question.hints is not None:
                card.likely = [name for name in question.hints if name in classes.numbers]
                card.suggested = suggestion(db, card.row)
            elif standing.state != "open" and card.row not in hidden:
                _show_answer(card, standing, question)
    return cards


def hidden_from(db: Connection, who: str) -> set[int]:
    return set(questions.awaiting_second_opinion(db, who, setup.settings(db).overlap))


def _blank_card(record: Record) -> Card:
    return Card(record.row, record.id, list(record.texts.items()), list(record.pictures.values()))


def _show_answer(card: Card, standing: Standing, question: Question | None) -> None:
    """Why a row was chosen comes only with its answer: to know an audit row beforehand could sway it."""
    latest = max(standing.deciding, key=lambda event: event.number)
    card.version = standing.version
    card.answer = {
        "state": standing.state,
        "label": standing.label,
        "who": latest.who,
        "time": latest.time,
        "reason": question and question.reason,
    }
    if standing.state == "disputed":
        card.opinions = [{"who": it.who, "state": it.state, "label": it.label} for it in standing.deciding]
