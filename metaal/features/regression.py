"""The features of rows that have a number: those of classes, and how the user's regressor fares.

The targets are cut into bands of equal width, and a committee of trees votes on each row's band. The
bands take the place of classes, and the spread of the votes that of a classifier's uncertainty.
"""

from dataclasses import replace

import numpy as np

from metaal.arrays import Array, Rows, at_most
from metaal.data import Data
from metaal.features import FeatureSet, Group, shared
from metaal.features.classes import BALANCE, CLASS_FEATURES
from metaal.features.classes.context import ClassContext, ClassShortlister
from metaal.learners import Model
from metaal.learners.quick_forest import QuickForest
from metaal.points import narrowed
from metaal.pool import Pool

BANDS, MAX_LABELED = 6, 2000
REGRESSOR = Group("regressor", "where the model may be wrong")


class _Committee(Model):
    def inputs(self, data: Data, rows: Rows) -> Array:
        return narrowed(data.numbers(rows))


class BandShortlister(ClassShortlister):
    def with_classes(self, pool: Pool) -> Pool:
        edges = np.histogram_bin_edges(pool.y, BANDS)[1:-1]
        bands, y = np.unique(np.digitize(pool.y, edges), return_inverse=True)
        kept, committee = at_most(MAX_LABELED, len(y), self.rng), None
        if len(bands) > 1:
            trees = QuickForest(seed=int(self.rng.integers(2**31)))
            committee = _Committee(trees, len(bands), np.unique(y[kept]), reads_originals=False)
            trees.fit(committee.inputs(pool.data, pool.labeled[kept]), y[kept])
        evidence = replace(pool.evidence, y=y, classes=bands.tolist())
        return replace(pool, evidence=evidence, get_model=lambda: committee)


@shared
def predictions(context: ClassContext) -> Array:
    """The regressor's, for every point, in standard deviations from the labels' mean."""
    pool = context.pool
    assert pool.model is not None  # Two bands take two different labels.
    return _standardized(context, np.ravel(pool.model.predict(pool.data, context.point_rows)))


@shared
def committee_gaps(context: ClassContext) -> Array:
    """For each reference row, how far the regressor is from the mean of the bands that the trees vote for."""
    bands = context.classified.y
    band_means = np.bincount(bands, _standardized(context, context.pool.y)) / np.bincount(bands)
    return np.abs(predictions(context)[context.references] - context.proba[context.references] @ band_means)


@REGRESSOR.feature(needs_model=True)
def prediction_gap(context: ClassContext) -> Array:
    """How far the regressor's prediction is from the committee's, in standard deviations of the labels."""
    return committee_gaps(context)[context.candidates]


@REGRESSOR.feature(needs_model=True)
def nearby_prediction_gap(context: ClassContext) -> Array:
    """The same, for the row and its neighbors."""
    return context.neighbors @ committee_gaps(context)


@REGRESSOR.feature(needs_model=True)
def prediction_novelty(context: ClassContext) -> Array:
    """The distance from its prediction to the nearest label, as in greedy sampling (Wu et al. 2019)."""
    labels = _standardized(context, context.pool.y[context.kept])
    return np.abs(predictions(context)[context.candidates, None] - labels).min(1)


@REGRESSOR.feature(needs_model=True)
def prediction_size(context: ClassContext) -> Array:
    """How far its prediction is from the mean of the labels."""
    return np.abs(predictions(context)[context.candidates])


def _standardized(context: ClassContext, values: Array) -> Array:
    return (values - context.pool.y.mean()) / context.pool.y.std()


_BAND_BALANCE = replace(BALANCE, reason="likely of a value that needs more labels")
REGRESSION_FEATURES = FeatureSet.of(
    BandShortlister,
    *(_BAND_BALANCE if group is BALANCE else group for group in CLASS_FEATURES.groups),
    REGRESSOR,
)
