"""Finding the rows of one class while reading few of the others."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, Rows
from metaal.errors import MetaalError, unknown
from metaal.learners import Model
from metaal.learners.classes import is_class
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import fitting_labels
from metaal.objectives.finding_progress import FindingProgress
from metaal.objectives.objective import MetricLike, Objective, Outcome
from metaal.objectives.recall import STOPS, Reading
from metaal.pool import Pool
from metaal.targets import Metric

HALF_WORTH_AFTER = 200
"""For `early_recall`, a relevant row counts half when so many rows were read before it."""


def recall(relevant: Array, worth: Array) -> float:
    """The share of the relevant rows that were read. `worth` is above 0 for the rows that were."""
    return early_recall(relevant, worth > 0)


def early_recall(relevant: Array, worth: Array) -> float:
    """The recall, with each row counting for less the later it was read."""
    return float(worth[relevant == 1].sum() / max(relevant.sum(), 1))


def _screening_svm(seed: int) -> Any:
    from metaal.learners.screening import ScreeningSVM

    return ScreeningSVM()


@dataclass(frozen=True)
class Finding(Objective):
    """Rewards reading the rows of the class `find` early, and is done once `recall` of them are found."""

    find: Any
    recall: float | None = None
    stop: str | None = None

    has_test_set = False
    has_row_gains = True

    def __post_init__(self) -> None:
        if not is_class(self.find):
            raise MetaalError(f"`find` is {self.find!r}. Give the one class to find: a string or a number.")
        if self.recall is not None and not (isinstance(self.recall, Real) and 0 < self.recall <= 1):
            raise MetaalError(f"`recall` is {self.recall!r}. Give a share above 0 and up to 1, such as 0.95.")
        if self.stop is not None and self.stop not in STOPS:
            raise unknown("stop", self.stop, STOPS)

    @property
    def learners(self) -> Mapping[str, Callable[[int], Any]]:
        return {**self.target.learners, "auto": _screening_svm}

    @property
    def metrics(self) -> Mapping[str, Metric]:
        return {"recall": recall}

    @property
    def rewards(self) -> Mapping[str, Metric]:
        return {"early_recall": early_recall, "recall": recall}

    @property
    def classes(self) -> list[Any]:
        return [self.find]

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        """None until a relevant and another row are known. The default learner also reads the description."""
        relevant = is_class_of(self.find, evidence.y, evidence.classes)
        if relevant.all() or not relevant.any():
            return None
        if not getattr(learner, "seeks_one_class", False):
            return super().fit(learner, evidence)
        names, number = fitting_labels(evidence.classes), evidence.classes.index(self.find)
        X = with_description(self.find, evidence, evidence.rows)
        y = np.append(evidence.y, np.full(X.shape[0] - len(evidence.y), number))
        estimator = replace(learner, relevant=names[number]).fit(X, names[y])
        return Model(estimator, len(names), np.unique(y), reads_originals=False, targets=names[evidence.y])

    def progress(self, pool: Pool) -> FindingProgress:
        history = dict.fromkeys(pool.evidence.order.tolist(), False) if pool.history is None else pool.history
        rows = np.fromiter(history, np.intp, len(history))
        asked = np.fromiter(history.values(), bool, len(history))
        is_labeled = np.isin(rows, pool.labeled, kind="table")
        y = pool.y[np.searchsorted(pool.labeled, rows[is_labeled])]
        reading = Reading(
            relevant=is_class_of(self.find, y, pool.evidence.classes),
            asked=asked[is_labeled],
            n_unread=pool.n_open + len(pool.pending),
            n_skipped=len(pool.skipped),
        )
        return FindingProgress(reading, self.find, self.recall, self.stop, len(pool.pending))

    def compared(self, outcome: Outcome) -> tuple[Array, Array]:
        """For each row of the pool, 1 if it is relevant; and what its place is worth, or 0 if unread."""
        order, worth = outcome.evidence.order, np.zeros(len(outcome.y_pool))
        worth[order] = HALF_WORTH_AFTER / (HALF_WORTH_AFTER + np.arange(len(order)))
        return is_class_of(self.find, outcome.y_pool, outcome.classes).astype(int), worth

    def trial_score(self, outcome: Outcome, reward: MetricLike) -> float:
        return self.score(outcome, reward)

    def row_gains(self, outcome: Outcome, rows: Rows) -> Array:
        return is_class_of(self.find, outcome.y_pool[rows], outcome.classes).astype(float)

    def _measure(self, metric: MetricLike, truth: Array, predicted: Array, classes: list[Any]) -> float:
        """A user's metric is given 1 for each row that is relevant, and 1 for each that was read."""
        given = predicted if isinstance(metric, str) else (predicted > 0).astype(int)
        return super()._measure(metric, truth, given, [0, 1])


def is_class_of(name: Any, y: Array, classes: list[Any]) -> Array:
    """A mask of the labels that are of the class `name`. `y` holds positions among `classes`."""
    return y == (classes.index(name) if name in classes else -1)


def with_description(find: Any, evidence: Evidence, rows: Rows) -> Matrix:
    """The rows as numbers; then, if the class is described and the rows have text, the description."""
    X, encoder = evidence.data.numbers(rows), evidence.data.encoder
    if find not in evidence.descriptions or encoder is None or not encoder.text_columns:
        return X
    described = _encoded_text(encoder, evidence.descriptions[find])
    return (
        sparse.vstack([X, described], format="csr")
        if sparse.issparse(X)
        else np.vstack([X, described.toarray()])
    )


@lru_cache(maxsize=4)
def _encoded_text(encoder: Any, text: str) -> Matrix:
    return sparse.csr_matrix(encoder.transform_texts([text]))
