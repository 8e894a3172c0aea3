"""The default learners: a Gaussian process that also draws on the unlabeled rows, blended with a forest.

The process is the stronger with few labels and with many weak columns. The forest covers its blind spots:
sharp thresholds, and columns with wild values.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from metaal.arrays import Array, Matrix
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.kernel_regression import KernelRegression
from metaal.learners.landmarks import landmarks_of
from metaal.learners.plain import as_plain_data
from metaal.learners.quick_forest import QuickForest
from metaal.storage import storable

MAX_SPARSE_COLUMNS = 2048
ROWS_AT_ONCE = 4096
TREES = 48
FOREST_SHARE = 0.25


class _Auto(BaseEstimator):
    learns_from_pool = True

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def _fit_process(self, X: Any, targets: Array, pool: Data | None) -> Array:
        """Returns the rows as the forest takes them."""
        data = Data(X)
        if len(data) != len(targets):
            raise MetaalError(
                f"There are {len(data)} rows but {len(targets)} labels. Give one label per row."
            )
        self.landmarks_ = landmarks_of(data if pool is None else pool)
        scaled = self.landmarks_.scaled(data.numbers(np.arange(len(data))))
        self.n_features_in_ = scaled.shape[1]
        self.columns_ = _commonest_columns(scaled) if sparse.issparse(scaled) else None
        plain, extended = self._columns(scaled)
        # A labeled text keeps all of its words and a new one only some, so their lengths would mislead.
        is_like_text = self.columns_ is not None and len(self.columns_) > 100
        rng = np.random.default_rng(self.random_state)
        self.process_ = KernelRegression(extended, targets, rng, by_angle=is_like_text)
        return plain

    def _blend(self, X: Any, forest: Callable[[Array], Array]) -> Array:
        data = Data(X)
        if data.matrix.shape[1] != self.n_features_in_:
            raise MetaalError(
                f"X has {data.matrix.shape[1]} columns, but the model was fitted to {self.n_features_in_}."
            )
        parts = []
        for rows in np.split(np.arange(len(data)), range(ROWS_AT_ONCE, len(data), ROWS_AT_ONCE)):
            plain, extended = self._columns(self.landmarks_.scaled(data.numbers(rows)))
            parts.append((1 - FOREST_SHARE) * self.process_.predict(extended) + FOREST_SHARE * forest(plain))
        return np.concatenate(parts)

    def _columns(self, scaled: Matrix) -> tuple[Array, Array]:
        """The dense columns, without and with those that the landmarks add."""
        plain = scaled if self.columns_ is None else scaled[:, self.columns_].toarray()
        return plain, np.hstack([plain, self.landmarks_.extra_columns(scaled)])


@storable("auto_classifier")
class AutoClassifier(ClassifierMixin, _Auto):
    """A classifier for few labels that needs neither tuning nor scaled columns."""

    def fit(self, X: Any, y: Any, pool: Data | None = None) -> Self:
        """`pool` holds all rows, labeled or not. Without it, X stands in for them."""
        self.classes_, numbers, counts = np.unique(y, return_inverse=True, return_counts=True)
        targets = (numbers[:, None] == np.arange(len(counts))) - 1 / len(counts)
        plain = self._fit_process(X, targets, pool)
        self.forest_ = QuickForest(TREES, self.random_state).fit(plain, numbers)
        self.sharpness_ = _sharpness(self.process_.held_out, numbers[self.process_.center_rows])
        self.handicaps_ = self._handicaps(counts) if len(counts) > 2 else 0
        return self

    def predict_proba(self, X: Any) -> Array:
        return softmax(self.sharpness_ * self._scores(X).astype(float), axis=1)

    def predict(self, X: Any) -> Array:
        return self.classes_[self._scores(X).argmax(1)]

    def _scores(self, X: Any) -> Array:
        return self._blend(X, self.forest_.predict_proba) - self.handicaps_

    def _handicaps(self, counts: Array) -> Array:
        """With few labels per class, some classes claim too much of the pool by luck.

        Take their lead away, as far as chance can explain how uneven the classes seem.
        """
        leads, k = self.process_.predict(self._columns(self.landmarks_.examples)[1]).mean(0), len(counts)
        unevenness = max(np.square(leads).sum(), np.square(counts / counts.sum() - 1 / k).sum())
        by_chance = (1 - 1 / k) / counts.sum()
        return leads * (1 - 2 / k) * by_chance / max(unevenness, by_chance)


@storable("auto_regressor")
class AutoRegressor(RegressorMixin, _Auto):
    """A regressor for few labels that needs neither tuning nor scaled columns."""

    def fit(self, X: Any, y: Any, pool: Data | None = None) -> Self:
        """`pool` holds all rows, labeled or not. Without it, X stands in for them."""
        from sklearn.ensemble import ExtraTreesRegressor

        y = np.asarray(y, float)
        self.mean_, self.spread_ = y.mean(), y.std() or 1.0
        targets = (y - self.mean_) / self.spread_
        plain = self._fit_process(X, targets[:, None], pool)
        tried = min(plain.shape[1], 32)
        forest = ExtraTreesRegressor(24, max_features=tried, random_state=self.random_state)
        self.forest_ = as_plain_data(forest.fit(plain, targets))
        return self

    def predict(self, X: Any) -> Array:
        blend = self._blend(X, lambda plain: self.forest_.predict(plain)[:, None])
        return self.mean_ + self.spread_ * blend[:, 0]


def _commonest_columns(X: Matrix) -> Array:
    counts = np.bincount(X.indices, minlength=X.shape[1])
    kept = np.clip(np.count_nonzero(counts), 1, MAX_SPARSE_COLUMNS)
    return np.sort(np.argsort(-counts, kind="stable")[:kept])


def _sharpness(held_out: Array, numbers: Array) -> float:
    """The factor on the scores whose softmax best predicts each label when it is left out.

    A class's only label can't be predicted, and says nothing about the factor.
    """
    usable = np.flatnonzero(np.bincount(numbers)[numbers] > 1)
    shifts = np.linspace(-1.5, 1.5, 13)
    factors = 1.5 * (1 + np.log(held_out.shape[1])) * np.exp(shifts)
    logits = factors[:, None, None] * np.ascontiguousarray(held_out[usable].T, np.float32)
    fits = log_softmax(logits, axis=1)[:, numbers[usable], np.arange(len(usable))].sum(1)
    return float(factors[np.argmax(fits - 3 * shifts**2)])
