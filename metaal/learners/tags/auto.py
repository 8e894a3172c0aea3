"""The default learner for tags, which shares all that it can between them.

1. For texts, a row's likeness to a tag's name is the prior mean of the tag's score.
2. One Gaussian process, with one kernel, learns all tags.
3. A ridge regression corrects each tag's score by those of the others (stacking).
4. The scores become probabilities, with a threshold for each tag that suits F1.

Steps 3 and 4 are fitted to leave-one-out scores, which cost the process nothing.
"""

from typing import Self

import numpy as np
from scipy.special import expit

from metaal.arrays import Array, Matrix
from metaal.data import Data
from metaal.learners.evidence import Evidence
from metaal.learners.kernel_regression import KernelRegression
from metaal.learners.representation import Representation
from metaal.learners.tags.calibration import f1_thresholds, fit_platt
from metaal.learners.tags.names import NameLikeness
from metaal.storage import storable

POOL_SAMPLE = 1000
STACKING_PENALTY = 50.0


@storable("auto_tags")
class AutoTagger:
    learns_tags = True

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, evidence: Evidence) -> Self:
        rng, data = np.random.default_rng(self.random_state), evidence.data
        sample = data.numbers(rng.choice(len(data), min(len(data), POOL_SAMPLE), replace=False))
        X, Y = data.numbers(evidence.rows), evidence.y.astype(np.float32)
        targets = _standardized(Y)
        self.representation_ = Representation(Data(X), data)
        self.names_ = NameLikeness(evidence, sample, X, targets)
        held_out = self._fit_process(X, targets, rng)
        corrections = _ridge(held_out, targets - held_out)
        self.stacking_ = (np.eye(len(corrections)) + corrections).astype(np.float32)

        pool_scores = self._scores(sample)
        center, spread = pool_scores.mean(0), pool_scores.std(0) + 1e-3
        # Left out, a tag's only example can't be predicted, unless by the tag's name.
        is_telling = (Y.sum(0) > 1) | self.names_.is_informative
        slope, intercepts = fit_platt((held_out @ self.stacking_ - center) / spread, Y, is_telling)
        self.slopes_ = (slope / spread).astype(np.float32)
        self.intercepts_ = (intercepts - center * self.slopes_).astype(np.float32)
        thresholds = f1_thresholds(self._calibrated(pool_scores))
        self.thresholds_ = np.where(evidence.y.any(0) | self.names_.is_informative, thresholds, 1)
        return self

    def predict_proba(self, X: Matrix) -> Array:
        """Shape (rows, tags)."""
        return self._calibrated(self._scores(X))

    def predict(self, X: Matrix) -> Array:
        return self.predict_proba(X) > self.thresholds_

    def _fit_process(self, X: Matrix, targets: Array, rng: np.random.Generator) -> Array:
        """Returns the leave-one-out scores."""
        points, by_names = self._points(X), self.names_.scores(X)
        groups, by_angle = self.representation_.groups(points.shape[1]), self.representation_.by_angle
        self.process_ = KernelRegression.tuned(points, targets - by_names, rng, groups, by_angle)
        return by_names + self.process_.fit(points, targets - by_names, rng)

    def _calibrated(self, scores: Array) -> Array:
        return expit((scores * self.slopes_ + self.intercepts_).clip(-20, 20))

    def _scores(self, X: Matrix) -> Array:
        return (self.names_.scores(X) + self.process_.predict(self._points(X))) @ self.stacking_

    def _points(self, X: Matrix) -> Array:
        return self.representation_.plain(X)


def _standardized(Y: Array) -> Array:
    """With unit variance, a rare tag weighs as much as a common one."""
    rates = (Y.sum(0) + 0.5) / (len(Y) + 1)
    return (Y - Y.sum(0) / max(len(Y), 1)) / np.sqrt(rates * (1 - rates))


def _ridge(X: Array, targets: Array) -> Array:
    return np.linalg.solve(X.T @ X + STACKING_PENALTY * np.eye(X.shape[1]), X.T @ targets)
