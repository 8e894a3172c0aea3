"""How new a row is, and how much its label would teach about the rows like it."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group, shared
from metaal.features.feature import Values
from metaal.features.finding.context import FindingContext
from metaal.features.finding.ranking import PROCESS_ROWS, kernel, process, process_means

NOVELTY = Group("novelty", "unlike the rows read so far")
TEACHING = Group("teaching", "telling about many rows like it")

WITNESSES = 256
"""So many random open rows stand for those that a label would teach about."""


class Frontier:
    """Each candidate's distance to the nearest row that is read, pending or picked."""

    def __init__(self, context: FindingContext) -> None:
        rankers = context.rankers
        self.points = rankers.points[context.places]
        self.distances = rankers.distance_to_taken(context.picked_before)[context.places]

    def pick(self, slot: int) -> None:
        to_pick = np.sqrt(self.points.distances(self.points[[slot]])[0])
        self.distances = np.minimum(self.distances, to_pick)


@shared
def frontier(context: FindingContext) -> Frontier:
    return Frontier(context)


@NOVELTY.feature(follows_picks=True)
def novelty(context: FindingContext) -> Values:
    """While there is no ranking, the distance to the nearest row that is read, pending or picked."""
    return 0.0 if context.has_model else np.log1p(frontier(context).distances)


@NOVELTY.feature()
def process_variance(context: FindingContext) -> Array:
    """What a Gaussian process that has seen the rows read still doesn't know of it."""
    cross = kernel(context.rankers.distances[:PROCESS_ROWS, context.places])
    return process(context).variance(1, cross)


@NOVELTY.feature()
def center_distance(context: FindingContext) -> Array:
    """The log of its squared distance from the center of the pool."""
    return np.log1p(context.rankers.points.norms[context.places]) / 2


@shared
def witness_distances(context: FindingContext) -> Array:
    """Shape (candidates, witnesses). A row is no witness of itself."""
    points, n_witnesses = context.rankers.points, min(WITNESSES, context.rankers.n_sampled)
    distances = np.sqrt(points[:n_witnesses].distances(points[context.places]))
    return np.where(context.places[:, None] == np.arange(n_witnesses), np.float32(np.inf), distances)


@shared
def approaches(context: FindingContext) -> Array:
    """How much nearer each candidate is to each witness than any row that was read."""
    rankers, distances = context.rankers, witness_distances(context)
    to_read = np.minimum(rankers.distance_to_relevant, rankers.distance_to_irrelevant)
    return np.maximum(to_read[: distances.shape[1]] - distances, 0)


@TEACHING.feature()
def density(context: FindingContext) -> Array:
    """The log of the number of open rows close to it, among a random few hundred."""
    return np.log1p(np.exp(-np.minimum(4 * witness_distances(context) ** 2, 20)).sum(1)) / 4


@TEACHING.feature()
def reach(context: FindingContext) -> Array:
    """How much nearer to a labeled row its label would bring the open rows."""
    return np.log1p(approaches(context).sum(1)) / 4


@TEACHING.feature(needs_model=True)
def promising_reach(context: FindingContext) -> Array:
    """The same, with each of those rows weighed by its own chance of being relevant."""
    gains = approaches(context)
    chances = np.clip(process_means(context)[: gains.shape[1]], 0.01, 1)
    return np.log1p(10 * gains @ chances) / 3
