"""One class for each row."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from metaal.arrays import Array, top_two_columns
from metaal.data import Data
from metaal.learners import LEARNERS, Model
from metaal.learners.classes import class_array, class_numbers, is_class, plain_values
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import adopt_model, adopt_proba, fit_classifier, fitting_labels, require_scores
from metaal.learners.model import Constant
from metaal.targets.target import Target, bad_label

TORN = 0.2
"""A prediction is hedged if its log odds are under this share of the mean."""


# The metrics are written in numpy, because training calls them millions of times.
def accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    return float(np.average(truth == predicted, weights=weights))


def balanced_accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    hits, actual, _ = _class_counts(truth, predicted, weights)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def macro_f1(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    hits, actual, claimed = _class_counts(truth, predicted, weights)
    present = actual + claimed > 0
    return float(np.mean(2 * hits[present] / (actual + claimed)[present]))


def _class_counts(truth: Array, predicted: Array, weights: Array | None) -> list[Array]:
    size = max(truth.max(), predicted.max()) + 1
    hits = (truth == predicted) * (1 if weights is None else weights)
    counted = (truth, hits), (truth, weights), (predicted, weights)
    return [np.bincount(labels, shares, size) for labels, shares in counted]


def hedged_predictions(proba: Array) -> tuple[Array, Array]:
    """The likeliest column of each row, then the runner-up of each, and the share that each gets."""
    columns = top_two_columns(proba)
    first, second = proba[np.arange(len(proba)), columns] + 0.02
    log_odds = np.log(first / second, dtype=np.float32)
    sureness = np.minimum(log_odds / (TORN * log_odds.mean() + 1e-9), 1)
    return columns.ravel(), np.concatenate([1 + sureness, 1 - sureness]) / 2


METRICS: dict[str, Callable[..., float]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "macro_f1": macro_f1,
}


class Classification(Target):
    """A label is a string or a number, and `y` holds its position among the classes."""

    name = "classification"
    estimator_type = "classifier"
    learners: ClassVar = LEARNERS[name]
    metrics: ClassVar = METRICS
    rewards: ClassVar = METRICS
    awkward_labels: ClassVar = {
        "no labels": [],
        "one label": [1],
        "ten equal labels": [1] * 10,
        "two different labels": [0, 1],
        "classes with one label each": ["a", "b", "c"] * 6 + ["d", "e"],
    }

    def check(self, labels: Any, rows: Sequence[int] | None = None, data: Data | None = None) -> list[Any]:
        values = plain_values(labels)
        for position, label in enumerate(values):
            if isinstance(label, list | tuple | set | dict):
                advice = 'For several tags in a row use task="multilabel", and for spans task="entities".'
                raise bad_label(position, rows, label, f"a class is a string or a number. {advice}")
            if not is_class(label):
                advice = "To leave a row without one, skip or reject it."
                raise bad_label(position, rows, label, f"a label is a string or a number. {advice}")
        return values

    def classes_in(self, label: Any) -> list[Any]:
        return [label]

    def classes_among(self, labels: Iterable[Any]) -> set[Any]:
        return set(labels)

    def renamed(self, label: Any, names: Mapping[Any, Any]) -> Any:
        return names.get(label, label)

    def parse(self, cell: Any, text: str | None = None) -> Any:
        return str(cell).strip()

    def encode(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        return class_numbers(labels, classes)

    def decode(self, y: Array, classes: Sequence[Any]) -> Array:
        return class_array(classes)[y]

    def recode(self, y: Array, classes: Sequence[Any], more_classes: Sequence[Any]) -> Array:
        return class_numbers(classes or more_classes, more_classes)[y]

    def numbered_classes(self, y: Array) -> list[Any]:
        return list(range(int(y.max(initial=0)) + 1))

    def check_learner(self, learner: Any) -> None:
        require_scores(learner)

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        return fit_classifier(learner, evidence)

    def fallback(self, evidence: Evidence) -> Model:
        only = evidence.y[:1] if len(evidence.y) else np.zeros(1, np.intp)
        classes = evidence.classes or [0]
        return Constant(fitting_labels(classes)[only], len(classes), only, reads_originals=False)

    def adopt(self, model: Any, proba: Any, data: Data, labels: list[Any]) -> tuple[Model, list[Any]]:
        return adopt_model(model, labels) if proba is None else adopt_proba(proba, len(data), labels)

    def predict(self, model: Model, data: Data, classes: Sequence[Any]) -> Array:
        return np.searchsorted(fitting_labels(classes), super().predict(model, data, classes))

    def likelihood(self, model: Model, data: Data, y: Array) -> Array:
        return self.predict_proba(model, data)[np.arange(len(y)), y]

    def smooth_score(self, reward: str, model: Model, data: Data, y: Array, classes: Sequence[Any]) -> float:
        """A prediction near a class boundary counts in part for each of the two classes."""
        columns, shares = hedged_predictions(self.predict_proba(model, data))
        return METRICS[reward](np.tile(y, 2), columns, shares)


TARGET = Classification()
