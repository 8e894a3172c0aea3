"""Whether the classes that a row likely has are short of labels. Shares are smoothed by a small count."""

import numpy as np

from metaal.arrays import Array, in_columns
from metaal.features import Group, shared
from metaal.features.classes.context import ClassContext
from metaal.features.classes.ensemble import ensemble

BALANCE = Group("classes", "likely of a class that needs more labels")


@shared
def label_counts(context: ClassContext) -> Array:
    return np.bincount(context.classified.y, minlength=context.n_classes)


@shared
def label_shares(context: ClassContext) -> Array:
    counts = label_counts(context)
    return (counts + 0.5) / (counts.sum() + 0.5 * context.n_classes)


@shared
def predicted_shares(context: ClassContext) -> Array:
    return _shares_of_pool(context, context.predicted[context.references])


class ExpectedCounts:
    """The labels of each class, counting those that the taken rows will likely get."""

    def __init__(self, context: ClassContext) -> None:
        self.likely = _likely_classes(context)
        self.counts = label_counts(context) + context.proba[context.taken].sum(0)
        self.log_pool_shares = np.log(context.weights @ ensemble(context).proba + 0.1 / context.n_classes)

    def pick(self, slot: int) -> None:
        self.counts += self.likely[slot]


@shared
def expected_counts(context: ClassContext) -> ExpectedCounts:
    return ExpectedCounts(context)


@BALANCE.feature(needs_model=True)
def class_balance(context: ClassContext) -> Array:
    """The log of the predicted class's share of the labels over its share of the pool."""
    return np.log(label_shares(context) / predicted_shares(context))[context.predicted[context.candidates]]


@BALANCE.feature(needs_model=True)
def class_share(context: ClassContext) -> Array:
    """The log of its share of the labels over an even share."""
    return np.log(label_shares(context) * context.n_classes)[context.predicted[context.candidates]]


@BALANCE.feature(needs_model=True)
def runner_up_share(context: ClassContext) -> Array:
    """The same, for the runner-up."""
    return np.log(label_shares(context) * context.n_classes)[context.runner_up[context.candidates]]


@BALANCE.feature(needs_model=True)
def class_shortfall(context: ClassContext) -> Array:
    """The log of how much less the model predicts its likely classes than the second opinion does."""
    proba = ensemble(context).proba
    expected = (_shares_of_pool(context, proba.argmax(1)) + context.weights @ proba) / 2
    return 2 * _likely_classes(context) @ np.log(expected / predicted_shares(context))


@BALANCE.feature(needs_model=True)
def class_difficulty(context: ClassContext) -> Array:
    """How often labeled rows of its likely classes are mispredicted when left out."""
    errors = 1 - in_columns(ensemble(context).left_out, context.y)
    misses = np.bincount(context.y, errors, context.n_classes)
    sizes = np.bincount(context.y, minlength=context.n_classes)
    return _likely_classes(context) @ ((misses + 0.5) / (sizes + 1))


@BALANCE.feature(needs_model=True, follows_picks=True)
def label_scarcity(context: ClassContext) -> Array:
    """One over the root of the number of labels and picks in its likely classes."""
    expected = expected_counts(context)
    return expected.likely @ (2 / np.sqrt(expected.counts + 0.5))


@BALANCE.feature(needs_model=True, follows_picks=True)
def label_lag(context: ClassContext) -> Array:
    """The log of its likely classes' share of the pool over their share of labels and picks."""
    expected = expected_counts(context)
    shares = (expected.counts + 0.1) / (expected.counts.sum() + 0.1 * context.n_classes)
    return expected.likely @ (expected.log_pool_shares - np.log(shares))


def _likely_classes(context: ClassContext) -> Array:
    return ensemble(context).proba[context.candidates]


def _shares_of_pool(context: ClassContext, classes: Array) -> Array:
    return np.bincount(classes, context.weights, context.n_classes) + 0.1 / context.n_classes
