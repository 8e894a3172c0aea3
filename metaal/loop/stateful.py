"""`Loop`, which keeps the answers and refits the learner when it is needed."""

from functools import cached_property, partial
from os import PathLike
from typing import Any, Literal

import numpy as np

from metaal.arrays import NO_ROWS, Array, Rows
from metaal.errors import MetaalError
from metaal.features import FeaturesLike
from metaal.jobs import Job, StrategyLike, make_job
from metaal.learners import Model
from metaal.learners.classes import MAX_CLASSES, class_array
from metaal.learners.evidence import Evidence
from metaal.learners.named import refuse_sparse_rows
from metaal.loop.asking import next_batch, paired_answers, row_numbers, settled_seed
from metaal.loop.inputs import Inputs
from metaal.objectives import Objective, Progress
from metaal.policies import Policy
from metaal.policies.reasons import Pick
from metaal.pool import Pool
from metaal.predictor import Predictor

Aside = Literal["pending", "skipped", "rejected"]


class LazyFit:
    """One set of answers, and the learner fitted to them when it is first needed."""

    def __init__(self, objective: Objective, learner: Any, evidence: Evidence) -> None:
        self.objective, self.learner, self.evidence = objective, learner, evidence

    @cached_property
    def model(self) -> Model | None:
        return self.objective.fit(self.learner, self.evidence)


