"""The shortlist among the rows already taken: every distance and kernel that the features need."""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows, top_two
from metaal.features.geometry import (
    as_points,
    relevance,
    similarity,
    squared_distances,
    unit_spread,
    whitener,
)
from metaal.features.shortlist import Shortlist, at_most, beliefs
from metaal.pool import Pool

MAX_LABELED, MAX_TAKEN = 384, 128
"""The Gaussian processes cost the cube of these, so beyond them a part stands for the whole."""
NEIGHBORS, NOISE = 8, 0.2


class Pairs(NamedTuple):
    """A distance or a kernel, for the only pairs that are needed."""

    between: Array
    """From each candidate to each reference row."""
    anchors: Array
    """From each anchor to each point."""


class Process(NamedTuple):
    """A Gaussian process, given where the anchors are."""

    covariance: Array
    """Between each candidate and each reference row."""
    noise: Array
    """Of each candidate's label."""
    whitener: Array
    whitened: Array
    """The whitener times the kernel between the anchors and the reference rows."""


class Scene:
    """Its points are the reference rows, then the anchors: the labeled rows, then those picked or pending."""

    def __init__(self, pool: Pool, shortlist: Shortlist, taken: Rows, rng: np.random.Generator) -> None:
        kept = at_most(MAX_LABELED, len(pool.labeled), rng)
        anchors, n = np.concatenate([pool.labeled[kept], taken[-MAX_TAKEN:]]), len(shortlist.rows)
        self.candidates, self.references = slice(shortlist.n_candidates), slice(n)
        self.anchors, self.labeled = slice(n, None), slice(n, n + len(kept))
        self.y, self.weights = pool.y[kept], shortlist.weights
        self.proba = np.concatenate([shortlist.proba, beliefs(pool, anchors)], dtype=np.float32)
        self.first, self.second = top_two(self.proba)
        self.predicted = self.proba.argmax(1)

        self.points = as_points(pool.numbers(np.concatenate([shortlist.rows, anchors])), n)
        shares = relevance(self.points[:n], shortlist.proba, self.weights) if pool.model else 0
        self.focused = unit_spread(self.points * np.sqrt(np.float32(0.1) + shares), n)
        """The points, with the columns that tell the classes apart stretched."""
        self.plain_distances, self.focused_distances = (
            self.distances(self.points),
            self.distances(self.focused),
        )
        self._find_neighbors()

    def distances(self, points: Array) -> Pairs:
        between = squared_distances(points[self.candidates], points[self.references])
        return Pairs(between, squared_distances(points[self.anchors], points))

    def smooth_process(self) -> Process:
        kernel = Pairs(*map(similarity, self.focused_distances))
        return self._process(kernel, np.full(len(self.points), NOISE, np.float32))

    def linear_process(self) -> Process:
        """As in logistic regression, a label says the more, the more the model is torn about it."""
        noise = 1 / (2 * min(self.points.shape[1], 64) * np.maximum(self.first * self.second, 0.01))
        between = 2 * self.points[self.candidates] @ self.points[self.references].T + np.float32(0.1)
        anchors = 2 * self.points[self.anchors] @ self.points.T + np.float32(0.1)
        return self._process(Pairs(between, anchors), noise)

    def _process(self, kernel: Pairs, noise: Array) -> Process:
        inverse = whitener(kernel.anchors[:, self.anchors], noise[self.anchors])
        whitened = inverse @ kernel.anchors[:, self.references]
        covariance = kernel.between - whitened[:, self.candidates].T @ whitened
        return Process(covariance, noise[self.candidates], inverse, whitened)

    def _find_neighbors(self) -> None:
        distances = self.plain_distances.between + self.focused_distances.between
        count = min(NEIGHBORS, distances.shape[1] - 1)
        nearest = np.partition(distances, count, axis=1)[:, : count + 1]
        near = (distances <= nearest[:, -1:]).astype(np.float32)
        self.neighbors = near / near.sum(1, keepdims=True)
        """Averages over each candidate and its neighbors."""
        self.reach = nearest.sum(1) / (2 * max(count, 1)) + 1e-3
        """Each candidate's mean squared distance to its neighbors."""
        self.usual_reach = float(
            np.exp(np.average(np.log(self.reach), weights=self.weights[self.candidates]))
        )
