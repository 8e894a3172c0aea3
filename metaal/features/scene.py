"""The shortlist among the rows already taken: every distance and kernel that the features need."""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows, top_two, top_two_columns
from metaal.features.geometry import as_points, neighborhoods, relevance, unit_spread, whitener
from metaal.features.shortlist import Shortlist, at_most, beliefs
from metaal.points import similarity, squared_distances, squared_norms
from metaal.pool import Pool

MAX_LABELED, MAX_TAKEN = 384, 128
"""The Gaussian processes cost the cube of these, so beyond them a part stands for the whole."""
NOISE = 0.2


class Pairs(NamedTuple):
    """A distance or a kernel, for the only pairs that are needed."""

    between: Array
    """From each candidate to each reference row."""
    anchors: Array
    """From each anchor to each point."""

    def similarities(self, width: float = 1.0) -> "Pairs":
        return Pairs(similarity(self.between, width), similarity(self.anchors, width))


class Process(NamedTuple):
    """A Gaussian process, given where the anchors are."""

    covariance: Array
    """Between each candidate and each reference row."""
    noise: Array
    """Of each candidate's label."""
    whitener: Array
    anchors: Array
    """The kernel from each anchor to each point."""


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
        self.predicted, self.runner_up = top_two_columns(self.proba)

        self.points = as_points(pool.numbers(np.concatenate([shortlist.rows, anchors])), n)
        shares = relevance(self.points[:n], shortlist.proba, self.weights) if pool.model else 0
        self.focused = unit_spread(self.points * np.sqrt(np.float32(0.1) + shares), n)
        """The points, with the columns that tell the classes apart stretched."""
        self.plain_distances, self.focused_distances = (
            self.distances(self.points),
            self.distances(self.focused),
        )
        self._find_neighbors()
        self.spacing = (1 + len(pool.labeled) / 10) ** -0.5
        self.local_kernel = self.plain_distances.similarities(self.usual_reach + 0.5 * self.spacing)
        """It narrows as the labels grow dense."""
        self.linear_kernel = Pairs(
            *(2 * part @ whole.T + np.float32(0.1) for part, whole in self._sides(self.points))
        )

    def distances(self, points: Array) -> Pairs:
        sides = zip(self._sides(points), self._sides(squared_norms(points)), strict=True)
        return Pairs(*(squared_distances(*rows, norms) for rows, norms in sides))

    def smooth_process(self) -> Process:
        kernel = self.focused_distances.similarities()
        return self._process(kernel, np.full(len(self.points), NOISE, np.float32))

    def linear_process(self) -> Process:
        """As in logistic regression, a label says the more, the more the model is torn about it."""
        noise = 1 / (2 * min(self.points.shape[1], 64) * np.maximum(self.first * self.second, 0.01))
        return self._process(self.linear_kernel, noise)

    def _sides(self, values: Array) -> list[tuple[Array, Array]]:
        """The two sides of each part of `Pairs`."""
        return [(values[self.candidates], values[self.references]), (values[self.anchors], values)]

    def _process(self, kernel: Pairs, noise: Array) -> Process:
        inverse = whitener(kernel.anchors[:, self.anchors], noise[self.anchors])
        whitened = inverse @ kernel.anchors[:, self.references]
        covariance = kernel.between - whitened[:, self.candidates].T @ whitened
        return Process(covariance, noise[self.candidates], inverse, kernel.anchors)

    def _find_neighbors(self) -> None:
        neighbors, nearest = neighborhoods(self.plain_distances.between + self.focused_distances.between)
        self.neighbors = neighbors
        """Averages over each candidate and its neighbors."""
        self.reach = nearest.sum(1) / (2 * max(nearest.shape[1] - 1, 1)) + 1e-3
        """Each candidate's mean squared distance to its neighbors."""
        self.usual_reach = float(
            np.exp(np.average(np.log(self.reach), weights=self.weights[self.candidates]))
        )
