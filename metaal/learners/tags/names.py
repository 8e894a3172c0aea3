"""What the tags' names say about texts, before and beside the labels."""

from functools import lru_cache
from typing import Any

import numpy as np

from metaal.arrays import Array, Matrix
from metaal.learners.classes import class_texts
from metaal.learners.evidence import Evidence
from metaal.storage import storable

USUAL_TRUST, TRUST_PRECISION = 0.25, 200.0
"""The prior on the slope from likeness to a standardized tag, worth this many (row, tag) pairs."""
TELLING_TRUST = 0.1


@storable("name_likeness")
class NameLikeness:
    """A row's similarity to each tag's name, in standard deviations over the pool, times the trust in names.

    The trust is fitted to the labels, so names that say nothing soon count for nothing.
    """

    def __init__(self, evidence: Evidence, pool_sample: Matrix, X: Matrix, targets: Array) -> None:
        self.directions, self.center = name_directions(evidence), np.zeros(targets.shape[1], np.float32)
        self.is_informative = np.zeros(targets.shape[1], bool)
        """For each tag, whether its name is trusted enough to predict it without an example."""
        if self.directions is None:
            return
        similarities = pool_sample @ self.directions
        spread = similarities.std(0) + 1e-6
        likeness = (X @ self.directions - similarities.mean(0)) / spread
        agreement = np.vdot(likeness, targets) + USUAL_TRUST * TRUST_PRECISION
        trust = max(float(agreement / (np.vdot(likeness, likeness) + TRUST_PRECISION)), 0)
        self.directions = self.directions * (trust / spread)
        self.center = similarities.mean(0) * (trust / spread)
        self.is_informative = self.directions.any(0) & (trust > TELLING_TRUST)

    def scores(self, X: Matrix) -> Array:
        """Shape (rows, tags); zero if the rows have no text."""
        if self.directions is None:
            return np.zeros((X.shape[0], len(self.center)), np.float32)
        return X @ self.directions - self.center


def name_directions(evidence: Evidence) -> Array | None:
    """Shape (features, tags): each name as a row, less most of what all names have in common."""
    if not has_telling_names(evidence):
        return None
    texts, encoder = class_texts(evidence.classes, evidence.descriptions), evidence.data.encoder
    return _directions(encoder, tuple(texts))


def has_telling_names(evidence: Evidence) -> bool:
    """Whether the rows hold text, and some tag has words to compare it with."""
    has_text = evidence.data.is_table and bool(evidence.data.encoder.text_columns)
    return has_text and any(class_texts(evidence.classes, evidence.descriptions))


@lru_cache(maxsize=2)
def _directions(encoder: Any, texts: tuple[str, ...]) -> Array:
    names, has_words = encoder.transform_texts(texts), np.array(texts) != ""
    if any(block.kind == "meaning" for block in encoder.blocks):
        for block in encoder.blocks:
            names[:, block.columns] *= block.kind == "meaning"
    common = names[has_words].sum(0) / (has_words.sum() + 2)
    return (names - common).T * has_words
