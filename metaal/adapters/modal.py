"""A query strategy for modAL (`pip install modAL-python`)."""

from typing import Any

import pandas as pd
from modAL.utils.data import data_vstack
from sklearn.base import is_regressor

from metaal.arrays import Rows
from metaal.jobs import StrategyLike
from metaal.loop import select


def metaal_sampling(
    learner: Any, X: Any, n_instances: int = 1, strategy: StrategyLike = "learned", seed: int | None = None
) -> tuple[Rows, None]:
    """Use as `ActiveLearner(estimator, query_strategy=metaal_sampling)`, or likewise in a `Committee`.

    Returns positions in the pool `X`, and None in place of modAL's scores.
    """
    first = getattr(learner, "learner_list", [learner])[0]
    labels = () if first.y_training is None else first.y_training
    model, regression = getattr(learner, "estimator", learner), is_regressor(first.estimator)
    stack = pd.concat if isinstance(X, pd.DataFrame) else data_vstack  # modAL's own predates pandas 2
    rows = select(
        stack([first.X_training, X]) if len(labels) else X,
        n_instances,
        labeled=range(len(labels)),
        labels=labels,
        model=model if (len(labels) if regression else len(getattr(model, "classes_", ())) > 1) else None,
        strategy=strategy,
        task="regression" if regression else "classification",
        seed=seed,
    )
    return rows - len(labels), None
