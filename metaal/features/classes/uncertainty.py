"""The scores of uncertainty sampling (Settles 2009, section 3.1)."""

import numpy as np

from metaal.arrays import Array, top_two
from metaal.features import Group
from metaal.features.classes.context import ClassContext

UNCERTAINTY = Group("uncertainty", "uncertain")


@UNCERTAINTY.feature(needs_model=True)
def confidence(context: ClassContext) -> Array:
    """The probability of the predicted class."""
    return context.first[context.candidates]


@UNCERTAINTY.feature(needs_model=True)
def margin(context: ClassContext) -> Array:
    """That probability less the runner-up's."""
    return context.first[context.candidates] - context.second[context.candidates]


@UNCERTAINTY.feature(needs_model=True)
def entropy(context: ClassContext) -> Array:
    """The entropy of the probabilities, over that of even odds."""
    proba = context.proba[context.candidates]
    return np.einsum("ij,ij->i", proba, np.log(proba + 1e-9)) / -np.log(context.n_classes)


@UNCERTAINTY.feature(needs_model=True)
def margin_rank(context: ClassContext) -> Array:
    """The log of the margin's rank in the pool."""
    return np.log(context.shortlist.ranks[context.candidates] + 0.01) / 2 + 1


@UNCERTAINTY.feature(needs_model=True)
def nearby_margin(context: ClassContext) -> Array:
    """The margin of the mean probabilities of the row and its eight neighbors."""
    first, second = top_two(context.neighbors @ context.proba[context.references])
    return first - second
