"""From a pool of any size to the candidates that the features over parts are measured on."""

import numpy as np

from metaal.arrays import Rows, at_most
from metaal.features.parts.context import Beliefs, PartContext, Survey, prices_of
from metaal.features.shortlist import along_curve, unlike_rejected
from metaal.learners.parts import PartsModel, fixed_order
from metaal.pool import Pool

MAX_LABELED, MAX_TAKEN = 384, 64
NEW_ROWS_PER_ANSWER = 3


class PartShortlister:
    """Draws candidates along the ranking by doubt per cost, in which scarce classes count for more."""

    def __init__(self, pool: Pool, size: int, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        rows, likeness = unlike_rejected(pool, rng.permutation(working_rows(pool, size)), size, rng)
        labeled = Beliefs.of(pool, pool.labeled[at_most(MAX_LABELED, len(pool.labeled), rng)])
        counts = labeled.parts.proba.sum(0) * max(len(pool.labeled) / MAX_LABELED, 1)
        self.survey = Survey(Beliefs.of(pool, rows), likeness, labeled, counts)

        parts = self.survey.sample.parts
        doubts = parts.sums(parts.variances @ self.survey.scarcity)
        self.ranking = np.argsort(-doubts / prices_of(pool, rows), kind="stable")

    def draw(self, picked: Rows) -> PartContext:
        ranking = self.ranking[~np.isin(self.survey.sample.rows[self.ranking], picked)]
        positions = ranking[along_curve(len(ranking), self.rng)]
        taken = Beliefs.of(self.pool, np.concatenate([self.pool.pending, picked])[-MAX_TAKEN:])
        return PartContext(self.pool, self.survey, positions, taken, self.rng)


def working_rows(pool: Pool, n: int) -> Rows:
    """The open rows that are scored in this round, at least `n` of them.

    They are the first in one fixed random order, and each answer lets a few more in. A fresh sample in
    every round would keep a large pool's words forever being encoded.
    """
    usual = pool.model.rows_per_round if isinstance(pool.model, PartsModel) else PartsModel.rows_per_round
    size = max(usual + NEW_ROWS_PER_ANSWER * len(pool.closed), 2 * n)
    order = fixed_order(len(pool.data))[: size + len(pool.closed)]
    return order[~np.isin(order, pool.closed)][:size]
