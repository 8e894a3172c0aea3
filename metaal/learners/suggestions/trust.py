"""How far to trust a suggestion: a Bayesian conditional logit model (McFadden, 1974) of the true class.

A class's logit is a weighted sum of the `Clues` for it, plus an entry of a table of the suggested class by
the true one. The table's diagonal is the trust in each class, and the rest holds habitual confusions. The
model is conditional on the clues, so it is not misled by answers that were chosen for their clues.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from metaal.arrays import Array, in_columns, row_softmax

PRIOR = {  # The mean and the standard deviation of each clue's weight.
    "is suggested": (3.0, 1.5),
    "how far the suggestion is behind": (0.0, 0.2),
    "model of the suggestions": (1.0, 0.5),
    "model of the answers": (0.1, 0.7),
    "model of the suggestions, in a gap": (0.7, 0.4),
    "model of the answers, in a gap": (1.0, 0.5),
}
PRIOR_MEANS, PRIOR_SPREADS = np.array(list(PRIOR.values())).T
TRUST_SPREAD, CONFUSION_SPREAD = 0.5, 0.8
CAUTION = 0.7
"""To replace a suggestion, a class must lead it by this many standard deviations of the lead."""


@dataclass(frozen=True, eq=False)
class Clues:
    """What is known of some rows, apart from their answers."""

    suggested: Array
    """A class number, or -1 for a gap."""
    from_suggestions: Array
    """Probabilities from a model of the other rows' suggestions."""
    from_answers: Array
    """Probabilities from a model of the other rows' answers."""

    @property
    def n_classes(self) -> int:
        return self.from_answers.shape[1]

    @cached_property
    def is_suggested(self) -> Array:
        return self.suggested[:, None] == np.arange(self.n_classes)

    def suggested_or_likeliest(self, proba: Array) -> Array:
        return np.where(self.suggested < 0, proba.argmax(1), self.suggested)

    def lead(self, proba: Array) -> Array:
        """How far each suggestion is ahead of any other class. In a gap, the likeliest class stands in."""
        is_own = self.suggested_or_likeliest(proba)[:, None] == np.arange(self.n_classes)
        return proba[is_own] - np.where(is_own, 0, proba).max(1)

    @cached_property
    def values(self) -> Array:
        """Shape (clues, rows, classes), in the order of `PRIOR`. The floors keep a sure model from ruling."""
        of_suggestions = np.log(self.from_suggestions + 0.1 / self.n_classes)
        of_answers = np.log(self.from_answers + 0.1)
        behind = of_suggestions - of_suggestions.max(1, keepdims=True)
        is_gap = self.suggested[:, None] < 0
        models = [where * model for where in (~is_gap, is_gap) for model in (of_suggestions, of_answers)]
        return np.stack([self.is_suggested, self.is_suggested * behind, *models], dtype=np.float32)


class Trust:
    """Fitted to the clues and the true classes of the answered rows.

    The parameters are measured from the prior's mean, in its standard deviations. The last row of the table
    is for gaps.
    """

    def __init__(self, clues: Clues, y: Array) -> None:
        n_classes = clues.n_classes
        self.means = PRIOR_MEANS.copy()
        self.means[0] += np.log(n_classes - 1) / 2  # The more classes, the less likely is any one mistake.
        self.table_spreads = np.where(np.eye(n_classes + 1, n_classes), TRUST_SPREAD, CONFUSION_SPREAD)
        self.parameters = np.zeros(len(PRIOR) + self.table_spreads.size)
        if len(y):
            options = {"maxiter": 40, "ftol": 1e-5}
            fit = minimize(self._loss, self.parameters, (clues, y), "L-BFGS-B", jac=True, options=options)
            self.parameters = fit.x
        self.covariance = self._laplace_covariance(clues)

    def logits(self, clues: Clues) -> Array:
        return self._logits(self.parameters, clues)

    def doubt(self, clues: Clues, logits: Array) -> Array:
        """The standard deviation of each suggestion's lead over its rival, which the answers shrink."""
        slopes = self._lead_slopes(clues, logits)
        return np.sqrt(np.einsum("ij,ij->i", slopes @ self.covariance, slopes))

    def cautious_proba(self, clues: Clues) -> Array:
        """Each suggestion gets the benefit of the doubt, so that few are replaced on thin evidence."""
        logits = self.logits(clues)
        return row_softmax(logits + CAUTION * self.doubt(clues, logits)[:, None] * clues.is_suggested)

    def _logits(self, parameters: Array, clues: Clues) -> Array:
        weights = self.means + PRIOR_SPREADS * parameters[: len(PRIOR)]
        table = self.table_spreads * parameters[len(PRIOR) :].reshape(self.table_spreads.shape)
        return np.einsum("w,wrc->rc", weights.astype(np.float32), clues.values) + table[clues.suggested]

    def _loss(self, parameters: Array, clues: Clues, y: Array) -> tuple[float, Array]:
        """The negative log posterior, and its gradient."""
        errors = row_softmax(self._logits(parameters, clues))
        loss = parameters @ parameters / 2 - np.log(in_columns(errors, y) + 1e-300).sum()
        errors[np.arange(len(y)), y] -= 1
        by_weight = PRIOR_SPREADS * np.einsum("wrc,rc->w", clues.values, errors)
        by_entry = np.zeros_like(self.table_spreads)
        np.add.at(by_entry, clues.suggested, errors)
        return loss, parameters + np.append(by_weight, self.table_spreads * by_entry)

    def _laplace_covariance(self, clues: Clues) -> Array:
        """As if each answer had only told the suggestion from its rival (Bishop, 2006, section 4.5)."""
        logits = self.logits(clues)
        slopes, chance = self._lead_slopes(clues, logits), (row_softmax(logits) * clues.is_suggested).sum(1)
        curvature = (slopes.T * chance * (1 - chance)) @ slopes
        return np.linalg.inv(np.eye(len(curvature)) + curvature)

    def _lead_slopes(self, clues: Clues, logits: Array) -> Array:
        """How a suggestion's lead moves with each weight, and with its class's row of the table."""
        rows, rival = np.arange(len(logits)), np.where(clues.is_suggested, -np.inf, logits).argmax(1)
        differences = clues.values[:, rows, clues.suggested] - clues.values[:, rows, rival]
        by_class = np.hypot(TRUST_SPREAD, CONFUSION_SPREAD) * clues.is_suggested
        return np.hstack([PRIOR_SPREADS * differences.T, by_class]) * (clues.suggested[:, None] >= 0)
