"""The default learners, which need neither tuning nor scaled columns, from the first label to thousands."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d

from metaal.arrays import Array
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.class_names import NamePrior, name_prior_of
from metaal.learners.ensemble import fit_ensemble, predictable
from metaal.learners.representation import Columns, Representation, check_numbers
from metaal.storage import storable


class _Auto(BaseEstimator):
    learns_from_pool = True

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    @property
    def weights_(self) -> dict[str, float]:
        """The share that the labels have given to each member."""
        return self.ensemble_.weights

    def _fit_representation(self, X: Any, n_labels: int, pool: Data | None) -> Columns:
        labeled = Data(X) if pool is not None else _checked(X)
        if len(labeled) != n_labels:
            raise MetaalError(f"There are {len(labeled)} rows but {n_labels} labels. Give one label per row.")
        self.representation_ = Representation(labeled, labeled if pool is None else pool)
        self.n_features_in_ = labeled.original.shape[1] if labeled.original.ndim == 2 else 1
        return self.representation_.columns(labeled.numbers(np.arange(n_labels)))

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self, "ensemble_")
        return np.concatenate([self.ensemble_.scores(part) for part in self.representation_.read(X)])

    def __getstate__(self) -> dict[str, Any]:
        """Without the version of scikit-learn, on which nothing here depends."""
        return dict(vars(self))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


@storable("auto_classifier")
class AutoClassifier(ClassifierMixin, _Auto):
    """A Gaussian process, a random forest and boosted trees, weighted by their held-out predictions."""

    learns_from_names = True

    def fit(self, X: Any, y: Any, pool: Data | None = None, names: Mapping[Any, str] | None = None) -> Self:
        """Fit to labeled rows.

        Args:
            pool: All rows, labeled or not, of which X holds some as numbers. Without it, X stands for them.
            names: Every class, with its name in words or an empty text. It needs a `pool` with texts, and
                then X may have no rows.
        """
        y = column_or_1d(y, warn=True)
        if pool is None:
            assert_all_finite(y, input_name="y")
            check_classification_targets(y)
        columns = self._fit_representation(X, len(y), pool)
        self.classes_ = np.unique(list(names) if names else y)
        numbers, n_classes = np.searchsorted(self.classes_, y), len(self.classes_)
        targets = (numbers[:, None] == np.arange(n_classes)) - 1 / n_classes
        prior = self._name_prior(pool, names)
        fit = fit_ensemble(self.representation_, columns, targets, prior, self.random_state)
        self.ensemble_ = fit.member
        usable = predictable(targets) | (prior is not None)
        self.sharpness_ = _sharpness(fit.held_out[usable], numbers[usable])
        self.handicaps_ = self._handicaps(np.bincount(numbers, minlength=n_classes))
        self._held_out = fit.held_out.astype(np.float32)
        return self

    def predict_proba(self, X: Any) -> Array:
        return self._as_proba(self._scores(X))

    def predict(self, X: Any) -> Array:
        likeliest = (self._scores(X) - self.handicaps_).argmax(1)
        return self.classes_[likeliest]

    def held_out_proba(self) -> Array:
        """Each fitted row's probabilities, from members that did not see its label."""
        return self._as_proba(self._held_out)

    def _as_proba(self, scores: Array) -> Array:
        return softmax(self.sharpness_ * (scores - self.handicaps_).astype(float), axis=1)

    def _name_prior(self, pool: Data | None, names: Mapping[Any, str] | None) -> NamePrior | None:
        if pool is None or not names:
            return None
        return name_prior_of(pool, [names[label] for label in self.classes_.tolist()])

    def _handicaps(self, counts: Array) -> Array:
        """With few labels per class, some classes claim too much of the pool by luck.

        Take their lead away, as far as chance can explain how uneven the classes seem.
        """
        n_labels, n_classes = max(counts.sum(), 1), len(counts)
        if n_classes <= 2:
            return np.zeros(n_classes)
        leads = self.ensemble_.scores(self.representation_.examples()).mean(0)
        unevenness = max(np.square(leads).sum(), np.square(counts / n_labels - 1 / n_classes).sum())
        by_chance = (1 - 1 / n_classes) / n_labels
        return leads * (1 - 2 / n_classes) * by_chance / max(unevenness, by_chance)


@storable("auto_regressor")
class AutoRegressor(RegressorMixin, _Auto):
    """A Gaussian process, a random forest and boosted trees, weighted by their held-out predictions."""

    def fit(self, X: Any, y: Any, pool: Data | None = None) -> Self:
        """`pool` holds all rows, labeled or not, of which X holds some as numbers."""
        y = check_array(column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y")
        columns = self._fit_representation(X, len(y), pool)
        self.mean_, self.spread_ = y.mean(), y.std() or 1.0
        targets = (y[:, None] - self.mean_) / self.spread_
        self.ensemble_ = fit_ensemble(self.representation_, columns, targets, None, self.random_state).member
        return self

    def predict(self, X: Any) -> Array:
        standardized = self._scores(X)[:, 0]
        return self.mean_ + self.spread_ * standardized.astype(float)


def _checked(X: Any) -> Data:
    """The rows of a user who calls `fit` directly, with scikit-learn's checks if they are numbers."""
    data = Data(X)
    if data.is_table and np.asarray(data.original[:1]).dtype.kind != "c":
        return data
    return Data(check_numbers(X))


def _sharpness(held_out: Array, numbers: Array) -> float:
    """The factor on the scores whose softmax best predicts the held-out labels: temperature scaling."""
    log_changes = np.linspace(-1.5, 1.5, 13)
    factors = 1.5 * (1 + np.log(held_out.shape[1])) * np.exp(log_changes)
    scores = np.ascontiguousarray(held_out.T, np.float32)
    log_proba = (log_softmax(np.float32(factor) * scores, axis=0) for factor in factors)
    likelihoods = np.array([each[numbers, np.arange(len(numbers))].sum() for each in log_proba])
    return float(factors[np.argmax(likelihoods - 3 * log_changes**2)])
