"""A project's state as a `Loop`, and what its model says."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from metaal.arrays import Array, Rows
from metaal.loop import Loop
from metaal.policies import Policy
from metaal.project import ledger
from metaal.project.accuracy import Accuracy, estimate_accuracy
from metaal.project.classes import Classes
from metaal.project.settings import Layout, Settings, load
from metaal.project.table import Table

# Predictions hardly change from one batch to the next even while there is much to gain, so look further back.
LOOK_BACK_LABELS, LOOK_BACK_SHARE = 30, 0.25
ROWS_COMPARED = 2_000


@dataclass(frozen=True)
class Stability:
    """How well the predictions agree with those made `labels` labels ago, by Cohen's kappa."""

    agreement: float
    labels: int


class ProjectModel:
    """Keeps the features and the last fit in memory. Call `refresh` before use, from one thread at a time."""

    def __init__(self, table: Table, layout: Layout) -> None:
        self.table, self.layout = table, layout
        self.features = table.features(layout.width)
        self._recipe: tuple[object, ...] = ()
        self._stability: tuple[object, Stability | None] = (None, None)

    def refresh(self) -> None:
        """Catch up with the project file."""
        with self.table.database.reading() as db:
            self.settings, self.now, classes = load(db, Settings), ledger.snapshot(db), Classes(db).names
            policy = db.execute(
                "SELECT policy FROM policies WHERE name = ?", [self.settings.strategy]
            ).fetchone()
        if self._recipe != (recipe := (self.settings, classes, policy)):
            self.loop = self._new_loop(classes, policy and policy[0])
            self.random_order = self._random_order()
            self._recipe = recipe
        self.n_open = self.layout.n_rows - len(self.now.taken)
        # Once no row is left there is nothing to estimate, and the model may as well learn from them all.
        audit = self.now.audit if self.n_open else set()
        self.audited = {row: label for row, label in self.now.labels.items() if row in audit}
        self.trained = {row: label for row, label in self.now.labels.items() if row not in audit}
        self._tell_loop(audit)

    @property
    def can_predict(self) -> bool:
        """With one class seen, the model would give it to every row, with a confidence of 1."""
        return len(set(self.trained.values())) > 1

    def predict(self, features: Array) -> tuple[Array, Array]:
        return predictions(self.loop, features)

    def accuracy(self) -> Accuracy | None:
        if not self.audited or not self.trained:
            return None
        predicted, _ = self.predict(self.features[list(self.audited)])
        correct = int((predicted == np.array(list(self.audited.values()))).sum())
        watched = bool(self.settings.target)
        return estimate_accuracy(
            correct, len(self.audited), left=self.n_open, trained=len(self.trained), watched=watched
        )

    def stability(self) -> Stability | None:
        """None until there are enough labels to look back on. It takes a fit, so the result is kept."""
        back = max(LOOK_BACK_LABELS, int(LOOK_BACK_SHARE * len(self.trained)))
        if len(self.trained) - max(back, self.now.n_from_data) < back:
            return None
        if self._stability[0] != (state := (self._recipe, list(self.trained.items()))):
            sample = self.features[self.random_order[:ROWS_COMPARED]]
            before, _ = predictions(self.trained_on(sorted(list(self.trained)[:-back])), sample)
            self._stability = state, Stability(_kappa(self.predict(sample)[0], before), back)
        return self._stability[1]

    def trained_on(self, rows: Sequence[int], features: Array | None = None) -> Loop:
        """The same learner, told only some of the labels. `features` replace the stored ones of `rows`."""
        X = self.features[rows] if features is None else features
        loop = Loop(X, self.settings.learner, "random", self.settings.seed, classes=self.loop.classes)
        loop.tell(np.arange(len(rows)), [self.trained[row] for row in rows])
        return loop

    @cached_property
    def groups(self) -> Array | None:
        return None if self.layout.group is None else self.table.groups()

    def _new_loop(self, classes: list[str], policy: str | None) -> Loop:
        strategy = Policy.from_json(policy) if policy else self.settings.strategy
        return Loop(self.features, self.settings.learner, strategy, self.settings.seed, classes=classes)

    def _random_order(self) -> Rows:
        # A stream of its own, so that no strategy's draws can coincide with it.
        [stream] = np.random.default_rng(self.settings.seed).spawn(1)
        return stream.permutation(self.layout.n_rows)

    def _tell_loop(self, audit: set[int]) -> None:
        """To the loop, audit rows are open rows like any other."""
        self.loop.forget(self.loop.pool().closed)
        self.loop.tell(list(self.trained), list(self.trained.values()))
        self.loop.skip(self.now.skipped)
        self.loop.reject(self.now.rejected)
        self.loop.hold([row for row in self.now.pending if row not in audit])


def predictions(loop: Loop, features: Array) -> tuple[Array, Array]:
    """The likeliest class of each row, and its probability."""
    proba = loop.predict_proba(features)
    return loop.classes[proba.argmax(1)], proba.max(1)


def _kappa(now: Array, before: Array) -> float:
    """Plain agreement would call a model stable that says "no" to everything while a rare class is sought."""
    by_chance = sum((now == name).mean() * (before == name).mean() for name in set(now))
    return float(((now == before).mean() - by_chance) / (1 - by_chance)) if by_chance < 1 else 0.0
