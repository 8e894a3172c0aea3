"""Rules that ask for the rows about which the model is least sure."""

import numpy as np

from metaal.arrays import Array, Rows, top_two
from metaal.pool import Pool
from metaal.rules.choosing import highest, model_of, needs_model, scores_of_open

TINY = 1e-30


@needs_model
def least_confidence(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The lowest probability for the predicted class."""
    confidence = scores_of_open(pool, lambda rows: top_two(pool.proba(rows))[0])
    return pool.open[highest(-confidence, n, rng)]


@needs_model
def margin(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The smallest lead of the best class over the second."""
    margins = scores_of_open(pool, lambda rows: model_of(pool).margins(pool.data, rows))
    return pool.open[highest(-margins, n, rng)]


@needs_model
def entropy(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest entropy of the class probabilities."""
    return pool.open[highest(scores_of_open(pool, lambda rows: entropies(pool.proba(rows))), n, rng)]


@needs_model
def power_margin(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """A sample without replacement, with chances in proportion to one minus the margin."""
    doubt = scores_of_open(pool, lambda rows: doubts(pool.proba(rows)))
    return pool.open[highest(np.log(doubt + TINY) + rng.gumbel(size=len(doubt)), n, rng)]


def doubts(proba: Array) -> Array:
    """One minus the margin: 0 for a sure prediction and 1 for a tie."""
    first, second = top_two(proba)
    return np.maximum(1 - first + second, 0)


def entropies(proba: Array) -> Array:
    logs = proba + np.float32(TINY)
    return -np.einsum("ij,ij->i", proba, np.log(logs, out=logs))
