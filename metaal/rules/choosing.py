"""From scores to rows."""

from collections.abc import Callable
from functools import wraps

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Rows
from metaal.learners import Model
from metaal.pool import Pool, Strategy

SCORED_AT_ONCE = 32


def random(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Every open row is equally likely."""
    return pool.sample(n, rng)


def highest(scores: Array, n: int, rng: np.random.Generator) -> Rows:
    """The positions of the `n` highest scores, best first, with ties broken at random."""
    cutoff = np.partition(scores, -n)[-n]
    above, tied = np.flatnonzero(scores > cutoff), np.flatnonzero(scores == cutoff)
    above = rng.permutation(above)
    above = above[np.argsort(-scores[above], kind="stable")]
    return np.concatenate([above, rng.choice(tied, n - len(above), replace=False)])


def best(scores: Array, picked: list[int], rng: np.random.Generator) -> int:
    """The position of the highest score that is not yet picked. Overwrites the scores of those that are."""
    scores[picked] = -np.inf
    tied = np.flatnonzero(scores == scores.max())
    return int(tied[rng.integers(len(tied))])


def tighten(bounds: Array, is_exact: Array, n: int, exact: Callable[[Rows], Array]) -> None:
    """Overwrite upper bounds with exact scores, highest first, until the `n` highest are all exact."""
    order = np.flatnonzero(~is_exact)
    order = order[np.argsort(-bounds[order])]
    top = np.r_[np.full(n, -np.inf), bounds[is_exact]]
    for start in range(0, len(order), SCORED_AT_ONCE):
        leaders, top = order[start : start + SCORED_AT_ONCE], np.partition(top, -n)[-n:]
        if bounds[leaders[0]] < top[0] or bounds[leaders[0]] == 0:  # No score is below 0.
            return
        bounds[leaders], is_exact[leaders] = exact(leaders), True
        top = np.r_[top, bounds[leaders]]


def draw(weights: Array, picked: list[int], rng: np.random.Generator) -> int:
    """A position not yet picked, with a chance in proportion to its weight. Overwrites as `best` does."""
    weights[picked] = 0
    # A running sum is slow, so find the block first and then the place in it.
    size = int(np.sqrt(len(weights)))
    totals = np.add.reduceat(weights, np.arange(0, len(weights), size))
    if not totals.any():
        return best(np.zeros(len(weights)), picked, rng)
    start = size * int(roulette(totals, rng.random()))
    return start + int(roulette(weights[start : start + size], rng.random()))


def roulette(weights: Array, spins: Array | float) -> Array:
    """The positions at which uniform numbers land, when each is as wide as its weight."""
    edges = weights.cumsum(dtype=float)
    return np.asarray(edges[:-1].searchsorted(spins * edges[-1], side="right"))


def needs_model(rule: Strategy) -> Strategy:
    """Until there is a model, the rule has nothing to go on, and picks distinct rows at random."""

    @wraps(rule)
    def guarded(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        return _random_without_copies(pool, n, rng) if pool.model is None else rule(pool, n, rng)

    return guarded


def model_of(pool: Pool) -> Model:
    """For rules that are behind `needs_model`."""
    assert pool.model is not None
    return pool.model


def taken_rows(pool: Pool) -> Rows:
    """The rows that have a label or soon will, from which a varied batch keeps its distance."""
    return np.concatenate([pool.labeled, pool.pending])


def scores_of_open(pool: Pool, score: Callable[[Rows], Array]) -> Array:
    """`score` for every open row, computed in pieces so that nothing wider outlives its piece."""
    return np.concatenate([score(rows) for rows in pool.data.chunks(pool.open)])


def _random_without_copies(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    drawn, taken = pool.sample(4 * n + 50, rng), taken_rows(pool)
    numbers = pool.numbers(np.concatenate([taken, drawn]))
    # Only copies share a random projection. The sparse product rounds alike for every row; BLAS doesn't.
    projection = sparse.csr_array(numbers) @ rng.normal(size=numbers.shape[1])
    _, first = np.unique(projection, return_index=True)
    is_copy = ~np.isin(len(taken) + np.arange(len(drawn)), first)
    return drawn[np.argsort(is_copy, kind="stable")[:n]]
