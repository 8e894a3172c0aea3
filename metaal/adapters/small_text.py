"""A query strategy for small-text (`pip install small-text`)."""

from typing import Any

from scipy import sparse
from small_text import QueryStrategy

from metaal.adapters.candidates import select_among, tag_lists
from metaal.arrays import Rows
from metaal.jobs import StrategyLike


class MetaalSampling(QueryStrategy):
    """Use as `PoolBasedActiveLearner(factory, MetaalSampling(), dataset)`.

    The strategy sees the classifier's embeddings if it has an `embed` method, else the dataset's features.
    """

    def __init__(self, strategy: StrategyLike = "learned", seed: int | None = None) -> None:
        self.strategy, self.seed = strategy, seed

    def query(
        self, clf: Any, dataset: Any, indices_unlabeled: Rows, indices_labeled: Rows, y: Any, n: int = 10
    ) -> Rows:
        self._validate_query_input(indices_unlabeled, n)
        if hasattr(clf, "embed"):
            X, proba = clf.embed(dataset, return_proba=True)
        else:
            X, proba = dataset.x, clf.predict_proba(dataset)
        options = {"labels": y, "strategy": self.strategy, "seed": self.seed}
        if sparse.issparse(y):
            options |= {"labels": tag_lists(y), "task": "multilabel"}
        return select_among(X, n, indices_unlabeled, indices_labeled, proba, **options)
