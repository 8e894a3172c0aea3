"""A second opinion on the reference rows. Where it differs from the model, the model is often wrong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array
from metaal.features.geometry import whitener
from metaal.features.scene import NOISE, Process, Scene
from metaal.learners.quick_forest import QuickForest

TREES, FOREST_SHARE, LINEAR_NOISE = 24, 0.35, 0.5


class Member(NamedTuple):
    """A Gaussian process, fitted to the labels."""

    proba: Array
    left_out: Array
    """For each labeled row, the probabilities had it been left out, which have a closed form."""
    loss: float
    """The mean squared error of those."""


@dataclass(frozen=True, eq=False)
class Opinion:
    proba: Array
    trust: float
    """The share of the labels that it has seen. For the rest, it defers to the model."""
    left_out: Array
    votes: Array
    """The forest's."""
    smooth: Member
    local: Member
    linear: Member


def second_opinion(scene: Scene, process: Process, n_labeled: int, rng: np.random.Generator) -> Opinion:
    """A forest, and three Gaussian processes that count the more, the better they predict left-out labels."""
    own, y = scene.proba[scene.references], scene.y
    if not len(y) or y.min() == y.max():
        # A model that the user fitted elsewhere may come with too few labels to doubt it.
        echo = Member(own, scene.proba[scene.labeled], 0)
        return Opinion(own, 0, echo.left_out, own, echo, echo, echo)
    forest = QuickForest(TREES, int(rng.integers(2**31))).fit(scene.points[scene.labeled], y)
    votes = np.zeros_like(own)
    votes[:, forest.classes_] = forest.predict_proba(scene.points[scene.references])

    # The labeled rows are the first anchors, so this corner of the whitener is theirs alone.
    members = [_member(scene, process.anchors, process.whitener[: len(y), : len(y)])]
    for kernel, noise in ((scene.local_kernel.anchors, NOISE), (scene.linear_kernel.anchors, LINEAR_NOISE)):
        members.append(_member(scene, kernel, whitener(kernel[: len(y), scene.labeled], noise)))
    probas, left_outs, losses = map(np.array, zip(*members, strict=True))
    merits = np.exp(-2 * len(y) ** 0.5 * (losses - losses.min()), dtype=np.float32)
    blend, left_out = (np.einsum("m,mij->ij", merits / merits.sum(), part) for part in (probas, left_outs))
    trust = len(y) / n_labeled
    proba = trust * (FOREST_SHARE * votes + (1 - FOREST_SHARE) * blend) + (1 - trust) * own
    return Opinion(proba, trust, left_out, votes, *members)


def _member(scene: Scene, kernel: Array, inverse_root: Array) -> Member:
    targets = (scene.y[:, None] == np.arange(scene.proba.shape[1])).astype(np.float32)
    prior, kernel = targets.mean(0), kernel[: len(targets), scene.references]
    solved = inverse_root.T @ (inverse_root @ (targets - prior))
    left_out = _as_proba(targets - solved / np.einsum("ij,ij->j", inverse_root, inverse_root)[:, None])
    errors = (left_out - targets).ravel()
    return Member(_as_proba(kernel.T @ solved + prior), left_out, float(errors @ errors) / len(targets))


def _as_proba(means: Array) -> Array:
    odds = np.maximum(means, 1e-3) ** 2
    return odds / np.einsum("ij->i", odds)[:, None]
