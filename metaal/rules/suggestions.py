"""Rules that ask for the suggestions that are likeliest to be wrong."""

from collections.abc import Callable

import numpy as np

from metaal.arrays import Array, Rows, in_columns
from metaal.learners.suggestions.corrector import Corrector
from metaal.learners.suggestions.trust import Clues
from metaal.pool import Pool
from metaal.rules.choosing import highest, model_of, needs_model, scores_of_open


@needs_model
def confident_learning(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The suggestions farthest behind another class, by a cross-validated model of all suggestions.

    This is the ranking by normalized margin of Northcutt, Jiang and Chuang (2021), "Confident Learning".
    """
    return _most_suspect(pool, n, rng, lambda clues: -clues.lead(clues.from_suggestions))


@needs_model
def self_confidence(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The suggestions to which that model gives the lowest probability: the same paper's other ranking."""

    def suspicion(clues: Clues) -> Array:
        proba = clues.from_suggestions
        return -in_columns(proba, clues.suggested_or_likeliest(proba))

    return _most_suspect(pool, n, rng, suspicion)


def _most_suspect(pool: Pool, n: int, rng: np.random.Generator, suspicion: Callable[[Clues], Array]) -> Rows:
    corrector = model_of(pool)
    assert isinstance(corrector, Corrector)
    return pool.open[highest(scores_of_open(pool, lambda rows: suspicion(corrector.clues(rows))), n, rng)]
