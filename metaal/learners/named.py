"""Learners by name."""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any

from scipy import sparse

from metaal.arrays import TaskKind
from metaal.data import Data
from metaal.errors import MetaalError, require, unknown

# With LightGBM's own defaults, a few dozen labels give no split at all.
SMALL_BOOSTING: dict[str, Any] = {
    "n_estimators": 40,
    "num_leaves": 8,
    "min_child_samples": 3,
    "min_data_in_bin": 1,
    "n_jobs": 1,
    "verbose": -1,
}


def _auto(seed: int) -> Any:
    from metaal.learners.auto import AutoClassifier

    return AutoClassifier(seed)


def _regression_auto(seed: int) -> Any:
    from metaal.learners.auto import AutoRegressor

    return AutoRegressor(seed)


def _logistic(seed: int) -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(max_iter=300)


def _forest(seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(40, random_state=seed)


def _boosting(seed: int) -> Any:
    from lightgbm import LGBMClassifier

    return LGBMClassifier(**SMALL_BOOSTING)


def _quick_logistic(seed: int) -> Any:
    from metaal.learners.quick_logistic import QuickLogistic

    return QuickLogistic()


def _quick_forest(seed: int) -> Any:
    from metaal.learners.quick_forest import QuickForest

    return QuickForest(seed=seed)


def _quick_blend(seed: int) -> Any:
    from metaal.learners.quick_blend import QuickBlend

    return QuickBlend(seed)


def torch_classifier() -> type:
    require("torch", extra="torch", purpose="A network as the learner")
    from metaal.learners.networks import TorchClassifier

    return TorchClassifier


def _linear(seed: int) -> Any:
    from sklearn.linear_model import Ridge

    return Ridge()


def _regression_forest(seed: int) -> Any:
    from sklearn.ensemble import RandomForestRegressor

    return RandomForestRegressor(40, random_state=seed)


def _regression_boosting(seed: int) -> Any:
    from lightgbm import LGBMRegressor

    return LGBMRegressor(**SMALL_BOOSTING)


LEARNERS: dict[TaskKind, dict[str, Callable[[int], Any]]] = {
    "classification": {
        "auto": _auto,
        "logistic": _logistic,
        "forest": _forest,
        "boosting": _boosting,
        "mlp": lambda seed: torch_classifier()(random_state=seed),
        "quick_logistic": _quick_logistic,
        "quick_forest": _quick_forest,
        "quick_blend": _quick_blend,
    },
    "regression": {
        "auto": _regression_auto,
        "linear": _linear,
        "forest": _regression_forest,
        "boosting": _regression_boosting,
    },
}


def make_learner(learner: Any, named: Mapping[str, Callable[[int], Any]], seed: int = 0) -> Any:
    """An unfitted estimator, from its name among `named` or from the user's own, which is checked."""
    if isinstance(learner, str):
        if learner not in named:
            raise unknown("learner", learner, named)
        return named[learner](seed % 2**31)
    if isinstance(learner, type) or not hasattr(learner, "fit"):
        raise MetaalError(
            f"The learner is {reprlib.repr(learner)}. "
            "Give a name, or an estimator such as LogisticRegression()."
        )
    _check_settings(learner)
    return learner


def refuse_sparse_rows(learner: Any, data: Data) -> None:
    """If the learner is one of ours that takes only dense rows."""
    if isinstance(learner, str) and learner.startswith("quick_") and sparse.issparse(data.matrix):
        raise MetaalError(
            f"The learner {learner!r} takes only dense rows, and X is sparse. "
            "Use 'auto', 'logistic' or 'forest', or pass X.toarray()."
        )


def _check_settings(learner: Any) -> None:
    """Raise scikit-learn's own error for a typo now, not at the first fit, after labels were bought."""
    nested = learner.get_params().values() if hasattr(learner, "get_params") else ()
    for part in (learner, *nested):
        if hasattr(part, "_parameter_constraints") and not isinstance(part, type):
            part._validate_params()
