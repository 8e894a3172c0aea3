"""From a pool of any size to the few hundred rows that the features are measured on."""

from dataclasses import dataclass

import numpy as np

from metaal.arrays import Array, Rows, top_two
from metaal.features.batch import CANDIDATES
from metaal.features.rejections import rejected_likeness
from metaal.pool import Pool

REFERENCES, EARLY_REFERENCES = 384, 1024
"""While classes are still being found, it takes more rows to see their clusters."""
SAMPLE = 20_000
"""Open rows that the model scores in a round. A class of 0.1% has 20 rows among them."""
LIKELY_JUNK = 0.25
"""Rows that are this like the rejected ones are left out. Scattered junk seldom reaches a half."""
CURVE = 3.0
"""With this power, half of the candidates come from the most uncertain eighth of the pool."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """A sample of the open rows, from the smallest margin to the largest."""

    rows: Rows
    proba: Array
    rejected_likeness: Array

    def take(self, places: Array) -> "Ranking":
        return Ranking(self.rows[places], self.proba[places], self.rejected_likeness[places])

    def without(self, rows: Rows) -> "Ranking":
        return self.take(~np.isin(self.rows, rows)) if len(rows) else self


@dataclass(frozen=True, eq=False)
class Shortlist:
    """The reference rows, which stand for the pool. The first `n_candidates` may be picked."""

    rows: Rows
    proba: Array
    rejected_likeness: Array
    ranks: Array
    """By margin, from 0 to 1."""
    weights: Array
    """The share of the pool that each row stands for."""
    n_candidates: int


def rank_open_rows(pool: Pool, n: int, rng: np.random.Generator) -> Ranking:
    rows, likeness = sample_open_rows(pool, n, rng)
    ranking = Ranking(rows, beliefs(pool, rows), likeness)
    first, second = top_two(ranking.proba)
    return ranking.take(np.argsort(first - second, kind="stable"))


def sample_open_rows(pool: Pool, n: int, rng: np.random.Generator) -> tuple[Rows, Array]:
    return unlike_rejected(pool, pool.sample(max(SAMPLE, 2 * n), rng), n, rng)


def unlike_rejected(pool: Pool, rows: Rows, n: int, rng: np.random.Generator) -> tuple[Rows, Array]:
    """At least `n` rows and their `rejected_likeness`, without the likest where there are enough others."""
    likeness = rejected_likeness(pool, rows, rng)
    if len(pool.rejected):
        n_kept = max((likeness < LIKELY_JUNK).sum(), len(rows) // 10, n + CANDIDATES)
        kept = np.sort(np.argsort(likeness, kind="stable")[:n_kept])
        rows, likeness = rows[kept], likeness[kept]
    return rows, likeness


def beliefs(pool: Pool, rows: Rows) -> Array:
    """The model's probabilities; before there is a model, even odds."""
    if pool.model is None:
        return np.full((len(rows), 2), 0.5, np.float32)
    return pool.proba(rows)


def along_curve(n: int, rng: np.random.Generator) -> Array:
    """The candidates' places in a ranking of `n` rows: all of the first, then ever fewer of the later."""
    n_candidates = min(CANDIDATES, n)
    steps = np.arange(n_candidates)
    return steps + ((n - n_candidates + 1) * ((steps + rng.random()) / n_candidates) ** CURVE).astype(int)


def draw_shortlist(pool: Pool, ranking: Ranking, rng: np.random.Generator) -> Shortlist:
    n, early = len(ranking.rows), len(pool.labeled) < max(30, 4 * pool.n_classes)
    n_references = min(EARLY_REFERENCES if early else REFERENCES, n)
    n_candidates, n_others = min(CANDIDATES, n), n_references - min(CANDIDATES, n)
    steps, places = np.arange(n_candidates), along_curve(n, rng)
    others = rng.choice(np.delete(np.arange(n), places), n_others, replace=False)
    chosen = np.concatenate([places, others])

    gaps = 1 + CURVE * (n - n_candidates) / n_candidates * ((steps + 0.5) / n_candidates) ** (CURVE - 1)
    as_candidate = 1 / np.interp(chosen, places, gaps)
    weights = 1 / (as_candidate + (1 - as_candidate) * n_others / max(n - n_candidates, 1))
    taken = ranking.take(chosen)
    shares = (weights / weights.sum()).astype(np.float32)
    return Shortlist(
        taken.rows, taken.proba.astype(np.float32), taken.rejected_likeness, chosen / n, shares, n_candidates
    )
