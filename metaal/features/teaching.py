"""What the label that the second opinion expects would teach the model, given what the batch already will."""

import numpy as np

from metaal.arrays import Array
from metaal.features.fixed import Columns, lead, tamed
from metaal.features.gains import Posterior
from metaal.features.opinion import Opinion
from metaal.features.scene import Scene

BOUNDARY = 0.12
"""The share of the pool, by margin, that counts as lying at the model's decision boundary."""


class Teaching:
    """A linear model stands in for the user's, since refitting that for each candidate would be too slow."""

    def __init__(
        self, scene: Scene, opinion: Opinion, linear: Posterior, ranks: Array, doubts: Array, y: Array
    ) -> None:
        self._scene, self._linear, self._trust = scene, linear, opinion.trust
        own, n_classes = scene.candidates, scene.proba.shape[1]
        residuals = opinion.proba - scene.proba[scene.references]
        self._likely, self._residuals = opinion.proba[own], residuals[own]
        self._wishes = np.hstack([residuals * doubts[:, None], _boundary_wishes(scene, opinion, ranks)])
        """Two views of where each reference row's probabilities should move."""
        self._pulls = linear.covariance @ self._wishes
        self._of_pool = np.log(scene.weights @ opinion.proba + 0.1 / n_classes)
        self._counts = np.bincount(y, minlength=n_classes) + scene.proba[scene.labeled.stop :].sum(0)
        self._overlap = np.zeros(len(self._likely), np.float32)

    def pick(self, slot: int) -> None:
        """Call it after the linear process has taken the pick."""
        direction, own = self._linear.direction, self._scene.candidates
        self._pulls -= direction[own, None] * (direction @ self._wishes)
        self._counts += self._likely[slot]
        self._overlap = 0.9 * self._overlap + self._residuals @ self._residuals[slot]

    def columns(self) -> Columns:
        linear, counts, n = self._linear, self._counts, len(self._likely)
        pulls = (self._pulls - linear.variance[:, None] * self._wishes[:n]).reshape(n, 2, -1)
        moves = np.einsum("ivc,ic->vi", pulls, self._residuals) / (linear.variance + linear.noise)
        of_labels = np.log((counts + 0.1) / (counts.sum() + 0.1 * len(counts)))
        return {
            "teaching": self._trust * tamed(moves[0]),
            "boundary_teaching": self._trust * tamed(moves[1]),
            "repeated_correction": self._overlap,
            "label_scarcity": self._likely @ (2 / np.sqrt(counts + 0.5)),
            "label_lag": self._likely @ (self._of_pool - of_labels),
        }


def _boundary_wishes(scene: Scene, opinion: Opinion, ranks: Array) -> Array:
    """Accuracy changes only where a row crosses the boundary between its two likeliest classes."""
    wishes, rows = np.zeros_like(opinion.proba), np.arange(len(ranks))
    strengths = scene.weights * np.exp(-ranks / BOUNDARY) * lead(scene, opinion.proba)
    wishes[rows, scene.predicted[rows]], wishes[rows, scene.runner_up[rows]] = strengths, -strengths
    return wishes
