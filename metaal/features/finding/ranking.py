"""What several rankers think of a row's relevance, and the situation that says which to believe."""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group, shared
from metaal.features.feature import Values
from metaal.features.finding.context import FindingContext
from metaal.learners.gaussian_process import GaussianProcess

LEARNER = Group("learner", "ranked high by the model")
NEIGHBORS = Group("neighbors", "like the relevant rows")
SITUATION = Group("situation")

PROCESS_ROWS, PROCESS_NOISE = 96, 0.1
RECENT = 30


@LEARNER.feature(needs_model=True)
def relevance_rank(context: FindingContext) -> Array:
    """Minus the log of its rank by the learner's probability, so 0 for the likeliest row."""
    return -np.log1p(context.rankers.learner_ranks[context.places]) / 4


@LEARNER.feature(needs_model=True)
def relevance(context: FindingContext) -> Array:
    """How far the learner's log odds are above those of a typical open row."""
    return context.standardized(context.rankers.scores)


@LEARNER.feature(needs_model=True)
def relevance_gap(context: FindingContext) -> Array:
    """How far they are below those of the likeliest open row, on the same scale."""
    scores = context.standardized(context.rankers.scores)
    return scores - scores.max()


@NEIGHBORS.feature(needs_model=True)
def forest_vote(context: FindingContext) -> Array:
    """The root of the share of a random forest's trees that call it relevant."""
    return np.sqrt(context.rankers.votes[context.places])


@NEIGHBORS.feature(needs_model=True)
def forest_rank(context: FindingContext) -> Array:
    """Minus the log of its rank by that share."""
    return -np.log1p(context.rankers.forest_ranks[context.places]) / 4


@shared
def process(context: FindingContext) -> GaussianProcess:
    """Observed at the first of the known rows, which include the relevant ones."""
    observed = context.rankers.known[:PROCESS_ROWS]
    return GaussianProcess.observed(kernel(np.sqrt(observed.distances(observed))), PROCESS_NOISE)


@shared
def process_means(context: FindingContext) -> Array:
    """For all of the rankers' rows."""
    cross = kernel(context.rankers.distances[:PROCESS_ROWS])
    is_relevant = np.arange(len(cross)) < context.rankers.n_relevant
    return process(context).mean(cross, is_relevant.astype(np.float32))


def kernel(distances: Array) -> Array:
    """The exponential kernel, whose long tail still ranks the rows that are far from all known ones."""
    return np.exp(-0.5 * distances)


@NEIGHBORS.feature(needs_model=True)
def process_mean(context: FindingContext) -> Array:
    """A Gaussian process's estimate, from 1 at the relevant rows and 0 at the others."""
    return process_means(context)[context.places]


@NEIGHBORS.feature(needs_model=True)
def process_lead(context: FindingContext) -> Array:
    """How far that estimate is above a typical open row's."""
    return context.standardized(process_means(context))


@NEIGHBORS.feature(needs_model=True)
def relevant_distance(context: FindingContext) -> Array:
    """The distance to the nearest relevant row."""
    return context.rankers.distance_to_relevant[context.places] / 2


@NEIGHBORS.feature(needs_model=True)
def relevant_closeness(context: FindingContext) -> Array:
    """How much nearer that row is than for a typical open row."""
    return context.standardized(-context.rankers.distance_to_relevant)


@NEIGHBORS.feature(needs_model=True)
def irrelevant_distance(context: FindingContext) -> Array:
    """The distance to the nearest row that is irrelevant or rejected."""
    return context.rankers.distance_to_irrelevant[context.places] / 2


@SITUATION.feature()
def has_ranking(context: FindingContext) -> Values:
    """1 once there is a relevant row or a description."""
    return float(context.has_model)


@SITUATION.feature()
def rows_found(context: FindingContext) -> Values:
    """The log of the number of relevant rows found."""
    return np.log1p(context.rankers.is_relevant.sum()) / 4


@SITUATION.feature()
def rows_read(context: FindingContext) -> Values:
    """The log of the number of rows read."""
    return np.log1p(len(context.pool.labeled)) / 6


@SITUATION.feature()
def recent_yield(context: FindingContext) -> Values:
    """The root of the share of relevant rows among the last 30 answers."""
    recent = np.searchsorted(context.pool.labeled, context.pool.evidence.order[-RECENT:])
    return np.sqrt(context.rankers.is_relevant[recent].sum() / RECENT)


@SITUATION.feature()
def sparse_rows(context: FindingContext) -> Values:
    """1 if the rows are sparse, as texts are. Distances then miss most of what the learner sees."""
    return float(context.rankers.is_sparse)
