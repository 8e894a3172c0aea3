"""What kind of task and model this is, and how far the job has come. Each is the same for all candidates."""

import numpy as np

from metaal.arrays import in_columns
from metaal.features import Group
from metaal.features.classes.balance import label_counts, predicted_shares
from metaal.features.classes.context import RECENT, ClassContext
from metaal.features.classes.ensemble import ensemble, error_chances, gaps

SITUATION = Group("context")


@SITUATION.feature(follows_picks=True)
def position(context: ClassContext) -> float:
    """The picks so far in this batch, up to nine."""
    return len(context.recent_classes) / RECENT


@SITUATION.feature()
def labels(context: ClassContext) -> float:
    """The log of the number of labels, up to 150."""
    return np.log(1 + min(len(context.pool.labeled), 150) / 10) / 2


@SITUATION.feature()
def late_labels(context: ClassContext) -> float:
    """The same, from 150 to 1,500."""
    return np.log(min(max(len(context.pool.labeled), 150), 1500) / 150) / 2


@SITUATION.feature(needs_model=True)
def classes(context: ClassContext) -> float:
    """The log of the number of classes seen; 0 until there is a model."""
    return np.log(max(2, int(np.count_nonzero(label_counts(context))))) / 2


@SITUATION.feature(needs_model=True)
def singletons(context: ClassContext) -> float:
    """The share of the labels that are alone in their class: Good and Turing's sign of unseen classes."""
    return 2 * int(np.count_nonzero(label_counts(context) == 1)) / max(len(context.pool.labeled), 1)


@SITUATION.feature(needs_model=True)
def mean_margin(context: ClassContext) -> float:
    """The pool's mean margin."""
    return float(context.weights @ (context.first - context.second)[context.references])


@SITUATION.feature(needs_model=True)
def largest_share(context: ClassContext) -> float:
    """The share of the pool in the most predicted class."""
    return float(predicted_shares(context).max())


@SITUATION.feature(needs_model=True)
def predictability(context: ClassContext) -> float:
    """The Gaussian process's leave-one-out accuracy on the labels."""
    hits = np.count_nonzero(ensemble(context).smooth.left_out.argmax(1) == context.y)
    return int(hits) / max(len(context.y), 1)


@SITUATION.feature(needs_model=True)
def lift(context: ClassContext) -> float:
    """The second opinion's leave-one-out accuracy, less that of always naming the largest class."""
    hits = np.count_nonzero(ensemble(context).left_out.argmax(1) == context.y)
    return int(hits - np.bincount(context.y).max(initial=0)) / max(len(context.y), 1)


@SITUATION.feature(needs_model=True)
def curvature(context: ClassContext) -> float:
    """How much better a curved model predicts left-out labels than a linear one, by the Brier score."""
    others = ensemble(context)
    return 4 * max(others.linear.loss - min(others.smooth.loss, others.local.loss), 0)


@SITUATION.feature(needs_model=True)
def mean_disagreement(context: ClassContext) -> float:
    """The pool's mean disagreement."""
    return float(context.weights @ gaps(context))


@SITUATION.feature(needs_model=True)
def regret(context: ClassContext) -> float:
    """The accuracy that the model would gain by the second opinion, if that is right."""
    least_errors = 1 - ensemble(context).proba.max(1)
    return 5 * float(context.weights @ (error_chances(context) - least_errors))


@SITUATION.feature(needs_model=True)
def fit(context: ClassContext) -> float:
    """The model's mean probability of the labels that it was fitted to."""
    return float(in_columns(context.proba[context.labeled], context.y).sum()) / max(len(context.y), 1)


@SITUATION.feature(needs_model=True)
def forest_gap(context: ClassContext) -> float:
    """How much farther the model is from the second opinion's forest than from its process."""
    own, others = context.proba[context.references], ensemble(context)
    differences = np.abs(own - others.votes) - np.abs(own - others.smooth.proba)
    return 2 * float((context.weights @ differences).sum())


@SITUATION.feature()
def dimension(context: ClassContext) -> float:
    """The log of the usual distance between neighbors, which grows with the dimension."""
    return np.log(context.usual_reach + 0.02) / 2 + 1
