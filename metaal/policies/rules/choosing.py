"""From scores to rows."""

from collections.abc import Callable
from functools import wraps

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Rows
from metaal.pool import Pool, Strategy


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


def needs_model(rule: Strategy) -> Strategy:
    """Until there is a model, the rule has nothing to go on, and picks distinct rows at random."""

    @wraps(rule)
    def guarded(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        return _random_without_copies(pool, n, rng) if pool.model is None else rule(pool, n, rng)

    return guarded


def scores_of_open(pool: Pool, score: Callable[[Rows], Array]) -> Array:
    """`score` for every open row, computed in pieces so that nothing wider outlives its piece."""
    return np.concatenate([score(rows) for rows in pool.data.chunks(pool.open)])


def _random_without_copies(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    drawn = pool.sample(4 * n + 50, rng)
    taken = np.concatenate([pool.labeled, pool.pending])
    numbers = pool.numbers(np.concatenate([taken, drawn]))
    # Only copies share a random projection. The sparse product rounds alike for every row; BLAS doesn't.
    projection = sparse.csr_array(numbers) @ rng.normal(size=numbers.shape[1])
    _, first = np.unique(projection, return_index=True)
    is_copy = ~np.isin(len(taken) + np.arange(len(drawn)), first)
    return drawn[np.argsort(is_copy, kind="stable")[:n]]
