"""What the label that the second opinion expects would teach the model, given what the batch already will.

This is expected error reduction (Roy and McCallum 2001) to first order. A linear Gaussian process stands
in for the user's model, since refitting that for each candidate would be too slow. A label that differs
from the model at candidate i by `residual_i` moves reference row j by
`covariance_ij * residual_i / (variance_i + noise_i)`, and the move is worth its product with the
direction in which row j should move.
"""

import numpy as np

from metaal.arrays import Array
from metaal.features import shared
from metaal.features.classes.context import ClassContext
from metaal.features.classes.ensemble import doubt_weights, ensemble, lead
from metaal.features.classes.variance import linear_posterior
from metaal.features.geometry import squashed

BOUNDARY = 0.12
"""The share of the pool, by margin, that counts as lying at the model's decision boundary."""


class ModelChange:
    def __init__(self, context: ClassContext) -> None:
        self._posterior, self._trust = linear_posterior(context), ensemble(context).trust
        residuals = ensemble(context).proba - context.proba[context.references]
        self._residuals = residuals[context.candidates]
        on_doubtful_rows = residuals * doubt_weights(context)[:, None]
        self._directions = np.hstack([on_doubtful_rows, _directions_at_the_boundary(context)])
        self._pulls = self._posterior.covariance @ self._directions
        self.overlap = np.zeros(len(self._residuals), np.float32)
        """The product of each candidate's residual with those of the latest picks."""
        self._weigh()

    def pick(self, slot: int) -> None:
        downdate = self._posterior.direction
        self._pulls -= downdate[: len(self._pulls), None] * (downdate @ self._directions)
        self.overlap = 0.9 * self.overlap + self._residuals @ self._residuals[slot]
        self._weigh()

    def _weigh(self) -> None:
        n, variance = len(self._residuals), self._posterior.variance
        on_other_rows = (self._pulls - variance[:, None] * self._directions[:n]).reshape(n, 2, -1)
        moves = np.einsum("ivc,ic->vi", on_other_rows, self._residuals) / (variance + self._posterior.noise)
        self.on_doubtful_rows, self.at_the_boundary = (self._trust * squashed(move) for move in moves)


@shared
def model_change(context: ClassContext) -> ModelChange:
    return ModelChange(context)


def _directions_at_the_boundary(context: ClassContext) -> Array:
    """Accuracy changes only where a row crosses the boundary between its two likeliest classes."""
    proba, ranks = ensemble(context).proba, context.shortlist.ranks
    strengths = context.weights * np.exp(-ranks / BOUNDARY) * lead(context, proba)
    directions, rows = np.zeros_like(proba), np.arange(len(ranks))
    directions[rows, context.predicted[rows]] = strengths
    directions[rows, context.runner_up[rows]] = -strengths
    return directions
