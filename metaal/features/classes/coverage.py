"""How well a row stands for the others. A gain is relative to the largest among the open candidates."""

import numpy as np

from metaal.arrays import Array, in_columns, top_two
from metaal.features import Group, shared
from metaal.features.classes.context import FAR, ClassContext, Pairs
from metaal.features.classes.ensemble import doubt_weights, ensemble, error_weights
from metaal.features.gains import Coverage, relative
from metaal.features.geometry import squashed
from metaal.points import similarity, squared_distances, squared_norms

COVERAGE = Group("coverage", "typical of many unlabeled rows")


@shared
def wide_coverage(context: ClassContext) -> Coverage:
    kernel = context.local_kernel
    cover = kernel.anchors[:, context.references].max(0, initial=0)
    return Coverage(kernel.between, cover, np.stack([doubt_weights(context), context.weights]))


@shared
def close_coverage(context: ClassContext) -> Coverage:
    """By the distance between the rows plus the Hellinger distance between their probabilities."""
    distances = Pairs(*map(np.add, context.focused_distances, context.distances(np.sqrt(context.proba))))
    width = 0.3 * context.usual_reach + 0.2 * context.spacing
    cover = similarity(distances.anchors[:, context.references].min(0, initial=FAR), width)
    weights = np.stack([doubt_weights(context), error_weights(context)])
    return Coverage(similarity(distances.between, width), cover, weights)


@shared
def medoid_coverage(context: ClassContext) -> Coverage:
    """With the negative squared distance as the similarity, a gain is the greedy step of k-medoids."""
    distances = context.plain_distances
    cover = FAR - distances.anchors[:, context.references].min(0, initial=FAR)
    return Coverage(FAR - distances.between, cover, np.stack([context.weights, error_weights(context)]))


@COVERAGE.feature(follows_picks=True)
def coverage_gain(context: ClassContext) -> Array:
    """How much nearer the row would bring uncertain rows to a taken one."""
    return relative(wide_coverage(context).gains[0], context.open)


@COVERAGE.feature(follows_picks=True)
def coverage_gain_all(context: ClassContext) -> Array:
    """The same, for all rows."""
    return relative(wide_coverage(context).gains[1], context.open)


@COVERAGE.feature(follows_picks=True)
def close_coverage_gain(context: ClassContext) -> Array:
    """The same at short range, among rows with like probabilities."""
    return relative(close_coverage(context).gains[0], context.open)


@COVERAGE.feature(follows_picks=True)
def close_coverage_gain_errors(context: ClassContext) -> Array:
    """The same, for rows that the model likely gets wrong."""
    return relative(close_coverage(context).gains[1], context.open)


@COVERAGE.feature(follows_picks=True)
def medoid_gain(context: ClassContext) -> Array:
    """How much the row would shorten the mean squared distance to a taken row."""
    return relative(medoid_coverage(context).gains[0], context.open)


@COVERAGE.feature(follows_picks=True)
def medoid_gain_errors(context: ClassContext) -> Array:
    """The same, for rows that the model likely gets wrong."""
    return relative(medoid_coverage(context).gains[1], context.open)


@COVERAGE.feature()
def density(context: ClassContext) -> Array:
    """The log of the row's mean similarity to the pool, relative to the other candidates'.

    It is the information density of Settles and Craven (2008).
    """
    to_others = context.local_kernel.between @ context.weights - context.weights[context.candidates]
    to_others = np.maximum(to_others, 1e-9)
    return np.log(to_others / to_others.mean() + 0.02)


@COVERAGE.feature()
def outlier_score(context: ClassContext) -> Array:
    """The log of its distance to its neighbors, relative to the usual one."""
    return np.log(context.reach / context.usual_reach)


@COVERAGE.feature()
def radius(context: ClassContext) -> Array:
    """The log of its relative distance to the center of the pool."""
    return np.log(2 * squared_norms(context.points[context.candidates]) + 0.02)


@COVERAGE.feature(needs_model=True)
def center_distance(context: ClassContext) -> Array:
    """The log of its relative distance to the center of its predicted class."""
    to_centers = _to_centers(context, context.focused, context.proba[context.references])
    to_own = in_columns(to_centers, context.predicted[context.candidates])
    return np.log(to_own / (to_own.mean() + 1e-6) + 0.05)


@COVERAGE.feature(needs_model=True)
def center_contrast(context: ClassContext) -> Array:
    """How much nearer it is to one class's center than to any other's."""
    nearest, next_nearest = top_two(-_to_centers(context, context.points, ensemble(context).proba))
    return squashed(nearest - next_nearest)


def _to_centers(context: ClassContext, points: Array, proba: Array) -> Array:
    """From each candidate to the center of each class, weighted as in fuzzy c-means."""
    memberships = proba.T**2 * context.weights
    centers = memberships @ points[context.references] / (memberships.sum(1, keepdims=True) + 1e-9)
    return squared_distances(points[context.candidates], centers)
