"""The usual rules for rows with parts: tags, words or boxes."""

from collections.abc import Callable

import numpy as np
from scipy.special import entr

from metaal.arrays import Array, Rows
from metaal.errors import MetaalError
from metaal.learners.parts import PartsModel
from metaal.parts import Parts
from metaal.pool import Pool
from metaal.rules.choosing import highest, model_of, needs_model, scores_of_open


@needs_model
def closest_tag(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The rows with a tag whose probability is nearest to a half (Brinker 2006)."""
    return _highest_by(lambda parts: parts.maxima(parts.variances.max(1)), pool, n, rng)


@needs_model
def summed_uncertainty(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The largest sum of p(1 - p) over a row's parts and classes."""
    return _highest_by(lambda parts: parts.sums(parts.variances.sum(1)), pool, n, rng)


@needs_model
def token_entropy(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The highest mean entropy of a row's words (Settles and Craven 2008)."""
    return _highest_by(lambda parts: parts.means(entr(parts.proba).sum(1)), pool, n, rng)


@needs_model
def mnlp(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The lowest log probability of the best tagging, per word (Shen et al. 2018)."""
    confidences = scores_of_open(pool, lambda rows: _model(pool).log_confidence(pool.data, rows))
    return pool.open[highest(-confidences, n, rng)]


@needs_model
def cvirs(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Category vector inconsistency and ranking of scores (Reyes, Morell and Ventura 2018).

    A row's score is its uncertainty, as a Borda count of its ranks by each tag's margin, times the mean
    distance from its predicted tags to those of the labeled rows.
    """
    from scipy.stats import rankdata

    proba = scores_of_open(pool, pool.proba)
    if len(pool.labeled) and proba.shape[1] != pool.n_classes:
        raise MetaalError("cvirs must know which column of `proba` is which tag. Pass it as a DataFrame.")
    ranks = rankdata(abs(2 * proba - 1), axis=0)
    uncertainty = (len(proba) - ranks).mean(1) / max(len(proba) - 1, 1)
    return pool.open[highest(uncertainty * _inconsistency(proba > 0.5, pool.y), n, rng)]


def _inconsistency(predicted: Array, labeled: Array) -> Array:
    """Each row's mean entropy distance to the labeled rows' tags, worked out once for each distinct pair."""
    if not len(labeled):
        return np.ones(len(predicted))
    patterns, numbers = np.unique(predicted, axis=0, return_inverse=True)
    known, counts = np.unique(labeled, axis=0, return_counts=True)
    means = [np.average(_entropy_distances(pattern, known), weights=counts) for pattern in patterns]
    return np.array(means)[numbers.ravel()]


def _entropy_distances(tags: Array, others: Array) -> Array:
    """(2 H(a, b) - H(a) - H(b)) / H(a, b) over the tags; 1 where two sets disagree about every tag."""
    both = (others & tags).mean(1)
    own, other = tags.mean(), others.mean(1)
    cells = np.array([both, own - both, other - both, 1 - own - other + both]).clip(0)
    joint = entr(cells).sum(0)
    apart = entr(own) + entr(1 - own) + entr(other) + entr(1 - other)
    distances = (2 * joint - apart) / np.maximum(joint, 1e-12)
    return np.where((others != tags).all(1), 1, distances)


def _highest_by(score: Callable[[Parts], Array], pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    scores = scores_of_open(pool, lambda rows: score(_model(pool).parts(pool.data, rows)))
    return pool.open[highest(scores, n, rng)]


def _model(pool: Pool) -> PartsModel:
    model = model_of(pool)
    assert isinstance(model, PartsModel)
    return model
