"""A learner of `auto`'s kind that fits in two milliseconds, for policies to practice with."""

from typing import Any, Self

import numpy as np

from metaal.arrays import Array
from metaal.learners.gaussian_process import GaussianProcess
from metaal.learners.quick_forest import QuickForest
from metaal.points import Points
from metaal.storage import storable

TREES, FOREST_SHARE, NOISE = 16, 0.4, 0.3


@storable("quick_blend")
class QuickBlend:
    """A Gaussian process blended with a forest, with nothing tuned, for dense rows."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = seed

    def fit(self, X: Array, y: Any) -> Self:
        self.forest_ = QuickForest(TREES, self.seed).fit(X, y)
        self.classes_, self.rows_ = self.forest_.classes_, np.asarray(X, np.float32)
        points = Points.of(self.rows_)
        self.width_ = 2 * points.variance()
        targets = (np.asarray(y)[:, None] == self.classes_).astype(np.float32)
        self.prior_ = targets.mean(0)
        process = GaussianProcess.observed(points.similarities(points, self.width_), NOISE)
        self.coefficients_ = process.coefficients(targets - self.prior_)
        return self

    def predict_proba(self, X: Array) -> Array:
        kernel = Points.of(self.rows_).similarities(Points.of(X), self.width_)
        means = self.prior_ + kernel @ self.coefficients_
        scores = (1 - FOREST_SHARE) * means + FOREST_SHARE * self.forest_.predict_proba(X)
        odds = np.maximum(scores, 1e-3) ** 2
        return odds / odds.sum(1, keepdims=True)

    def predict(self, X: Array) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]
