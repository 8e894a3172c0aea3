"""The candidates of a search for one class: the rows that any of several rankers puts first."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from metaal.arrays import NO_ROWS, Array, Rows, at_most
from metaal.features import Context
from metaal.features.finding.coordinates import coordinates
from metaal.learners.quick_forest import QuickForest
from metaal.objectives.finding import is_class_of
from metaal.objectives.relevance import relevance
from metaal.pool import Pool

CANDIDATES = 96
LEADERS = 192
"""How many of the learner's best rows the other rankers look at, besides a random sample."""
SAMPLE, TEXT_SAMPLE = 2000, 192
"""On sparse text, the other rankers seldom find what the learner's best rows lack."""
MAX_RELEVANT, MAX_IRRELEVANT, PRESUMED_IRRELEVANT = 64, 192, 64
TREES, TEXT_TREES = 64, 16
FAR = 3.0
"""The distance to the nearest of no rows. A typical row is 1 from the center."""


class Rankers:
    """Scores a few hundred or thousand of the open rows in several ways, and draws candidates from them.

    Its arrays have a value for each of `rows`, and the first `n_sampled` of those are a random sample.
    """

    def __init__(self, find: Any, pool: Pool, size: int, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        self.is_sparse = sparse.issparse(pool.data.matrix)
        self.is_relevant = is_class_of(find, pool.y, pool.evidence.classes)
        """For each labeled row."""
        scores = relevance(find, pool, rng)
        self.has_ranking = scores is not None
        n_sampled = max(TEXT_SAMPLE if self.is_sparse else SAMPLE, size + CANDIDATES)
        sampled = at_most(n_sampled, pool.n_open, rng)
        leaders = NO_ROWS if scores is None else _highest(scores, LEADERS + size)
        places = np.concatenate([rng.permutation(sampled), np.setdiff1d(leaders, sampled)])
        self.rows, self.n_sampled = pool.open[places], len(sampled)
        self.scores = np.zeros(len(places)) if scores is None else scores[places]

        relevant = self._some(pool.labeled[self.is_relevant], MAX_RELEVANT)
        irrelevant = self._some(np.append(pool.labeled[~self.is_relevant], pool.rejected), MAX_IRRELEVANT)
        self.all_points = coordinates(pool.data)
        self.points, self.known = self.all_points[self.rows], self.all_points[np.append(relevant, irrelevant)]
        self.n_relevant = len(relevant)
        """The first so many of `known` are relevant."""

    def draw(self, picked: Rows) -> "FindingContext":
        """A row's place is its best rank under any ranker, where the learner's ranks count half."""
        if not self.has_ranking:
            best_ranks = np.minimum(ranks(self.distance_to_taken(picked)), np.arange(len(self.rows)))
        elif not self.n_relevant:
            best_ranks = self.learner_ranks
        else:
            closeness = self.distance_to_irrelevant - self.distance_to_relevant
            best_ranks = np.min([self.learner_ranks / 2, self.forest_ranks, 2 * ranks(closeness)], axis=0)
        order = np.argsort(best_ranks, kind="stable")
        return FindingContext(self, order[~np.isin(self.rows[order], picked)][:CANDIDATES], picked)

    @cached_property
    def distances(self) -> Array:
        """Shape (known, rows)."""
        return np.sqrt(self.points.distances(self.known))

    @cached_property
    def distance_to_relevant(self) -> Array:
        return self.distances[: self.n_relevant].min(0, initial=FAR)

    @cached_property
    def distance_to_irrelevant(self) -> Array:
        return self.distances[self.n_relevant :].min(0, initial=FAR)

    def distance_to_taken(self, picked: Rows) -> Array:
        """To the nearest row that is read, pending or picked; before there is any, to the center."""
        taken = self.all_points[self._some(np.append(self.pool.pending, picked), MAX_IRRELEVANT)]
        if not len(taken) and not len(self.known):
            return np.sqrt(self.points.norms)
        return np.minimum(self.distances.min(0, initial=np.inf), np.sqrt(self.points.gaps(taken)))

    @cached_property
    def votes(self) -> Array:
        """The share of a random forest's trees that call a row relevant.

        The rows that were read all looked promising, so some random rows stand in for the rest.
        """
        if not self.n_relevant:
            return np.zeros(len(self.rows))
        presumed = self.points.X[: min(PRESUMED_IRRELEVANT, self.n_sampled // 8 + 1)]
        X = np.vstack([self.known.X, presumed])
        forest = QuickForest(TEXT_TREES if self.is_sparse else TREES, int(self.rng.integers(2**31)))
        return forest.fit(X, np.arange(len(X)) < self.n_relevant).predict_proba(self.points.X)[:, 1]

    @cached_property
    def learner_ranks(self) -> Array:
        return ranks(self.scores)

    @cached_property
    def forest_ranks(self) -> Array:
        """The learner breaks the ties."""
        return ranks(self.votes - 1e-3 * self.learner_ranks / len(self.rows))

    def _some(self, rows: Rows, most: int) -> Rows:
        return self.rng.permutation(rows)[:most]


class FindingContext(Context):
    def __init__(self, rankers: Rankers, places: Array, picked: Rows) -> None:
        super().__init__(rankers.pool, rankers.rows[places])
        self.rankers, self.picked_before = rankers, picked
        self.places = places
        """Where the candidates are among the rankers' rows."""

    @property
    def has_model(self) -> bool:
        """A description or one relevant row is enough to rank by."""
        return self.rankers.has_ranking

    def standardized(self, values: Array) -> Array:
        """From a value for each of the rankers' rows to the candidates' standard scores, divided by 4."""
        sample = values[: self.rankers.n_sampled]
        return (values[self.places] - sample.mean()) / (4 * sample.std() + 1e-6)


def ranks(scores: Array) -> Array:
    """0 for the highest score."""
    return np.argsort(np.argsort(-scores, kind="stable"))


def _highest(scores: Array, n: int) -> Array:
    return np.argpartition(-scores, min(n, len(scores) - 1))[:n]
