"""A Gaussian process over parts, which tells what labeling one part would teach about the others."""

import numpy as np

from metaal.arrays import Array
from metaal.features import shared
from metaal.features.geometry import as_points
from metaal.features.parts.context import Beliefs, PartContext
from metaal.learners.gaussian_process import GaussianProcess
from metaal.learners.parts import PartsModel
from metaal.parts import Parts
from metaal.points import similarity, squared_distances

PROBES_PER_ROW, REFERENCES, ANCHORS = 4, 384, 384
NOISE = 0.3


class PartProcess:
    """It is observed at labeled parts and at those of the taken rows, and follows each pick.

    A candidate is represented by its *probes*, its few most doubtful parts. The pool is represented by
    *references*, parts drawn in proportion to their doubt.
    """

    def __init__(self, context: PartContext) -> None:
        survey, rng = context.survey, context.rng
        probes = _most_doubtful(context.parts)
        references = _drawn(survey.sample.parts.variances @ survey.scarcity, REFERENCES, rng)
        anchors = _distinct(survey.labeled.parts.proba @ survey.scarcity, ANCHORS, rng)
        chosen = [
            (survey.sample, references),
            (context.candidates, probes),
            (survey.labeled, anchors),
            (context.taken, _most_doubtful(context.taken.parts)),
        ]
        points = _points(context, chosen, n_typical=max(len(references), 1))
        n_references, n_asked = len(references), len(references) + len(probes)
        asked = np.concatenate([points[n_references:n_asked], points[:n_references]])
        observed = points[n_asked:]

        self.probes = Parts(context.parts.proba[probes], context.parts.lengths.clip(max=PROBES_PER_ROW))
        self.references = Parts.one_per_row(survey.sample.parts.proba[references])
        self.prior = _kernel(asked[: len(probes)], asked)
        """Like `covariance`, from each probe to the probes and then the references."""
        process = GaussianProcess.observed(_kernel(observed, observed), NOISE)
        self.covariance = process.covariance(self.prior, _kernel(observed, asked))
        self.first_variance = self.variance

    @property
    def variance(self) -> Array:
        return np.maximum(self.covariance.diagonal(), np.float32(1e-4))

    def to_references(self, matrix: Array) -> Array:
        return matrix[:, len(matrix) :]

    def pick(self, slot: int) -> None:
        own = slice(self.probes.starts[slot], self.probes.starts[slot] + self.probes.lengths[slot])
        process = GaussianProcess.observed(self.covariance[own, own], NOISE)
        self.covariance = process.covariance(self.covariance, self.covariance[own])


part_process = shared(PartProcess)


def _kernel(left: Array, right: Array) -> Array:
    return similarity(squared_distances(left, right))


def _points(context: PartContext, chosen: list[tuple[Beliefs, Array]], n_typical: int) -> Array:
    rows, lines = np.hstack([beliefs.places(lines) for beliefs, lines in chosen])
    pool = context.pool
    if not len(rows):
        return np.empty((0, 1), np.float32)
    if isinstance(pool.model, PartsModel):
        return as_points(pool.model.line_vectors(pool.data, rows, lines), n_typical)
    return as_points(pool.numbers(rows), n_typical)


def _most_doubtful(parts: Parts) -> Array:
    """Up to `PROBES_PER_ROW` lines of each row, row by row."""
    order = np.lexsort([-parts.variances.sum(1), parts.owners])
    return order[np.arange(len(order)) - parts.starts[parts.owners] < PROBES_PER_ROW]


def _drawn(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """Systematic sampling: positions in proportion to their weights, of which heavy ones repeat."""
    if not len(weights):
        return np.empty(0, np.intp)
    edges = np.cumsum(weights + 1e-9, dtype=float)
    return np.searchsorted(edges, (np.arange(size) + rng.random()) * (edges[-1] / size))


def _distinct(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """All positions, or `size` of them that are drawn by their weights without repeats."""
    return np.argsort(-np.log(weights + 1e-9) - rng.gumbel(size=len(weights)))[:size]
