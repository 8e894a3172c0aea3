"""Other libraries' fitted models as plain arrays, which can be stored and read by any later version."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import softmax

from metaal.arrays import Array, Matrix
from metaal.storage import storable
from metaal.trees import Trees


def as_plain_data(estimator: Any) -> Any:
    """A storable model that predicts what the fitted `estimator` does, or else the estimator itself."""
    match type(estimator).__module__.split(".")[0], type(estimator).__name__:
        case "sklearn", "LogisticRegression" if _is_multinomial(estimator):
            return PlainLogistic(estimator)
        case "sklearn", "Ridge" | "LinearRegression":
            return PlainLinear(estimator)
        case "sklearn", "RandomForestClassifier" | "ExtraTreesClassifier":
            return PlainForestClassifier(estimator)
        case "sklearn", "RandomForestRegressor" | "ExtraTreesRegressor":
            return PlainForest(estimator)
    return estimator


@storable("plain_linear")
class PlainLinear:
    def __init__(self, model: Any) -> None:
        self.coef_, self.intercept_ = model.coef_, model.intercept_

    def predict(self, X: Matrix) -> Array:
        return X @ self.coef_.T + self.intercept_


@storable("plain_logistic")
class PlainLogistic:
    def __init__(self, model: Any) -> None:
        self.classes_, self.linear = model.classes_, PlainLinear(model)

    def predict_proba(self, X: Matrix) -> Array:
        logits = self.linear.predict(X)
        if len(self.classes_) == 2:
            logits = np.hstack([np.zeros_like(logits), logits])
        return softmax(logits, axis=1)

    def predict(self, X: Matrix) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]


@storable("plain_forest")
class PlainForest:
    def __init__(self, forest: Any) -> None:
        self.trees = Trees.of_forest(forest)
        values = np.concatenate([member.tree_.value[:, 0] for member in forest.estimators_])
        self.values = values if hasattr(forest, "classes_") else values[:, 0]

    def outputs(self, X: Matrix) -> Iterator[Array]:
        """Each tree's probabilities, or its predictions in regression."""
        return (self.values.take(leaves, axis=0) for leaves in self.trees.leaves(X))

    def predict(self, X: Matrix) -> Array:
        return self._mean_output(X)

    def _mean_output(self, X: Matrix) -> Array:
        return np.divide(sum(self.outputs(X)), len(self.trees.roots))


@storable("plain_forest_classifier")
class PlainForestClassifier(PlainForest):
    def __init__(self, forest: Any) -> None:
        super().__init__(forest)
        self.classes_ = forest.classes_

    def predict_proba(self, X: Matrix) -> Array:
        return self._mean_output(X)

    def predict(self, X: Matrix) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]


def _is_multinomial(logistic: Any) -> bool:
    """Older versions of scikit-learn can also fit one model for each class, which is not a softmax."""
    is_default = getattr(logistic, "multi_class", "deprecated") == "deprecated"
    return is_default and (len(logistic.classes_) == 2 or logistic.solver != "liblinear")
