"""How unsure the model is of a row's parts."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group
from metaal.features.parts.context import PartContext

UNCERTAINTY = Group("uncertainty", "the model is unsure")


@UNCERTAINTY.feature(needs_model=True)
def doubt(context: PartContext) -> Array:
    """The summed doubt of the row's parts, per cost."""
    parts = context.parts
    return context.per_cost(parts.sums(parts.variances.sum(1)))


@UNCERTAINTY.feature(needs_model=True)
def scarce_doubt(context: PartContext) -> Array:
    """The same, with each class weighted by one over the root of its number of labeled parts."""
    parts = context.parts
    return context.per_cost(parts.sums(parts.variances @ context.survey.scarcity))


@UNCERTAINTY.feature(needs_model=True)
def close_calls(context: PartContext) -> Array:
    """The sum of (p(1 - p)) squared, per cost, which counts only the cells that could go either way."""
    parts = context.parts
    return context.per_cost(parts.sums(np.square(parts.variances).sum(1)))


@UNCERTAINTY.feature(needs_model=True)
def closest_call(context: PartContext) -> Array:
    """The largest 4p(1 - p) among the row's parts and classes."""
    parts = context.parts
    return 4 * parts.maxima(parts.variances.max(1))
