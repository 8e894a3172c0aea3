"""Rules that ask for the rows about which the model is least sure."""

import numpy as np
from scipy.special import entr

from metaal.arrays import Array, Rows
from metaal.learners.model import top_two
from metaal.policies.rules.choosing import highest, needs_model, scores_of_open
from metaal.pool import Pool


@needs_model
def least_confidence(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The lowest probability for the predicted class."""
    confidence = scores_of_open(pool, lambda rows: top_two(pool.proba(rows))[0])
    return pool.open[highest(-confidence, n, rng)]


@needs_model
def margin(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The smallest lead of the best class over the second."""
    return pool.open[highest(-open_margins(pool), n, rng)]


@needs_model
def entropy(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest entropy of the class probabilities."""
    return pool.open[highest(scores_of_open(pool, lambda rows: entropies(pool.proba(rows))), n, rng)]


def open_margins(pool: Pool) -> Array:
    model = pool.model
    assert model is not None
    return scores_of_open(pool, lambda rows: model.margins(pool.data, rows))


def entropies(proba: Array) -> Array:
    """Over the last axis."""
    return entr(proba).sum(-1)
