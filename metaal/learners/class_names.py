"""Zero-shot classification: what the classes' names and descriptions say about a text."""

from weakref import WeakKeyDictionary

import numpy as np

from metaal.arrays import Array, row_softmax
from metaal.data import Data
from metaal.learners.landmarks import landmarks_of
from metaal.points import unit_length
from metaal.storage import storable

ROUNDS = 2
NAME_WEIGHT, LABEL_WEIGHT = 0.6, 0.3
"""Of a class's name and of each labeled row in its prototype, against 1 for the rows that it attracts."""
ATTRACTION_TEMPERATURE, TEMPERATURE = 0.035, 0.1
USUAL_WEIGHT, WEIGHT_SPREAD = 0.15, 0.3
"""The prior of the names' weight. It is low, since names that mislead must do no harm."""


@storable("name_prior")
class NamePrior:
    """Compares a row with a prototype of each class.

    A name is not written like the rows, so each prototype moves from its name toward the unlabeled rows
    that are nearest to it, in a few rounds of soft k-means. `labeled_sums` holds the sum of each class's
    labeled rows, if these are to pull on it too.
    """

    def __init__(self, names: Array, sample: Array, labeled_sums: Array | float = 0) -> None:
        self.names, sample = unit_length(names), unit_length(sample)
        self.center, pull_of_labels = sample.mean(0), LABEL_WEIGHT * labeled_sums
        self.prototypes = unit_length(self.names + pull_of_labels)
        is_known = self.prototypes.any(1, keepdims=True)
        for _ in range(ROUNDS):
            shares = row_softmax((sample - self.center) @ self.prototypes.T / ATTRACTION_TEMPERATURE)
            attracted = unit_length(shares.T @ sample)
            self.prototypes = is_known * unit_length(NAME_WEIGHT * self.names + attracted + pull_of_labels)

    def guided(self, sample: Array, labeled: Array, is_of_class: Array) -> "NamePrior":
        """With the labeled rows beside the names, so that a label also speaks for the rows around it."""
        return NamePrior(self.names, sample, is_of_class.T.astype(np.float32) @ unit_length(labeled))

    def predict(self, scaled: Array) -> Array:
        """Like the centered probabilities of the classes, but unlikely ones stay in order."""
        # Measured from the center, so that no class is near to all rows.
        similarities = (unit_length(scaled) - self.center) @ self.prototypes.T
        scores = 0.8 * row_softmax(similarities / TEMPERATURE) + 0.2 * similarities
        return scores - scores.mean(1, keepdims=True)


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
    assert landmarks.center is not None  # Encoded texts are dense.
    encoded, numbers = pool.encoder.transform_texts(texts), np.tile(landmarks.center, (len(texts), 1))
    for _, columns in landmarks.text_blocks:
        numbers[:, columns] = encoded[:, columns]
    return landmarks.scaled(numbers) * np.array([[bool(text)] for text in texts])
