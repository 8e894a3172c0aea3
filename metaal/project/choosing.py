"""The next batch: the strategy's rows, spread over groups, with audit rows mixed in.

A strategy takes the hard rows out of the pool, so rows that were drawn at random early on would soon be
harder than those that are left. To keep them alike, the strategy may choose audit rows too, blind to their
labels. Such a row leaves the audit and is trained on, at no cost to the labeler. What stays in the audit is
then a random sample of exactly the rows that the strategy has passed over. If the rows that were chosen with
it come back unanswered, it returns to the audit, to stand for them again.
"""

import time
from fractions import Fraction
from math import floor

import numpy as np

from metaal.errors import whole_number
from metaal.project import ledger
from metaal.project.accuracy import Accuracy
from metaal.project.ledger import Choice
from metaal.project.model import ProjectModel
from metaal.project.stopping import reason_to_stop

AUDIT_REASON = "drawn at random, to measure accuracy"
# Once the target seems met, evidence is what is missing. At a half, neither it nor training can starve.
AUDIT_SHARE_NEAR_TARGET = 0.5


def hand_out(model: ProjectModel, n: int, holder: str, seconds: float | None = None) -> list[int]:
    """Choose up to `n` rows and make them pending, for `seconds` or until they are released.

    Choosing is slow, so it holds no lock on the file. Rows that others take meanwhile are replaced.
    """
    n, database, rows = whole_number(n, "The batch size"), model.table.database, list[int]()
    with database.writing() as db:
        outdated = bool(ledger.release(db, "expires < ?", time.time()))
    while len(rows) < n:
        if outdated:
            model.refresh()
        outdated = True
        accuracy = model.accuracy()
        wanted = min(n - len(rows), _room(model))
        if wanted <= 0 or reason_to_stop(model, accuracy):
            break
        choices, promoted = _choose(model, wanted, accuracy)
        with database.writing() as db:
            rows += ledger.claim(db, choices, holder, seconds)
            ledger.promote(db, promoted)
            if accuracy:
                point = len(model.now.labels), accuracy.estimate, accuracy.low, accuracy.high
                db.execute("REPLACE INTO progress VALUES (?, ?, ?, ?)", point)
    return rows


def _room(model: ProjectModel) -> int:
    budget, now = model.settings.budget, model.now
    return min(model.n_open, budget - now.spent - len(now.pending)) if budget else model.n_open


def _choose(model: ProjectModel, n: int, accuracy: Accuracy | None) -> tuple[list[Choice], dict[int, int]]:
    """`n` open rows, and the earlier audit rows that the strategy chose too, each with its next pick."""
    taken = model.now.taken
    ahead = model.random_order[: len(taken) + n]
    drawn = ahead[~np.isin(ahead, taken)][: _audit_rows_due(model, n, accuracy)].tolist()
    choices = {row: Choice(row, "audit", AUDIT_REASON, True) for row in drawn}
    spread, promoted, latest = _Spread(model, drawn), dict[int, int](), list[int]()
    while len(choices) < n:
        rows = spread.ask(n - len(choices))
        for row, reason in zip(rows, model.loop.explain(rows), strict=True):
            if row in model.now.audit:
                latest.append(row)
            elif row in choices or spread.admit(row):
                choices[row] = Choice(row, model.settings.strategy, reason, False)
                promoted |= dict.fromkeys(latest, row)
                latest.clear()
    return _mixed(list(choices.values()), np.random.default_rng([model.settings.seed, len(taken)])), promoted


def _audit_rows_due(model: ProjectModel, n: int, accuracy: Accuracy | None) -> int:
    share, target = model.settings.audit, model.settings.target
    if target and accuracy and accuracy.estimate >= target:
        share = max(share, AUDIT_SHARE_NEAR_TARGET)
    # Counted over all batches, so that batches of one get their share too.
    before, exactly = len(model.now.taken) - model.now.n_from_data, Fraction(str(share))
    return floor(exactly * (before + n)) - floor(exactly * before)


def _mixed(choices: list[Choice], rng: np.random.Generator) -> list[Choice]:
    """The strategy's rows in its own order, with the audit rows at places that don't give them away."""
    mixed = [choice for choice in choices if not choice.audit]
    for choice in choices:
        if choice.audit:
            mixed.insert(rng.integers(len(mixed) + 1), choice)
    return mixed


class _Spread:
    """Asks the loop so that no group gets a second row while another could get its first."""

    def __init__(self, model: ProjectModel, drawn: list[int]) -> None:
        self.loop, self.groups = model.loop, model.groups
        self.used = set() if self.groups is None else set(self.groups[drawn].tolist())
        self.hidden = np.empty(0, np.intp)

    def ask(self, n: int) -> list[int]:
        if self.groups is not None:
            self.loop.forget(self.hidden)
            open_rows = self.loop.pool().open
            in_used_group = np.isin(self.groups[open_rows], list(self.used))
            if in_used_group.all():
                self.used, in_used_group = set(), ~in_used_group
            self.hidden = open_rows[in_used_group]
            self.loop.skip(self.hidden)
        return self.loop.ask(n).tolist()

    def admit(self, row: int) -> bool:
        if self.groups is None:
            return True
        if self.groups[row] in self.used:
            self.loop.forget(row)
            return False
        self.used.add(self.groups[row])
        return True
