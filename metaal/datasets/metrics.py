"""How good predictions are. Written in numpy, because a simulation calls them after every round."""

from collections.abc import Callable

import numpy as np

from metaal.arrays import Array, TaskKind


def accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    return float(np.average(truth == predicted, weights=weights))


def balanced_accuracy(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    hits, actual, _ = _class_counts(truth, predicted, weights)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def macro_f1(truth: Array, predicted: Array, weights: Array | None = None) -> float:
    hits, actual, claimed = _class_counts(truth, predicted, weights)
    present = actual + claimed > 0
    return float(np.mean(2 * hits[present] / (actual + claimed)[present]))


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((truth - predicted) ** 2)))


def _class_counts(truth: Array, predicted: Array, weights: Array | None) -> list[Array]:
    size = max(truth.max(), predicted.max()) + 1
    hits = (truth == predicted) * (1 if weights is None else weights)
    counted = (truth, hits), (truth, weights), (predicted, weights)
    return [np.bincount(labels, shares, size) for labels, shares in counted]


CLASSIFICATION_METRICS: dict[str, Callable[..., float]] = {
    "accuracy": accuracy,
    "balanced_accuracy": balanced_accuracy,
    "macro_f1": macro_f1,
}


def explained_spread(truth: Array, predicted: Array) -> float:
    """RMSE on a scale that all tasks share: 0 for the best constant, 1 for no error."""
    return 1 - rmse(truth, predicted) / float(truth.std() or 1)


REWARDS: dict[TaskKind, dict[str, Callable[[Array, Array], float]]] = {
    "classification": CLASSIFICATION_METRICS,
    "regression": {"explained_spread": explained_spread},
}
