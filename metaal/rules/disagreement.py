"""Rules that ask where several plausible models differ: dropout passes, or the members of an ensemble."""

from collections.abc import Callable, Iterator

import numpy as np

from metaal.arrays import Array, Rows
from metaal.learners.members import members_of
from metaal.pool import Pool
from metaal.rules.choosing import highest, model_of, needs_model, scores_of_open
from metaal.rules.uncertainty import entropies


@needs_model
def committee(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest entropy of the members' votes."""
    return _most(_vote_entropy, pool, n, rng)


@needs_model
def committee_variance(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest variance of the members' predictions of a number."""
    return _most(_variance, pool, n, rng)


@needs_model
def mc_entropy(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest entropy of the members' mean probabilities."""
    return _most(lambda opinions: _entropy_and_noise(opinions)[0], pool, n, rng)


@needs_model
def bald(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The most information about the model: the entropy of the mean, less the mean of the entropies."""
    return _most(lambda opinions: np.subtract(*_entropy_and_noise(opinions)), pool, n, rng)


def _most(measure: Callable[[Iterator[Array]], Array], pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    members = members_of(model_of(pool), pool.data, pool.labeled, pool.y, rng)
    return pool.open[highest(scores_of_open(pool, lambda rows: measure(members(rows))), n, rng)]


def _variance(opinions: Iterator[Array]) -> Array:
    return np.var(list(opinions), axis=0)


def _vote_entropy(opinions: Iterator[Array]) -> Array:
    first = next(opinions)
    rows, width = first.shape
    choices = np.array([first.argmax(1), *(proba.argmax(1) for proba in opinions)])
    votes = np.bincount((choices + width * np.arange(rows)).ravel(), minlength=rows * width)
    # Rounding lets equal splits of the votes tie, whichever classes they are among.
    return entropies(votes.reshape(rows, width) / len(choices)).round(10)


def _entropy_and_noise(opinions: Iterator[Array]) -> tuple[Array, Array]:
    """The entropy of the mean, and the mean entropy. Holds one member's probabilities at a time."""
    total = next(opinions).astype(float)
    noise, count = entropies(total), 1
    for proba in opinions:
        total += proba
        noise += entropies(proba)
        count += 1
    return entropies(total / count).round(10), (noise / count).round(10)
