"""Recording answers and taking them back, so that none replaces another unseen and the budget holds.

Each function is part of a transaction, which an error rolls back.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Literal

from metaal.errors import MetaalError
from metaal.project.answers import DATA, PAGE, Answer, Author, Event, Standing
from metaal.project.store import history, questions, setup, state

Outcome = Literal["new", "corrected", "unchanged", "outdated", "agreed", "disputed", "settled"]
SECONDS_HELD = 3600
"""After this, the rows of a tab that was closed or forgotten go to others."""


class Conflict(MetaalError):
    """The project is not as the labeler saw it. Nothing was saved, and it is no use to try again."""

    def __init__(self, kind: Literal["project", "changed", "budget"], message: str) -> None:
        super().__init__(message)
        self.kind = kind


def record_told(
    db: Connection, answers: Sequence[Answer], author: Author, *, from_file: bool
) -> list[Outcome]:
    """Record those of the answers that bring news, as one step.

    Rows that were never asked for are the user's own choice, and may go past the budget. Rows that were
    released may not, as their share of it may have gone to others.
    """
    outcomes = outcomes_of(db, answers, author, from_file=from_file)
    news = [
        it for it, outcome in zip(answers, outcomes, strict=True) if outcome not in ("unchanged", "outdated")
    ]
    rows = {it.row for it in news}
    with _within_budget(db, may_grow=len(questions.about(db, list(rows))) < len(rows)):
        record(db, news, author)
    # Whoever was asked for a second opinion has given it, even if they have said the same before.
    held = questions.holders(db)
    questions.release(db, [it.row for it in answers if held.get(it.row) == author.source])
    return outcomes


def outcomes_of(
    db: Connection, answers: Sequence[Answer], author: Author, *, from_file: bool
) -> list[Outcome]:
    """What would become of each answer."""
    standings, outcomes = history.standings(db, [it.row for it in answers]), list[Outcome]()
    for answer in answers:
        before, speaker = standings[answer.row], Author(answer.who or author.who, author.source)
        # A file that is told late may still skip a row that its author has labeled since.
        stale_skip = from_file and answer.state == "skipped" and speaker.who in before.people
        if stale_skip or _is_no_news(answer, speaker.who, before):
            outcomes.append("unchanged")
        elif (
            from_file and not answer.settles and history.last_said(db, answer.row, speaker) == answer.content
        ):
            outcomes.append("unchanged" if before.content == answer.content else "outdated")
        else:
            standings[answer.row] = _with_answer(before, answer, speaker)
            outcomes.append(_outcome(answer, speaker.who, before, standings[answer.row]))
    return outcomes


def record_seen(db: Connection, answer: Answer, author: Author, seen: int) -> tuple[int | None, Outcome]:
    """Record an answer from a tab that showed version `seen` of the row. Returns the step, if it made one."""
    before = history.standings(db, [answer.row])[answer.row]
    own = before.opinions.get(author.who)
    if seen and seen == before.version:
        others = before.people - {author.who}
        answer = answer._replace(settles=bool(others) and answer.state != "skipped")
    elif own and own.content == answer.content:
        return None, "unchanged"
    elif own and own.source != author.source and own.state != "skipped":
        raise Conflict(
            "changed", "You have answered this row elsewhere since it was shown. That answer stands."
        )
    with _within_budget(db, strictly=True):
        step = record(db, [answer], author)
    return step, _outcome(answer, author.who, before, _with_answer(before, answer, author))


def record(db: Connection, answers: Sequence[Answer], author: Author) -> int:
    """Add answers as one step, and end the holds that they make needless."""
    rows = [it.row for it in answers]
    held, taken_before = questions.holders(db), history.standings(db, rows)
    # A first labeler's correction leaves the row with whoever has it for a second opinion.
    corrected = {row for row in rows if taken_before[row].people == {author.who}}
    corrected -= {it.row for it in answers if it.state != "labeled"}
    questions.release(db, [row for row in rows if row in held and row not in corrected])
    return history.append(db, answers, author)


def put_back(db: Connection, rows: Sequence[int], author: Author) -> None:
    record(db, [Answer(row, "open") for row in rows], author)


def undo(db: Connection, step: int, holder: str | None = None) -> list[int]:
    """Take a step back. Its rows that were asked for go back to their holder, as far as the budget allows."""
    with _within_budget(db):
        rows = history.undo(db, step)
        questions.release(db, rows)
    holder = holder or history.step_of(db, step)[1]
    asked, standings = questions.about(db, rows), history.standings(db, rows)
    reopened = [row for row in rows if row in asked and standings[row].state == "open"]
    questions.hold(db, reopened, holder, seconds_held_by(holder))
    budget = setup.settings(db).budget
    if budget and state.spending(db).committed > budget:
        questions.release(db, reopened)
    return rows


def seconds_held_by(holder: str) -> float | None:
    return SECONDS_HELD if holder.startswith(PAGE) else None


def _is_no_news(answer: Answer, who: str, before: Standing) -> bool:
    if answer.settles or (before.from_data and not before.opinions):
        return before.content == answer.content
    return who in before.opinions and before.opinions[who].content == answer.content


def _with_answer(standing: Standing, answer: Answer, author: Author) -> Standing:
    event = Event(standing.version, answer.state, answer.label, *author, answer.settles)
    return Standing([*standing.events, event])


def _outcome(answer: Answer, who: str, before: Standing, after: Standing) -> Outcome:
    if before.state == "open" or (answer.state == "skipped" and who not in before.opinions):
        return "new"
    if after.state == "disputed":
        return "disputed"
    if before.state == "disputed":
        return "settled"
    if after.content != before.content:
        return "corrected"
    by_others = any(it.who != who or it.source == DATA for it in before.deciding)
    return "agreed" if by_others and answer.content == after.content else "unchanged"


@contextmanager
def _within_budget(db: Connection, *, may_grow: bool = False, strictly: bool = False) -> Iterator[None]:
    """Refuse a change that takes more of the budget than is left beside the pending rows.

    With `strictly`, the answer to a pending row is refused too if the budget has been spent meanwhile.
    """
    budget = setup.settings(db).budget
    if not budget or may_grow:
        yield
        return
    before = state.spending(db)
    yield
    after = state.spending(db)
    takes_more = after.committed > max(before.committed, budget) + 1e-9
    overspends = strictly and after.spent > max(before.spent, budget) + 1e-9
    if takes_more or overspends:
        raise Conflict(
            "budget",
            f"That would go past the budget of {budget:,.10g}, of which {before.spent:,.10g} is spent and "
            f"{before.promised:,.10g} is out for labeling. Raise the budget, or release the pending rows.",
        )
