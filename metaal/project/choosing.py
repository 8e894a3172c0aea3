"""The next batch: the strategy's rows, with audit rows and rows for a second opinion mixed in.

A strategy takes the hard rows out of the pool, so rows that were drawn at random early on would soon be
harder than those that are left. To keep them alike, the strategy may choose audit rows too, blind to their
labels. Such a row leaves the audit and is trained on, at no cost to the labeler. What stays in the audit is
then a random sample of exactly the rows that the strategy has passed over. If the row that was chosen with
it comes back unanswered, it returns to the audit, to stand for that row again.
"""

from fractions import Fraction
from math import ceil, floor, inf
from sqlite3 import Connection
from typing import TypeVar

import numpy as np

from metaal.arrays import Rows
from metaal.errors import whole_number
from metaal.project.answers import Author
from metaal.project.audit.sample import next_draws
from metaal.project.hints import with_hints
from metaal.project.model import ProjectModel
from metaal.project.recording import seconds_held_by
from metaal.project.spreading import Spread
from metaal.project.stopping import reason_to_stop
from metaal.project.store import questions, setup, state
from metaal.project.store.questions import Question

AUDIT_REASON = "drawn at random, to measure accuracy"
# Once the target seems met, evidence is what is missing. At a half, neither it nor training can starve.
AUDIT_SHARE_NEAR_TARGET = 0.5

T = TypeVar("T")


def hand_out(model: ProjectModel, n: int, asker: Author) -> list[int]:
    """Choose up to `n` rows for the asker to hold. Second opinions get half the places, or more."""
    n = whole_number(n, "The batch size")
    second_opinions = _claim_second_opinions(model, ceil(n / 2), asker)
    rows = _claim_new_rows(model, n - len(second_opinions), asker)
    second_opinions += _claim_second_opinions(model, n - len(rows) - len(second_opinions), asker)
    return _mixed(rows, second_opinions, _generator(model))


def _claim_second_opinions(model: ProjectModel, n: int, asker: Author) -> list[int]:
    if not n or not model.state.settings.overlap:
        return []
    with model.database.writing() as db:
        held = questions.holders(db)
        due = questions.awaiting_second_opinion(db, asker.who, model.state.settings.overlap)
        rows = [row for row in due if row not in held][:n]
        questions.hold(db, rows, asker.source, seconds_held_by(asker.source))
    return rows


def _claim_new_rows(model: ProjectModel, n: int, asker: Author) -> list[int]:
    """Choosing is slow, so it holds no lock on the file. Rows that others take meanwhile are replaced."""
    rows: list[int] = []
    while len(rows) < n and (wanted := _room(model, n - len(rows))) and not reason_to_stop(model):
        chosen, promoted = _choose(model, wanted)
        accuracy = model.accuracy
        with model.database.writing() as db:
            claimed = _still_available(db, model, chosen)
            taken = {it.row for it in claimed}
            questions.add(db, claimed, {row: other for row, other in promoted.items() if other in taken})
            questions.hold(db, [it.row for it in claimed], asker.source, seconds_held_by(asker.source))
            if accuracy:
                n_labels = len(model.state.rows.labels)
                setup.note_progress(db, n_labels, accuracy.estimate, accuracy.low, accuracy.high)
        rows += [it.row for it in claimed]
        if not chosen:
            break
        if len(rows) < n:
            model.refresh()
    return rows


def _room(model: ProjectModel, n: int) -> int:
    """How many of `n` rows are worth choosing: at most those that the budget could pay for."""
    cheapest = np.sort(model.rows.costs[model.open_rows])[:n] if model.budget_left < inf else np.zeros(n)
    return min(int((cheapest.cumsum() <= model.budget_left).sum()), model.state.n_open)


def _still_available(db: Connection, model: ProjectModel, chosen: list[Question]) -> list[Question]:
    """Those of the rows that nobody has taken since they were chosen, as far as the budget goes."""
    taken, budget = state.taken(db), setup.settings(db).budget or inf
    left, available = budget - state.spending(db).committed + 1e-9, []
    for question in chosen:
        if question.row not in taken and (cost := model.rows.costs[question.row]) <= left:
            available.append(question)
            left -= cost
    return available


def _choose(model: ProjectModel, n: int) -> tuple[list[Question], dict[int, int]]:
    """`n` open rows, and the earlier audit rows that the strategy chose too, each with its next pick."""
    share, rng = _audit_share(model), _generator(model)
    is_affordable = model.rows.costs[model.open_rows] <= model.budget_left
    affordable = model.open_rows[is_affordable]
    drawn = next_draws(model.rows.tickets, affordable, _audit_rows_due(model, n, share))
    model.loop.skip(model.open_rows[~is_affordable])
    picked, promoted = _strategy_picks(model, n, drawn, affordable)
    audit = [Question(row, "audit", AUDIT_REASON, audit=True) for row in drawn if row not in picked]
    return _mixed(with_hints(model, list(picked.values()), share), audit, rng), promoted


def _strategy_picks(
    model: ProjectModel, n: int, drawn: list[int], open_rows: Rows
) -> tuple[dict[int, Question], dict[int, int]]:
    """Ask the strategy until its rows and the drawn ones make `n`."""
    loop, groups, kept_back = model.loop, model.rows.groups, set(model.audit_rows_out)
    spread = None if groups is None else Spread(loop, groups, open_rows, drawn)
    picked, promoted, latest, batch = dict[int, Question](), dict[int, int](), list[int](), set(drawn)
    while len(batch) < n:
        rows = spread.ask(n - len(batch)) if spread else loop.ask(n - len(batch)).tolist()
        if not rows:
            break
        for row, reason in zip(rows, loop.explain(rows), strict=True):
            if spread and row not in batch and not spread.has_room_for(row):
                loop.forget(row)
            elif row in kept_back:
                latest.append(row)
            else:
                if spread and row not in batch:
                    spread.admit(row)
                picked[row] = Question(row, model.state.settings.strategy, reason)
                promoted |= dict.fromkeys(latest, row)
                latest.clear()
                batch.add(row)
    return picked, promoted


def _audit_share(model: ProjectModel) -> float:
    settings = model.state.settings
    if settings.target and (accuracy := model.accuracy):
        with_unanswered_wrong = (
            accuracy.estimate * accuracy.audited / (accuracy.audited + accuracy.unanswered)
        )
        if with_unanswered_wrong >= settings.target:
            return max(settings.audit, AUDIT_SHARE_NEAR_TARGET)
    return settings.audit


def _audit_rows_due(model: ProjectModel, n: int, share: float) -> int:
    """Counted over all batches, so that batches of one get their share too."""
    rows = model.state.rows
    before, exactly = len(rows.taken) - rows.n_from_data - len(rows.hand_picked), Fraction(str(share))
    return floor(exactly * (before + n)) - floor(exactly * before)


def _generator(model: ProjectModel) -> np.random.Generator:
    return np.random.default_rng([model.state.settings.seed, len(model.state.rows.taken)])


def _mixed(ordered: list[T], others: list[T], rng: np.random.Generator) -> list[T]:
    """The first list in its own order, with the others at places that don't give them away."""
    mixed = list(ordered)
    for other in others:
        mixed.insert(rng.integers(len(mixed) + 1), other)
    return mixed
