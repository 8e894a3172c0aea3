"""Regression, seen as classification, so that the same features serve.

The targets are cut into bands of equal width, and a committee of trees votes on each row's band. The
spread of its votes takes the place of a classifier's uncertainty.
"""

from dataclasses import replace

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.features.shortlist import at_most
from metaal.learners.model import Model
from metaal.learners.quick_forest import QuickForest
from metaal.points import narrowed
from metaal.pool import Pool

BANDS, MAX_LABELED = 6, 2000


class _Committee(Model):
    def inputs(self, data: Data, rows: Rows) -> Array:
        return narrowed(data.numbers(rows))


def in_bands(pool: Pool, rng: np.random.Generator) -> Pool:
    edges = np.histogram_bin_edges(pool.y, BANDS)[1:-1]
    bands, y = np.unique(np.digitize(pool.y, edges), return_inverse=True)
    kept, committee = at_most(MAX_LABELED, len(y), rng), None
    if len(bands) > 1:
        trees = QuickForest(seed=int(rng.integers(2**31)))
        committee = _Committee(trees, len(bands), np.unique(y[kept]), reads_originals=False)
        trees.fit(committee.inputs(pool.data, pool.labeled[kept]), y[kept])
    return replace(pool, y=y, n_classes=len(bands), get_model=lambda: committee, task="classification")
