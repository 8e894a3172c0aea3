"""Both ways between metaal and scikit-activeml (`pip install scikit-activeml`)."""

import copy
import inspect
import warnings
from typing import Any

import numpy as np
import skactiveml.pool
from scipy import sparse
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.classifier import SklearnClassifier
from skactiveml.regressor import SklearnRegressor
from skactiveml.utils import MISSING_LABEL, labeled_indices
from sklearn.base import clone

from metaal.adapters.candidates import select_among
from metaal.arrays import Array, Rows
from metaal.errors import MetaalError, unknown
from metaal.jobs import StrategyLike, make_job
from metaal.pool import Pool

MODEL_ARGUMENTS = ("clf", "reg", "estimator", "ensemble")


class MetaalSampling(SingleAnnotatorPoolQueryStrategy):
    """A metaal strategy, by default the learned policy, in place of one such as `UncertaintySampling`."""

    def __init__(
        self, strategy: StrategyLike = "learned", missing_label: Any = MISSING_LABEL, random_state: Any = None
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy = strategy

    def query(
        self,
        X: Any,
        y: Any,
        clf: Any = None,
        fit_clf: bool = True,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
        sample_weight: Any = None,
    ) -> Any:
        """As in scikit-activeml. metaal gives no scores, so the utility is 1 for the row chosen, else 0."""
        X, y, candidates, n, _ = self._validate_data(X, y, candidates, batch_size, return_utilities)
        X_candidates, rows = self._transform_candidates(candidates, X, y)
        labeled = labeled_indices(y, self.missing_label_)
        if clf is not None and fit_clf:
            weights = {} if sample_weight is None else {"sample_weight": sample_weight}
            clf = clone(clf).fit(X, y, **weights) if len(set(y[labeled])) > 1 else None

        seed = int(self.random_state_.randint(2**31 - 1))
        options = {"labels": y[labeled], "model": clf, "strategy": self.strategy, "seed": seed}
        if rows is not None and not np.isin(rows, labeled).any():
            chosen = select_among(X, n, rows, labeled, **options)
        else:
            # metaal asks only for rows without a label, so the candidates enter as further rows.
            further = len(X) + np.arange(len(X_candidates))
            chosen = select_among(np.concatenate([X, X_candidates]), n, further, labeled, **options) - len(X)
            chosen = chosen if rows is None else rows[chosen]

        if not return_utilities:
            return chosen
        if rows is None:  # The candidates are new rows, and are counted from 0.
            return chosen, _utilities(chosen, np.arange(len(X_candidates)), len(X_candidates))
        return chosen, _utilities(chosen, rows, len(X))


class FromSkactiveml:
    """A scikit-activeml strategy, or its class name, as a strategy for `metaal.compare` or `metaal.Loop`.

    If its `query` takes a model that `arguments` don't give, it fits a copy of the loop's learner.
    """

    def __init__(self, strategy: Any, **arguments: Any) -> None:
        self.strategy = _missing_as_nan(_by_name(strategy) if isinstance(strategy, str) else strategy)
        self.arguments = {name: _missing_as_nan(value) for name, value in arguments.items()}
        self.__name__ = type(self.strategy).__name__

    def __call__(self, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
        rows, seed = np.union1d(pool.labeled, pool.open), int(rng.integers(2**31 - 1))
        X, y = pool.numbers(rows), np.full(len(rows), np.nan)
        y[np.searchsorted(rows, pool.labeled)] = pool.y
        wanted = inspect.signature(getattr(self.strategy, "query_strategy", self.strategy).query).parameters
        models = {
            name: _model(pool, seed) for name in MODEL_ARGUMENTS if name in wanted.keys() - self.arguments
        }
        strategy = clone(self.strategy).set_params(random_state=seed)
        with warnings.catch_warnings():
            if len(set(pool.y)) < 2:  # there is nothing to fit yet, which is no cause for alarm
                warnings.filterwarnings("ignore", ".* could not be fitted")
            dense = X.toarray() if sparse.issparse(X) else X
            return rows[strategy.query(dense, y, batch_size=n, **models, **self.arguments)]


def _missing_as_nan(value: Any) -> Any:
    """We mark a missing label with NaN, whatever a strategy or a model was made to expect."""
    if isinstance(value, list):
        return [_missing_as_nan(item) for item in value]
    if not hasattr(value, "get_params"):
        return value
    names = [name for name in value.get_params() if name.endswith("missing_label")]
    return copy.deepcopy(value).set_params(**dict.fromkeys(names, MISSING_LABEL))


def _utilities(chosen: Rows, candidates: Rows, n_rows: int) -> Array:
    utilities = np.full((len(chosen), n_rows), np.nan)
    utilities[:, candidates] = 0
    for step, row in enumerate(chosen):
        utilities[step, row], utilities[step + 1 :, row] = 1, np.nan
    return utilities


def _by_name(name: str) -> Any:
    classes = {name: getattr(skactiveml.pool, name) for name in skactiveml.pool.__all__}
    strategies = {name: found for name, found in classes.items() if hasattr(found, "query")}
    if name not in strategies:
        raise unknown("scikit-activeml strategy", name, strategies)
    try:
        return strategies[name]()
    except TypeError as error:
        raise MetaalError(f"{name} needs arguments ({error}). Make it in Python, and pass that.") from error


def _model(pool: Pool, seed: int) -> Any:
    if (
        pool.model is not None
        and pool.model.reads_originals
        and (pool.data.is_table or not hasattr(pool.model.estimator, "fit"))
    ):
        raise MetaalError(
            "scikit-activeml needs a learner that it can fit to the rows as numbers. "
            "Give it one, as in FromSkactiveml(strategy, clf=...)."
        )
    learner = make_job(pool.task).make_learner("auto", seed) if pool.model is None else pool.model.estimator
    if not pool.target.has_classes:
        return SklearnRegressor(clone(learner), random_state=seed)
    return SklearnClassifier(clone(learner), classes=np.arange(max(pool.n_classes, 2)), random_state=seed)
