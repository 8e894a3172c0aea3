"""A shortlist among the rows already taken: the probabilities, distances and kernels that features share."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows, at_most, top_two, top_two_columns
from metaal.features import Context
from metaal.features.geometry import as_points, neighborhoods, relevance, unit_spread
from metaal.features.shortlist import Shortlist, beliefs, draw_shortlist, rank_open_rows
from metaal.points import similarity, squared_distances, squared_norms
from metaal.pool import Pool

MAX_LABELED, MAX_TAKEN = 384, 128
"""The Gaussian processes cost the cube of these, so beyond them a part stands for the whole."""
RECENT = 9
"""Features count this many picks at most, so a long batch looks like the end of a batch of ten."""
TWIN = 1e-5
"""A squared distance at which two rows count as the same."""
FAR = np.float32(8)
"""The squared distance to the nearest of no rows."""


class Pairs(NamedTuple):
    """A distance or a kernel, for the only pairs that are needed."""

    between: Array
    """From each candidate to each reference row."""
    anchors: Array
    """From each anchor to each point."""

    def similarities(self, width: float = 1.0) -> "Pairs":
        return Pairs(similarity(self.between, width), similarity(self.anchors, width))


class ClassContext(Context):
    """Its points are the reference rows, which begin with the candidates, and then the anchors.

    The anchors are the labeled rows, then those `taken`: picked or pending, and so without a label yet.
    `classified` is `pool` itself or, for another kind of label, a view of it that has classes.
    """

    def __init__(
        self, pool: Pool, classified: Pool, shortlist: Shortlist, taken: Rows, rng: np.random.Generator
    ) -> None:
        super().__init__(pool, shortlist.rows[: shortlist.n_candidates])
        self.classified, self.shortlist, self.rng = classified, shortlist, rng
        self.kept = at_most(MAX_LABELED, len(pool.labeled), rng)
        """Which of the labeled rows are anchors."""
        self.y, self.weights = classified.y[self.kept], shortlist.weights
        anchor_rows = np.concatenate([pool.labeled[self.kept], taken[-MAX_TAKEN:]])
        self.point_rows = np.concatenate([shortlist.rows, anchor_rows])

        n_references, n_known = len(shortlist.rows), len(shortlist.rows) + len(self.y)
        self.candidates, self.references = slice(shortlist.n_candidates), slice(n_references)
        self.anchors = slice(n_references, None)
        self.labeled, self.taken = slice(n_references, n_known), slice(n_known, None)

        self.proba = np.concatenate([shortlist.proba, beliefs(classified, anchor_rows)], dtype=np.float32)
        self.n_classes = self.proba.shape[1]
        self.first, self.second = top_two(self.proba)
        self.predicted, self.runner_up = top_two_columns(self.proba)
        self.points = as_points(pool.numbers(self.point_rows), n_references)

        self.recent_classes = self.predicted[self.taken][-RECENT:].tolist()
        self.to_pick = self.focused_distances.anchors[len(self.y) :, self.candidates].min(0, initial=2)
        """Each candidate's squared distance to the nearest row that is picked or pending."""
        self._close_twins()

    @property
    def has_model(self) -> bool:
        return self.classified.model is not None

    @property
    def open(self) -> Array:
        return self._open

    def pick(self, slot: int) -> None:
        super().pick(slot)
        np.minimum(self.to_pick, self.focused_distances.between[slot, self.candidates], out=self.to_pick)
        self.recent_classes = [*self.recent_classes, self.predicted[slot]][-RECENT:]
        self._close_twins()

    @cached_property
    def focused(self) -> Array:
        """The points, with the columns that tell the classes apart stretched."""
        references = self.points[self.references]
        shares = relevance(references, self.shortlist.proba, self.weights) if self.has_model else 0
        return unit_spread(self.points * np.sqrt(np.float32(0.1) + shares), len(references))

    @cached_property
    def plain_distances(self) -> Pairs:
        return self.distances(self.points)

    @cached_property
    def focused_distances(self) -> Pairs:
        return self.distances(self.focused)

    @cached_property
    def spacing(self) -> float:
        """It shrinks as the labels grow dense."""
        return (1 + len(self.pool.labeled) / 10) ** -0.5

    @cached_property
    def local_kernel(self) -> Pairs:
        return self.plain_distances.similarities(self.usual_reach + 0.5 * self.spacing)

    @cached_property
    def linear_kernel(self) -> Pairs:
        return Pairs(*(2 * part @ whole.T + np.float32(0.1) for part, whole in self._sides(self.points)))

    @property
    def neighbors(self) -> Array:
        """The weights that average a value of the reference rows over each candidate and its neighbors."""
        return self._neighborhoods[0]

    @cached_property
    def reach(self) -> Array:
        """Each candidate's mean squared distance to its neighbors."""
        nearest = self._neighborhoods[1]
        return nearest.sum(1) / (2 * max(nearest.shape[1] - 1, 1)) + 1e-3

    @cached_property
    def usual_reach(self) -> float:
        return float(np.exp(np.average(np.log(self.reach), weights=self.weights[self.candidates])))

    def distances(self, points: Array) -> Pairs:
        sides = zip(self._sides(points), self._sides(squared_norms(points)), strict=True)
        return Pairs(*(squared_distances(*rows, norms) for rows, norms in sides))

    @cached_property
    def _neighborhoods(self) -> tuple[Array, Array]:
        return neighborhoods(self.plain_distances.between + self.focused_distances.between)

    def _sides(self, values: Array) -> list[tuple[Array, Array]]:
        """The two sides of each part of `Pairs`."""
        return [(values[self.candidates], values[self.references]), (values[self.anchors], values)]

    def _close_twins(self) -> None:
        """A second copy of a picked row would tell nothing new, so it waits until only copies are left."""
        distinct = self.unpicked & (self.to_pick > TWIN)
        self._open = distinct if distinct.any() else self.unpicked


class ClassShortlister:
    """Draws candidates along the ranking by margin."""

    def __init__(self, pool: Pool, size: int, rng: np.random.Generator) -> None:
        self.pool, self.rng = pool, rng
        self.classified = self.with_classes(pool)
        self.ranking = rank_open_rows(self.classified, size, rng)

    def with_classes(self, pool: Pool) -> Pool:
        return pool

    def draw(self, picked: Rows) -> ClassContext:
        shortlist = draw_shortlist(self.classified, self.ranking.without(picked), self.rng)
        taken = np.concatenate([self.pool.pending, picked])
        return ClassContext(self.pool, self.classified, shortlist, taken, self.rng)
