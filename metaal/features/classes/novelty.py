"""How far a row is from those that are taken, as in core-set selection (Sener and Savarese 2018)."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group
from metaal.features.classes.context import FAR, ClassContext
from metaal.features.classes.coverage import medoid_coverage
from metaal.features.classes.variance import linear_posterior, smooth_posterior

NOVELTY = Group("novelty", "at a useful distance from the rows taken so far")
REJECTIONS = Group("rejections", "unlike the rejected rows")


@NOVELTY.feature(follows_picks=True)
def variance(context: ClassContext) -> Array:
    """The log of the Gaussian process's variance at the row."""
    return np.log(smooth_posterior(context).variance + 0.02) / 2 + 1


@NOVELTY.feature(follows_picks=True)
def linear_variance(context: ClassContext) -> Array:
    """The log of the linear model's relative variance at the row."""
    variances = linear_posterior(context).variance
    return np.log(variances * (len(variances) / variances.sum()) + 0.02)


@NOVELTY.feature(follows_picks=True)
def novelty(context: ClassContext) -> Array:
    """The log of the distance to the nearest taken row, over that to the neighbors."""
    return np.log(np.minimum(_to_taken(context)[context.candidates], 4) / context.reach + 0.1)


@NOVELTY.feature(follows_picks=True)
def nearby_novelty(context: ClassContext) -> Array:
    """The same, for the row and its neighbors."""
    return np.log((context.neighbors @ _to_taken(context) + 1e-3) / context.reach)


@NOVELTY.feature(follows_picks=True)
def remoteness(context: ClassContext) -> Array:
    """The log of their distance to the nearest taken row, over the pool's mean."""
    distances = _to_taken(context)
    return np.log(context.neighbors @ distances / (context.weights @ distances + 1e-6) + 0.05)


@NOVELTY.feature(follows_picks=True)
def pick_distance(context: ClassContext) -> Array:
    """The distance to the nearest row that is picked or pending."""
    return np.sqrt(context.to_pick)


@NOVELTY.feature(needs_model=True, follows_picks=True)
def same_class_picks(context: ClassContext) -> Array:
    """How many of the last nine picks have the same predicted class."""
    counts = np.bincount(context.recent_classes, minlength=context.n_classes)
    return counts[context.predicted[context.candidates]] / 3


@REJECTIONS.feature()
def rejected_likeness(context: ClassContext) -> Array:
    """How much the row is like the rejected rows rather than the labeled ones, by kernel ridge regression."""
    return context.shortlist.rejected_likeness[context.candidates]


def _to_taken(context: ClassContext) -> Array:
    """Each reference row's squared distance to the nearest row that is labeled, pending or picked."""
    return FAR - medoid_coverage(context).cover
