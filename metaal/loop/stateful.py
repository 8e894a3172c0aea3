"""`Loop`, which keeps the answers and refits the learner when it is needed."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal

import numpy as np

from metaal.arrays import Array, Rows, TaskKind
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import Model, make_learner
from metaal.learners.classes import class_array, plain_labels
from metaal.learners.fitting import fitting_labels
from metaal.learners.named import refuse_sparse_rows
from metaal.loop.asking import next_batch, paired_answers, row_numbers, settled_seed
from metaal.loop.lesson import Lesson
from metaal.policies import Policy, StrategyLike, make_strategy
from metaal.policies.reasons import Pick
from metaal.pool import Pool

Aside = Literal["pending", "skipped", "rejected"]


class Loop:
    """An active learning loop: `ask` for rows, `tell` their labels, `predict` at any time.

    Rows go by position in X, whatever its index. A call that raises leaves the loop as it was.

    Args:
        X: The rows to choose from: an array, a sparse matrix, a DataFrame or a list of texts.
        learner: A name, or any scikit-learn-style estimator. A Pipeline gets the rows as they came;
            any other estimator gets them as numbers.
        strategy: A name, the path of a policy file, or a callable.
        seed: With the same seed and answers, the same rows.
        classes: Classes known in advance. Others may still appear at any time.
        task: "classification" or "regression".
    """

    def __init__(
        self,
        X: Any,
        learner: Any = "auto",
        strategy: StrategyLike = "learned",
        seed: int | None = 0,
        *,
        classes: Iterable[Any] = (),
        task: TaskKind = "classification",
    ) -> None:
        self.task, self.seed = task, settled_seed(seed)
        self.strategy = make_strategy(strategy, task)
        self.learner = make_learner(learner, task, self.seed)
        self.data = X if isinstance(X, Data) else Data(X).check()
        refuse_sparse_rows(learner, self.data)
        self._declared = plain_labels(classes, task)
        self._answers: dict[int, Any] = {}
        self._aside: dict[int, Aside] = {}
        self._latest_lesson: Lesson | None = None
        self._latest_ask: dict[int, Pick | None] = {}

    def ask(self, n: int = 10) -> Rows:
        """The next `n` rows to label, or all that are left. They are pending until answered or forgotten."""
        picks: dict[int, Pick] = {}

        def choose(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
            if not isinstance(self.strategy, Policy):
                return self.strategy(pool, n, rng)
            picks.update((pick.row, pick) for pick in self.strategy.picks(pool, n, rng))
            return np.array(list(picks))

        rows = next_batch(choose, self.pool(), n, self.seed)
        self._latest_ask = {row: picks.get(row) for row in rows.tolist()}
        self._aside.update(dict.fromkeys(self._latest_ask, "pending"))
        return rows

    def explain(self, rows: Any) -> list[str]:
        """Why the latest `ask` chose these rows, in plain words. A rule gives empty strings."""
        numbers, policy = row_numbers(rows, len(self.data)).tolist(), self.strategy
        if strangers := set(numbers) - self._latest_ask.keys():
            raise MetaalError(f"Row {min(strangers)} is not from the latest `ask`, so its reason is gone.")
        picks = [self._latest_ask[row] for row in numbers]
        return [policy.explain(pick) if pick and isinstance(policy, Policy) else "" for pick in picks]

    def tell(self, rows: Any, answers: Any) -> None:
        """Record labels for any rows, asked for or not. A new answer replaces an old one."""
        told = paired_answers(rows, answers, len(self.data), self.task)
        for row in told:
            self._aside.pop(row, None)
        self._answers.update(told)

    def skip(self, rows: Any) -> None:
        """Put rows off: they are not asked for again until forgotten."""
        self._set_aside(rows, "skipped")

    def reject(self, rows: Any) -> None:
        """Say that rows don't belong in the data. The learned policy avoids their like."""
        self._set_aside(rows, "rejected")

    def hold(self, rows: Any) -> None:
        """Mark rows as pending, as `ask` does: they are out for labeling."""
        self._set_aside(rows, "pending")

    def forget(self, rows: Any) -> None:
        """Return rows to the pool, whether they were labeled, pending, skipped or rejected."""
        for row in row_numbers(rows, len(self.data)).tolist():
            self._answers.pop(row, None)
            self._aside.pop(row, None)

    def predict(self, X: Any = None) -> Array:
        """A label for each row of X, which defaults to the loop's own rows."""
        data, model = self._ready_for(X)
        if model is None or not len(data):
            return np.full(len(data), next(iter(self._answers.values())))
        predicted = model.predict(data, np.arange(len(data)))
        if self.task == "regression":
            return predicted
        classes = self.classes
        return classes[np.searchsorted(fitting_labels(classes.tolist()), predicted)]

    def predict_proba(self, X: Any = None) -> Array:
        """Probabilities for each row of X, with one column for each of `classes`."""
        if self.task == "regression":
            raise MetaalError("Regression has no class probabilities. Use `predict`.")
        data, model = self._ready_for(X)
        if model is None:
            only = next(iter(self._answers.values()))
            return np.tile([float(label == only) for label in self.classes.tolist()], (len(data), 1))
        return model.proba(data, np.arange(len(data)))

    @property
    def classes(self) -> Array:
        """The classes declared or seen, sorted."""
        return class_array(self._lesson().classes or [])

    @property
    def answers(self) -> dict[int, Any]:
        """Each labeled row with its label, in row order."""
        return dict(sorted(self._answers.items()))

    @property
    def labeled(self) -> Rows:
        return np.sort(np.fromiter(self._answers, np.intp))

    @property
    def pending(self) -> Rows:
        return self._rows("pending")

    @property
    def skipped(self) -> Rows:
        return self._rows("skipped")

    @property
    def rejected(self) -> Rows:
        return self._rows("rejected")

    @property
    def model(self) -> Any:
        """The learner, fitted to the answers; None until two different answers are known."""
        model = self._lesson().model
        return model and model.estimator

    def pool(self) -> Pool:
        """The present state, as a strategy sees it."""
        lesson = self._lesson()
        known = lesson.rows.copy(), lesson.y.copy(), len(lesson.classes or ())
        aside = self.rejected, self.pending, self.skipped
        return Pool(self.data, *known, partial(getattr, lesson, "model"), *aside, task=self.task)

    def _lesson(self) -> Lesson:
        if self._latest_lesson is None or self._latest_lesson.answers != self._answers:
            self._latest_lesson = Lesson(self.data, self.learner, self._answers, self._declared, self.task)
        return self._latest_lesson

    def _rows(self, state: Aside) -> Rows:
        return np.array(sorted(row for row, its in self._aside.items() if its == state), np.intp)

    def _set_aside(self, rows: Any, state: Aside) -> None:
        numbers = row_numbers(rows, len(self.data)).tolist()
        if labeled := [row for row in numbers if row in self._answers]:
            raise MetaalError(f"Row {labeled[0]} has a label. To drop it, call forget({labeled[0]}) first.")
        self._aside.update(dict.fromkeys(numbers, state))

    def _ready_for(self, X: Any) -> tuple[Data, Model | None]:
        if not self._answers:
            raise MetaalError("There is nothing to predict from yet. Call `ask`, then `tell` some labels.")
        return self.data if X is None else Data(X, like=self.data), self._lesson().model
