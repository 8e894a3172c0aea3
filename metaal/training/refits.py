"""The test score of a job's learner on any set of labeled rows. It reads the hidden labels."""

import numpy as np

from metaal.arrays import Array, Rows, top_two_columns
from metaal.data import Data
from metaal.datasets.metrics import CLASSIFICATION_METRICS, REWARDS
from metaal.envs.jobs import Job
from metaal.learners import make_learner
from metaal.learners.fitting import fit_model

TORN = 0.2
"""A prediction is hedged if its log odds are under this share of the mean."""


class Refits:
    def __init__(self, job: Job, seed: int) -> None:
        self._split, self._task, self._reward = job.split, job.settings.task, job.settings.reward
        self._learner = make_learner(job.learner, self._task, seed)
        self._pool, self._test = Data(job.split.X).check(), Data(job.split.X_test).check()
        self._test_rows, self._truth_twice = np.arange(len(self._test)), np.tile(job.split.y_test, 2)

    def score(self, rows: Rows) -> float:
        """Hedged, so that it moves smoothly as the model changes."""
        rows, metric = rows[~self._split.junk[rows]], REWARDS[self._task][self._reward]
        y, truth = self._split.y[rows], self._split.y_test
        classes, numbers = (None, y) if self._task == "regression" else np.unique(y, return_inverse=True)
        model = fit_model(
            self._learner, self._pool, rows, numbers, None if classes is None else classes.tolist()
        )
        if model is None:
            return metric(truth, np.full_like(truth, y[0] if len(y) else 0))
        if classes is None:
            return metric(truth, model.predict(self._test, self._test_rows))
        columns, shares = hedged_predictions(model.proba(self._test, self._test_rows))
        return CLASSIFICATION_METRICS[self._reward](self._truth_twice, classes[columns], shares)


def hedged_predictions(proba: Array) -> tuple[Array, Array]:
    """The likeliest column of each row, then the runner-up of each, and the share that each gets."""
    columns = top_two_columns(proba)
    first, second = proba[np.arange(len(proba)), columns] + 0.02
    log_odds = np.log(first / second, dtype=np.float32)
    sureness = np.minimum(log_odds / (TORN * log_odds.mean() + 1e-9), 1)
    return columns.ravel(), np.concatenate([1 + sureness, 1 - sureness]) / 2
