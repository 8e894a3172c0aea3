"""The features that depend on the model, and so stay fixed while a batch is picked."""

import numpy as np

from metaal.arrays import Array, top_two
from metaal.features.geometry import squared_distances
from metaal.features.opinion import Opinion
from metaal.features.scene import Process, Scene

Columns = dict[str, Array | float]
FAR = np.float32(8)


def model_features(scene: Scene, opinion: Opinion, ranks: Array, y: Array) -> Columns:
    """`y` holds all labels, of which the scene may have a sample."""
    proba = scene.proba[scene.candidates]
    predicted = scene.predicted[scene.candidates]
    runner_up = np.where(predicted[:, None] == np.arange(proba.shape[1]), -1, proba).argmax(1)
    return {
        **_uncertainty(scene, ranks),
        **_opinions(scene, opinion, predicted, runner_up),
        **_classes(scene, opinion, y, predicted, runner_up),
        **_placement(scene, predicted),
    }


def rival_reduction(scene: Scene, linear: Process, weights: Array) -> Array:
    """A label says most about the rows that are torn between the same classes."""
    proba = scene.proba[scene.references]
    directions = proba / np.linalg.norm(proba, axis=1, keepdims=True)
    shared = linear.covariance * (directions[scene.candidates] @ directions.T)
    np.fill_diagonal(shared, 0)
    gains = (shared * shared) @ weights / (np.abs(linear.covariance.diagonal()) + linear.noise)
    return gains / (gains.max() + 1e-12)


def _uncertainty(scene: Scene, ranks: Array) -> Columns:
    proba, margins = scene.proba[scene.candidates], scene.first - scene.second
    nearby_first, nearby_second = top_two(scene.neighbors @ scene.proba[scene.references])
    return {
        "confidence": scene.first[scene.candidates],
        "margin": margins[scene.candidates],
        "entropy": -(proba * np.log(proba + 1e-9)).sum(1) / np.log(proba.shape[1]),
        "margin_rank": np.log(ranks[scene.candidates] + 0.01) / 2 + 1,
        "nearby_margin": nearby_first - nearby_second,
        "mean_margin": scene.weights @ margins[scene.references],
        "fit": _at(scene.proba[scene.labeled], scene.y).sum() / max(len(scene.y), 1),
    }


def _opinions(scene: Scene, opinion: Opinion, predicted: Array, runner_up: Array) -> Columns:
    other = opinion.proba[scene.candidates]
    return {
        "second_opinion": _at(other, predicted) - _at(other, runner_up),
        "second_doubt": 1 - (other**2).sum(1),
        "disagreement": np.abs(other - scene.proba[scene.candidates]).sum(1),
        "nearby_error": scene.neighbors @ error_chances(scene, opinion),
        "predictability": opinion.predictability,
        "forest_gap": 2 * opinion.forest_gap,
    }


def error_chances(scene: Scene, opinion: Opinion) -> Array:
    """For each reference row, the chance that the model is wrong."""
    return 1 - _at(opinion.proba, scene.predicted[scene.references])


def _classes(scene: Scene, opinion: Opinion, y: Array, predicted: Array, runner_up: Array) -> Columns:
    n_classes = scene.proba.shape[1]
    counts = np.bincount(y, minlength=n_classes)
    of_labels = (counts + 0.5) / (counts + 0.5).sum()
    of_pool, of_pool_by_opinion = (
        np.bincount(classes, scene.weights, n_classes) + 0.1 / n_classes
        for classes in (scene.predicted[scene.references], opinion.proba.argmax(1))
    )
    expected = (of_pool_by_opinion + scene.weights @ opinion.proba) / 2
    return {
        "class_balance": np.log(of_labels / of_pool)[predicted],
        "class_share": np.log(of_labels * n_classes)[predicted],
        "runner_up_share": np.log(of_labels * n_classes)[runner_up],
        "class_shortfall": 2 * opinion.proba[scene.candidates] @ np.log(expected / of_pool),
        "classes": np.log(max(2, int(np.count_nonzero(counts)))) / 2,
        "largest_share": of_pool.max(),
    }


def _placement(scene: Scene, predicted: Array) -> Columns:
    distances, same = (
        scene.focused_distances.anchors[: len(scene.y), scene.candidates],
        scene.y[:, None] == predicted,
    )
    to_same, to_other = (np.sqrt(distances.min(0, initial=FAR, where=mask)) for mask in (same, ~same))
    members = scene.proba[scene.references].T ** 2 * scene.weights
    centers = members @ scene.focused[scene.references] / (members.sum(1, keepdims=True) + 1e-9)
    to_center = _at(squared_distances(scene.focused[scene.candidates], centers), predicted)
    return {
        "neighbor_contrast": 2 * (to_same - to_other) / (to_same + to_other + 1e-6),
        "center_distance": np.log(to_center / (to_center.mean() + 1e-6) + 0.05),
    }


def _at(table: Array, columns: Array) -> Array:
    return table[np.arange(len(table)), columns]
