"""Zero-shot classification: what the classes' names and descriptions say about a text."""

from weakref import WeakKeyDictionary

import numpy as np

from metaal.arrays import Array, row_softmax
from metaal.data import Data
from metaal.learners.landmarks import landmarks_of
from metaal.points import unit_length
from metaal.storage import storable

ROUNDS = 2
NAME_WEIGHT = 0.6
"""Of a class's name in its prototype, against 1 for the mean of the rows that it attracts."""
ATTRACTION_TEMPERATURE, TEMPERATURE = 0.035, 0.07
USUAL_WEIGHT, WEIGHT_SPREAD = 0.15, 0.3
"""The prior of the names' weight. It is low, since names that mislead must do no harm."""


@storable("name_prior")
class NamePrior:
    """Compares a row with a prototype of each class.

    A name is not written like the rows, so each prototype moves from its name toward the unlabeled rows
    that are nearest to it, in a few rounds of soft k-means.
    """

    def __init__(self, names: Array, sample: Array) -> None:
        names, sample = unit_length(names), unit_length(sample)
        self.center, self.prototypes = sample.mean(0), names
        has_name = names.any(1, keepdims=True)
        for _ in range(ROUNDS):
            shares = row_softmax(self._similarities(sample) / ATTRACTION_TEMPERATURE)
            self.prototypes = has_name * unit_length(NAME_WEIGHT * names + unit_length(shares.T @ sample))

    def predict(self, scaled: Array) -> Array:
        """Like the centered probabilities of the classes, but unlikely ones stay in order."""
        similarities = self._similarities(scaled)
        scores = 0.8 * row_softmax(similarities / TEMPERATURE) + 0.2 * similarities
        return scores - scores.mean(1, keepdims=True)

    def _similarities(self, scaled: Array) -> Array:
        """Measured from the center, so that no class is near to all rows."""
        return (unit_length(scaled) - self.center) @ self.prototypes.T


def name_weight(errors: Array, name_errors: Array) -> float:
    """How much the names count: the posterior mean of a regression between two leave-one-out errors.

    A Gaussian process makes `errors` on the labels, and `name_errors` when it learns the names' scores in
    their place. With the names as its prior mean, its error is `errors - weight * name_errors`.
    """
    noise = np.square(errors).mean() if errors.size else 1.0
    precision = np.vdot(name_errors, name_errors) / (noise + 1e-9) + WEIGHT_SPREAD**-2
    agreement = np.vdot(name_errors, errors) / (noise + 1e-9) + USUAL_WEIGHT * WEIGHT_SPREAD**-2
    return max(float(agreement / precision), 0.0)


# Every refit in a loop sees the same pool, and mostly the same names.
_known: "WeakKeyDictionary[Data, tuple[list[str], NamePrior]]" = WeakKeyDictionary()


def name_prior_of(pool: Data, texts: list[str]) -> NamePrior:
    if pool not in _known or _known[pool][0] != texts:
        _known[pool] = texts, NamePrior(_as_rows(pool, texts), landmarks_of(pool).sample)
    return _known[pool][1]


def _as_rows(pool: Data, texts: list[str]) -> Array:
    """Rows with these texts, and otherwise typical. A class without words gets zeros."""
    landmarks = landmarks_of(pool)
    encoded, numbers = pool.encoder.transform_texts(texts), np.tile(landmarks.center, (len(texts), 1))
    for _, columns in landmarks.text_blocks:
        numbers[:, columns] = encoded[:, columns]
    return landmarks.scaled(numbers) * np.array([[bool(text)] for text in texts])
