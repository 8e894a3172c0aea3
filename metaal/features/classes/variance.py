"""The variance that a label would take from a model. Each is relative to the largest among the candidates."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group, shared
from metaal.features.classes.context import ClassContext
from metaal.features.classes.ensemble import doubt_weights, error_weights
from metaal.features.classes.processes import Process, linear_process, smooth_process
from metaal.features.gains import Posterior, relative
from metaal.points import squared_norms

VARIANCE = Group("variance", "likely to settle other doubtful rows")


@shared
def smooth_posterior(context: ClassContext) -> Posterior:
    return _posterior(context, smooth_process(context))


@shared
def linear_posterior(context: ClassContext) -> Posterior:
    return _posterior(context, linear_process(context))


def _posterior(context: ClassContext, process: Process) -> Posterior:
    weights = np.stack([doubt_weights(context), error_weights(context)])
    return Posterior(process.covariance, process.noise, weights)


@VARIANCE.feature(follows_picks=True)
def variance_reduction(context: ClassContext) -> Array:
    """The variance that its label would take from a Gaussian process on uncertain rows."""
    return relative(smooth_posterior(context).gains[0], context.open)


@VARIANCE.feature(follows_picks=True)
def variance_reduction_errors(context: ClassContext) -> Array:
    """The same, on rows that the model likely gets wrong."""
    return relative(smooth_posterior(context).gains[1], context.open)


@VARIANCE.feature(follows_picks=True)
def linear_reduction(context: ClassContext) -> Array:
    """The variance that it would take from a linear model on uncertain rows."""
    return relative(linear_posterior(context).gains[0], context.open)


@VARIANCE.feature(follows_picks=True)
def linear_reduction_errors(context: ClassContext) -> Array:
    """The same, on rows that the model likely gets wrong."""
    return relative(linear_posterior(context).gains[1], context.open)


@VARIANCE.feature(needs_model=True)
def rival_reduction(context: ClassContext) -> Array:
    """The same, on uncertain rows that are torn between the same classes.

    Each covariance is multiplied by the cosine between the two rows' probabilities.
    """
    process, proba = linear_process(context), context.proba[context.references]
    directions = proba / np.sqrt(squared_norms(proba))[:, None]
    covariance = process.covariance * (directions[context.candidates] @ directions.T)
    np.fill_diagonal(covariance, 0)
    variance = np.abs(process.covariance.diagonal())
    gains = (covariance * covariance) @ doubt_weights(context) / (variance + process.noise)
    return gains / (gains.max() + 1e-12)