class Loop:
    """An active learning loop: `ask` for rows, `tell` their labels, `predict` at any time.

    Rows go by position in X, whatever its index. A call that raises leaves the loop as it was.

    Args:
        X: The rows to choose from: an array, a sparse matrix, a DataFrame or a list of texts.
        learner: A name, or any scikit-learn-style estimator. A Pipeline gets the rows as they came;
            any other estimator gets them as numbers.
        strategy: A name, the path of a policy file, or a callable.
        seed: With the same seed and answers, the same rows.
        classes: Classes known in advance, or a dict of their descriptions. Others may still appear.
        task: The kind of label: "classification", "regression", "multilabel" or "entities".
        embed: What encodes texts and images: by default a small sentence model for texts, "none" for
            no pretrained model, or a Hugging Face model by name or folder.
        features: The functions of `(pool, rows)` that a policy of your own was trained with, by name.
        signals: Columns that the policy sees and the learner doesn't: their names, or a dict of values.
        cost: Each row's price: the name of a column, or the values.
        suggestions: Labels that may be wrong, with None for a gap: the name of a column, or the values.
            The aim is then to get the labels of X right, and `predict()` gives the corrected ones.
        find: The class to find, if the aim is to read its rows early and not to train a model.
        recall: With `find`, the share of those rows after which `ask` returns nothing. See `progress`.
        stop: The test that judges the recall: "calibrated" or "hypergeometric". The default is the
            former for a recall of 0.95, and the latter for any other.
    """

    def __init__(
        self,
        X: Any,
        learner: Any = "auto",
        strategy: StrategyLike = "learned",
        seed: int | None = 0,
        *,
        classes: Any = (),
        task: str | Job = "classification",
        embed: str | PathLike[str] | None = None,
        features: FeaturesLike = None,
        signals: Any = (),
        cost: Any = None,
        suggestions: Any = None,
        find: Any = None,
        recall: float | None = None,
        stop: str | None = None,
    ) -> None:
        job = make_job(task, suggestions=suggestions is not None, find=find, recall=recall, stop=stop)
        self.job = job.with_features(features)
        self.task, self.seed = self.job.target.name, settled_seed(seed)
        self.inputs = Inputs.of(X, self.job, classes, embed, signals, cost, suggestions)
        self.strategy = self.inputs.make_strategy(strategy)
        self.learner = self.job.make_learner(learner, self.seed)
        self.data = self.inputs.data.check()
        refuse_sparse_rows(learner, self.data)
        if self.data is not X:
            self.job.target.prepare(self.data)
        self._answers: dict[int, Any] = {}
        self._aside: dict[int, Aside] = {}
        self._history: dict[int, bool] = {}
        self._classes_ever = set(self.inputs.classes)
        self._latest_fit: LazyFit | None = None
        self._latest_ask: dict[int, Pick | None] = {}

    def ask(self, n: int = 10) -> Rows:
        """The next `n` rows to label, or all that are left. They are pending until answered or forgotten."""
        picks: dict[int, Pick] = {}

        def choose(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
            if not isinstance(self.strategy, Policy):
                return self.strategy(pool, n, rng)
            picks.update((pick.row, pick) for pick in self.strategy.picks(pool, n, rng))
            return np.array(list(picks))

        pool = self.pool()
        progress = self.job.objective.progress(pool)
        rows = NO_ROWS.copy() if progress and progress.is_done else next_batch(choose, pool, n, self.seed)
        self._latest_ask = {row: picks.get(row) for row in rows.tolist()}
        self._aside.update(dict.fromkeys(self._latest_ask, "pending"))
        self._history.update(dict.fromkeys(self._latest_ask, True))
        return rows

    def explain(self, rows: Any) -> list[str]:
        """Why the latest `ask` chose these rows, in plain words. A rule gives empty strings."""
        numbers, policy = row_numbers(rows, len(self.data)).tolist(), self.strategy
        if strangers := set(numbers) - self._latest_ask.keys():
            raise MetaalError(f"Row {min(strangers)} is not from the latest `ask`, so its reason is gone.")
        picks = [self._latest_ask[row] for row in numbers]
        if not isinstance(policy, Policy):
            return [""] * len(picks)
        return [policy.explain(pick, self.job.features) if pick else "" for pick in picks]

    def tell(self, rows: Any, answers: Any) -> None:
        """Record labels for any rows, asked for or not. A new answer replaces an old one."""
        told = paired_answers(rows, answers, self.data, self.job.target)
        self._admit_classes(told)
        if any(row not in self._answers or self._answers[row] != label for row, label in told.items()):
            self._latest_fit = None
        for row in told:
            self._aside.pop(row, None)
            self._history.setdefault(row, False)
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
            self._aside.pop(row, None)
            self._history.pop(row, None)
            if self._answers.pop(row, None) is not None:
                self._latest_fit = None

    def predict(self, X: Any = None) -> Array:
        """A label for each row of X, which defaults to the loop's own rows."""
        return self.predictor.predict(self.data if X is None else X)

    def predict_proba(self, X: Any = None) -> Array:
        """Probabilities for each row of X, with one column for each of `classes`."""
        return self.predictor.predict_proba(self.data if X is None else X)

    def save_model(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write `predictor` to a file that `metaal.load_model` opens."""
        self.predictor.save(path, overwrite=overwrite)

    @property
    def predictor(self) -> Predictor:
        """The encoder and the learner, fitted to the answers. Later answers don't change it."""
        fit, target = self._fit(), self.job.target
        if fit.model is None and not self._answers:
            raise MetaalError("There is nothing to predict from yet. Call `ask`, then `tell` some labels.")
        model = fit.model or target.fallback(fit.evidence)
        return Predictor(target.name, self.data.layout, model, fit.evidence.classes)

    @property
    def progress(self) -> Progress | None:
        """How near the job is to its goal; None unless the answers alone can show that."""
        return self.job.objective.progress(self.pool())

    @property
    def classes(self) -> Array:
        """The classes declared or seen, sorted."""
        return class_array(self._fit().evidence.classes)

    @property
    def spent(self) -> float:
        """The cost of the rows that are labeled or rejected; without costs, their number."""
        rows, cost = np.concatenate([self.labeled, self.rejected]), self.inputs.cost
        return len(rows) if cost is None else float(cost[rows].sum())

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
        """The fitted learner, which takes rows as X has them; None while there is too little to learn from.

        If X had to be encoded, that is `predictor`, and the bare learner is its `estimator`.
        """
        model = self._fit().model
        if model is None:
            return None
        return self.predictor if self.data.is_table and not model.reads_originals else model.estimator

    def pool(self) -> Pool:
        """The present state, as a strategy sees it."""
        fit = self._fit()
        get_model = partial(getattr, fit, "model")
        aside = {"rejected": self.rejected, "pending": self.pending, "skipped": self.skipped}
        return self.inputs.pool(fit.evidence, get_model, history=self._history.copy(), **aside)

    def _fit(self) -> LazyFit:
        if self._latest_fit is None:
            self._latest_fit = LazyFit(self.job.objective, self.learner, self.inputs.evidence(self._answers))
        return self._latest_fit

    def _admit_classes(self, told: dict[int, Any]) -> None:
        """Counts the classes that stand only once all that ever occurred are too many."""
        new = self.job.target.classes_among(told.values()) - self._classes_ever
        if len(self._classes_ever) + len(new) > MAX_CLASSES:
            self.inputs.evidence(self._answers | told)
        self._classes_ever |= new

    def _rows(self, state: Aside) -> Rows:
        return np.array(sorted(row for row, its in self._aside.items() if its == state), np.intp)

    def _set_aside(self, rows: Any, state: Aside) -> None:
        numbers = row_numbers(rows, len(self.data)).tolist()
        if labeled := [row for row in numbers if row in self._answers]:
            raise MetaalError(f"Row {labeled[0]} has a label. To drop it, call forget({labeled[0]}) first.")
        self._aside.update(dict.fromkeys(numbers, state))
        for row in numbers:
            self._history.setdefault(row, state == "pending")
