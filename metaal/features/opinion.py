"""A second opinion on the reference rows. Where it differs from the model, the model is often wrong."""

from dataclasses import dataclass

import numpy as np

from metaal.arrays import Array
from metaal.features.scene import Process, Scene
from metaal.learners.quick_forest import QuickForest

TREES = 24


@dataclass(frozen=True, eq=False)
class Opinion:
    proba: Array
    trust: float = 0
    """The share of the labels that it has seen. For the rest, it defers to the model."""
    predictability: float = 0
    forest_gap: float = 0


def second_opinion(scene: Scene, process: Process, n_labeled: int, rng: np.random.Generator) -> Opinion:
    own, y = scene.proba[scene.references], scene.y
    if not len(y) or y.min() == y.max():
        return Opinion(own)
    forest = QuickForest(TREES, int(rng.integers(2**31))).fit(scene.points[scene.labeled], y)
    votes = np.zeros_like(own)
    votes[:, forest.classes_] = forest.predict_proba(scene.points[scene.references])
    smooth, predictability = _process_opinion(process, y, own.shape[1])
    gap = scene.weights @ (np.abs(own - votes) - np.abs(own - smooth))
    trust = len(y) / n_labeled
    return Opinion(trust * (votes + smooth) / 2 + (1 - trust) * own, trust, predictability, float(gap.sum()))


def _process_opinion(process: Process, y: Array, n_classes: int) -> tuple[Array, float]:
    """Probabilities, and the leave-one-out accuracy, which has a closed form."""
    targets = (y[:, None] == np.arange(n_classes)).astype(np.float32)
    # The labeled rows are the first anchors, so this corner of the whitener is theirs alone.
    prior, inverse = targets.mean(0), process.whitener[: len(y), : len(y)]
    whitened_targets = inverse @ (targets - prior)
    odds = np.maximum(process.whitened[: len(y)].T @ whitened_targets + prior, 1e-3) ** 2
    left_out = targets - (inverse.T @ whitened_targets) / (inverse**2).sum(0)[:, None]
    return odds / odds.sum(1, keepdims=True), float(np.mean(left_out.argmax(1) == y))
