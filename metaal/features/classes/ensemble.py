"""A second opinion on the reference rows. Where it differs from the model, the model is often wrong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, in_columns
from metaal.features import shared
from metaal.features.classes.context import ClassContext
from metaal.features.classes.processes import NOISE, smooth_process
from metaal.learners.gaussian_process import GaussianProcess
from metaal.learners.quick_forest import QuickForest

TREES, FOREST_SHARE, LINEAR_NOISE = 24, 0.35, 0.5


class Member(NamedTuple):
    """A Gaussian process, fitted to the labels."""

    proba: Array
    left_out: Array
    """For each labeled row, the probabilities had it been left out."""
    loss: float
    """The Brier score of those."""


@dataclass(frozen=True, eq=False)
class Ensemble:
    proba: Array
    trust: float
    """The share of the labels that it has seen. For the rest, it defers to the model."""
    left_out: Array
    votes: Array
    """The forest's."""
    smooth: Member
    local: Member
    linear: Member


@shared
def ensemble(context: ClassContext) -> Ensemble:
    """A forest, and three Gaussian processes that count the more, the better they predict left-out labels."""
    own, y = context.proba[context.references], context.y
    if not len(y) or y.min() == y.max():
        # A model that the user fitted elsewhere may come with too few labels to doubt it.
        echo = Member(own, context.proba[context.labeled], 0)
        return Ensemble(own, 0, echo.left_out, own, echo, echo, echo)
    votes, members = _forest_votes(context), _members(context)
    probas, left_outs, losses = map(np.array, zip(*members, strict=True))
    merits = np.exp(-2 * len(y) ** 0.5 * (losses - losses.min()), dtype=np.float32)
    blend, left_out = (np.einsum("m,mij->ij", merits / merits.sum(), part) for part in (probas, left_outs))
    trust = len(y) / len(context.pool.labeled)
    proba = trust * (FOREST_SHARE * votes + (1 - FOREST_SHARE) * blend) + (1 - trust) * own
    return Ensemble(proba, trust, left_out, votes, *members)


@shared
def error_chances(context: ClassContext) -> Array:
    """For each reference row, the chance that the model is wrong."""
    return 1 - in_columns(ensemble(context).proba, context.predicted[context.references])


@shared
def gaps(context: ClassContext) -> Array:
    """For each reference row, the L1 distance between the two opinions."""
    return np.einsum("ij->i", np.abs(ensemble(context).proba - context.proba[context.references]))


@shared
def doubt_weights(context: ClassContext) -> Array:
    """Weights of the reference rows that favor a small margin."""
    weights = context.weights * (1.001 - context.first + context.second)[context.references] ** 2
    return weights / weights.sum()


@shared
def error_weights(context: ClassContext) -> Array:
    """Weights of the reference rows that favor the model's likely errors."""
    if not context.has_model:
        return doubt_weights(context)
    weights = context.weights * (error_chances(context) + 0.01) ** 2
    return weights / weights.sum()


def lead(context: ClassContext, proba: Array) -> Array:
    """How far `proba` puts the model's predicted class ahead of its runner-up."""
    predicted, runner_up = context.predicted[: len(proba)], context.runner_up[: len(proba)]
    return in_columns(proba, predicted) - in_columns(proba, runner_up)


def _forest_votes(context: ClassContext) -> Array:
    forest = QuickForest(TREES, int(context.rng.integers(2**31)))
    forest.fit(context.points[context.labeled], context.y)
    votes = np.zeros_like(context.proba[context.references])
    votes[:, forest.classes_] = forest.predict_proba(context.points[context.references])
    return votes


def _members(context: ClassContext) -> list[Member]:
    smooth, n = smooth_process(context), len(context.y)
    members = [_member(context, smooth.anchors, smooth.observed.first(n))]
    for kernel, noise in ((context.local_kernel, NOISE), (context.linear_kernel, LINEAR_NOISE)):
        process = GaussianProcess.observed(kernel.anchors[:n, context.labeled], noise)
        members.append(_member(context, kernel.anchors, process))
    return members


def _member(context: ClassContext, kernel: Array, process: GaussianProcess) -> Member:
    targets = (context.y[:, None] == np.arange(context.n_classes)).astype(np.float32)
    prior = targets.mean(0)
    means = prior + process.mean(kernel[: len(targets), context.references], targets - prior)
    left_out = _as_proba(prior + process.left_out_mean(targets - prior))
    errors = (left_out - targets).ravel()
    return Member(_as_proba(means), left_out, float(errors @ errors) / len(targets))


def _as_proba(means: Array) -> Array:
    odds = np.maximum(means, 1e-3) ** 2
    return odds / np.einsum("ij->i", odds)[:, None]
