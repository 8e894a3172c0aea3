"""The features that depend on the model, and so stay fixed while a batch is picked."""

import numpy as np

from metaal.arrays import Array, top_two
from metaal.features.opinion import Opinion
from metaal.features.scene import Process, Scene
from metaal.points import squared_distances, squared_norms

Columns = dict[str, Array | float]
FAR = np.float32(8)


def model_features(scene: Scene, opinion: Opinion, ranks: Array, y: Array) -> Columns:
    """`y` holds all labels, of which the scene may have a sample."""
    return {
        **_uncertainty(scene, ranks),
        **_opinions(scene, opinion),
        **_standing(scene, opinion),
        **_classes(scene, opinion, y),
        **_placement(scene, opinion),
    }


def rival_reduction(scene: Scene, linear: Process, weights: Array) -> Array:
    """A label says most about the rows that are torn between the same classes."""
    proba = scene.proba[scene.references]
    directions = proba / np.sqrt(squared_norms(proba))[:, None]
    shared = linear.covariance * (directions[scene.candidates] @ directions.T)
    np.fill_diagonal(shared, 0)
    gains = (shared * shared) @ weights / (np.abs(linear.covariance.diagonal()) + linear.noise)
    return gains / (gains.max() + 1e-12)


def error_chances(scene: Scene, opinion: Opinion) -> Array:
    """For each reference row, the chance that the model is wrong."""
    return 1 - _at(opinion.proba, scene.predicted[scene.references])


def lead(scene: Scene, proba: Array) -> Array:
    """How far `proba` puts the model's predicted class ahead of its runner-up."""
    return _at(proba, scene.predicted[: len(proba)]) - _at(proba, scene.runner_up[: len(proba)])


def tamed(values: Array) -> Array:
    """Signed values of any size, brought to about 1 without letting the largest dominate."""
    return np.arcsinh(values * (len(values) / (np.abs(values).sum() + 1e-9))) / 2


def _uncertainty(scene: Scene, ranks: Array) -> Columns:
    proba, margins = scene.proba[scene.candidates], scene.first - scene.second
    nearby_first, nearby_second = top_two(scene.neighbors @ scene.proba[scene.references])
    return {
        "confidence": scene.first[scene.candidates],
        "margin": margins[scene.candidates],
        "entropy": np.einsum("ij,ij->i", proba, np.log(proba + 1e-9)) / -np.log(proba.shape[1]),
        "margin_rank": np.log(ranks[scene.candidates] + 0.01) / 2 + 1,
        "nearby_margin": nearby_first - nearby_second,
        "mean_margin": scene.weights @ margins[scene.references],
        "fit": _at(scene.proba[scene.labeled], scene.y).sum() / max(len(scene.y), 1),
    }


def _opinions(scene: Scene, opinion: Opinion) -> Columns:
    own, errors = scene.candidates, error_chances(scene, opinion)
    first, second = top_two(opinion.proba)
    gaps = np.einsum("ij->i", np.abs(opinion.proba - scene.proba[scene.references]))
    voices = np.array(
        [one[own] for one in (opinion.votes, opinion.smooth.proba, opinion.local.proba, opinion.linear.proba)]
    )
    voices -= voices.mean(0)
    return {
        "second_opinion": lead(scene, opinion.proba[own]),
        "second_margin": first[own] - second[own],
        "second_doubt": 1 - squared_norms(opinion.proba[own]),
        "second_discord": np.sqrt(np.einsum("mij,mij->i", voices, voices)),
        "disagreement": gaps[own],
        "nearby_error": scene.neighbors @ errors,
        "mean_disagreement": scene.weights @ gaps,
        "regret": 5 * scene.weights @ (first - 1 + errors),
    }


def _standing(scene: Scene, opinion: Opinion) -> Columns:
    """What kind of task and model this is."""
    own, y, n = scene.proba[scene.references], scene.y, max(len(scene.y), 1)
    gap = scene.weights @ (np.abs(own - opinion.votes) - np.abs(own - opinion.smooth.proba))
    return {
        "predictability": np.count_nonzero(opinion.smooth.left_out.argmax(1) == y) / n,
        "lift": (np.count_nonzero(opinion.left_out.argmax(1) == y) - np.bincount(y).max(initial=0)) / n,
        "curvature": 4 * max(opinion.linear.loss - min(opinion.smooth.loss, opinion.local.loss), 0),
        "forest_gap": 2 * gap.sum(),
    }


def _classes(scene: Scene, opinion: Opinion, y: Array) -> Columns:
    n_classes, likely = scene.proba.shape[1], opinion.proba[scene.candidates]
    predicted, runner_up = scene.predicted[scene.candidates], scene.runner_up[scene.candidates]
    counts = np.bincount(y, minlength=n_classes)
    of_labels = (counts + 0.5) / (len(y) + 0.5 * n_classes)
    of_pool, of_pool_by_opinion = (
        np.bincount(classes, scene.weights, n_classes) + 0.1 / n_classes
        for classes in (scene.predicted[scene.references], opinion.proba.argmax(1))
    )
    expected = (of_pool_by_opinion + scene.weights @ opinion.proba) / 2
    misses = np.bincount(scene.y, 1 - _at(opinion.left_out, scene.y), n_classes)
    return {
        "class_balance": np.log(of_labels / of_pool)[predicted],
        "class_share": np.log(of_labels * n_classes)[predicted],
        "runner_up_share": np.log(of_labels * n_classes)[runner_up],
        "class_shortfall": 2 * likely @ np.log(expected / of_pool),
        "class_difficulty": likely @ ((misses + 0.5) / (np.bincount(scene.y, minlength=n_classes) + 1)),
        "classes": np.log(max(2, int(np.count_nonzero(counts)))) / 2,
        "singletons": 2 * np.count_nonzero(counts == 1) / max(len(y), 1),
        "largest_share": of_pool.max(),
    }


def _placement(scene: Scene, opinion: Opinion) -> Columns:
    predicted = scene.predicted[scene.candidates]
    distances = scene.focused_distances.anchors[: len(scene.y), scene.candidates]
    same = scene.y[:, None] == predicted
    to_same, to_other = (
        np.sqrt(np.where(mask, distances, FAR).min(0, initial=FAR)) for mask in (same, ~same)
    )
    to_center = _at(_to_centers(scene, scene.focused, scene.proba[scene.references]), predicted)
    nearest, next_nearest = top_two(-_to_centers(scene, scene.points, opinion.proba))
    return {
        "neighbor_contrast": 2 * (to_same - to_other) / (to_same + to_other + 1e-6),
        "center_distance": np.log(to_center / (to_center.mean() + 1e-6) + 0.05),
        "center_contrast": tamed(nearest - next_nearest),
    }


def _to_centers(scene: Scene, points: Array, proba: Array) -> Array:
    """From each candidate to the center of each class."""
    members = proba.T**2 * scene.weights
    centers = members @ points[scene.references] / (members.sum(1, keepdims=True) + 1e-9)
    return squared_distances(points[scene.candidates], centers)


def _at(table: Array, columns: Array) -> Array:
    return table[np.arange(len(table)), columns]
