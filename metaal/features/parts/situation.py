"""How far the job has come, and what else sets the other features in their place."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group
from metaal.features.parts.context import PartContext

REJECTIONS = Group("rejections", "unlike the rejected rows")
SITUATION = Group("situation")
LONG_BATCH = 20


@REJECTIONS.feature()
def rejected_likeness(context: PartContext) -> Array:
    """How much the row is like the rejected rows rather than the labeled ones."""
    return context.survey.rejected_likeness[context.positions]


@SITUATION.feature(follows_picks=True)
def position(context: PartContext) -> float:
    """The rows that are picked or pending, up to 20."""
    return min(context.n_taken / LONG_BATCH, 1)


@SITUATION.feature()
def labels(context: PartContext) -> float:
    """The log of the number of labeled rows, up to 400."""
    return np.log(1 + min(len(context.pool.labeled), 400) / 10) / 2


@SITUATION.feature(needs_model=True)
def imbalance(context: PartContext) -> float:
    """The spread of the logs of the classes' counts among the labeled parts."""
    return float(np.log(context.survey.counts + 1).std())
