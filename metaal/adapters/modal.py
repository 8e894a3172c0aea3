"""A query strategy for modAL (`pip install modAL-python`)."""

from typing import Any

import numpy as np
import pandas as pd
from modAL.utils.data import data_vstack
from sklearn.base import is_regressor

from metaal.adapters.candidates import tag_lists
from metaal.arrays import Array, Rows, from_tensor
from metaal.jobs import StrategyLike
from metaal.loop import select


def metaal_sampling(
    learner: Any, X: Any, n_instances: int = 1, strategy: StrategyLike = "learned", seed: int | None = None
) -> tuple[Rows, None]:
    """Use as `ActiveLearner(estimator, query_strategy=metaal_sampling)`, or likewise in a `Committee`.

    Returns positions in the pool `X`, and None in place of modAL's scores.
    """
    first = getattr(learner, "learner_list", [learner])[0]
    labels = np.asarray(() if first.y_training is None else from_tensor(first.y_training))
    rows = _stacked(first.X_training, X) if len(labels) else X
    chosen = select(
        rows,
        n_instances,
        labeled=range(len(labels)),
        strategy=strategy,
        seed=seed,
        **_knowledge(learner, is_regressor(first.estimator), rows, labels),
    )
    return chosen - len(labels), None


def _stacked(labeled: Any, pool: Any) -> Any:
    if isinstance(pool, pd.DataFrame | pd.Series):  # modAL's own stacking predates pandas 2
        return pd.concat([type(pool)(labeled), pool])
    return [*labeled, *pool] if isinstance(pool, list) else data_vstack([labeled, pool])


def _knowledge(learner: Any, regression: bool, rows: Any, labels: Array) -> dict[str, Any]:
    """What `select` needs to be told of the labels and of the model."""
    model = getattr(learner, "estimator", learner)
    if regression:
        return {"task": "regression", "labels": labels.ravel(), "model": model if len(labels) else None}
    if labels.ndim == 2 and labels.shape[1] > 1:
        return _from_indicators(labels, _column_probabilities(learner.predict_proba(rows)))
    is_fitted = len(getattr(model, "classes_", ())) > 1
    return {"labels": labels.ravel(), "model": model if is_fitted else None}


def _from_indicators(labels: Array, proba: Array) -> dict[str, Any]:
    """A single 1 in every row is a one-hot class. Otherwise the columns are tags."""
    if (labels.sum(1) != 1).any():
        return {"task": "multilabel", "labels": tag_lists(labels), "proba": proba}
    proba = proba + 1e-9  # One model for each column may give every class a probability of 0.
    return {"labels": labels.argmax(1), "proba": proba / proba.sum(1, keepdims=True)}


def _column_probabilities(proba: Any) -> Array:
    """A forest gives a matrix for each column of the labels, whose first column is the chance of a 0."""
    return np.column_stack([1 - each[:, 0] for each in proba]) if isinstance(proba, list) else proba
