"""The learner's ranking of the open rows when a class is sought, also before it could be fitted."""

from typing import Any

import numpy as np

from metaal.arrays import Array, Rows
from metaal.learners.screening import ScreeningSVM
from metaal.objectives.finding import is_class_of, with_description
from metaal.pool import Pool

PRESUMED_IRRELEVANT = 100


def relevance(find: Any, pool: Pool, rng: np.random.Generator) -> Array | None:
    """A score for each open row: the higher, the likelier it is of the class `find`.

    None while there is neither a relevant row nor a description to go by.
    """
    model, classes = pool.model, pool.evidence.classes
    if model is None:
        examples = presumed_examples(find, pool, rng)
        return None if examples is None else _margins(ScreeningSVM().fit(*examples), pool)
    if isinstance(model.estimator, ScreeningSVM) and not model.reads_originals:
        return _margins(model.estimator, pool)
    proba = pool.proba(pool.open)[:, classes.index(find)].astype(np.float64)
    return np.log((proba + 1e-4) / (1 - proba + 1e-4))


def presumed_examples(find: Any, pool: Pool, rng: np.random.Generator) -> tuple[Any, Array] | None:
    """The labeled rows and the description, beside random rows taken as irrelevant, as most will be.

    Returns them as numbers, with a mask of the relevant ones; or None if there is no such.
    """
    presumed = pool.sample(PRESUMED_IRRELEVANT, rng)
    X = with_description(find, pool.evidence, np.concatenate([presumed, pool.labeled]))
    relevant = np.ones(X.shape[0], bool)
    relevant[: len(presumed)] = False
    relevant[len(presumed) :][: len(pool.y)] = is_class_of(find, pool.y, pool.evidence.classes)
    return (X, relevant) if relevant.any() else None


def _margins(svm: ScreeningSVM, pool: Pool) -> Array:
    """Scoring all rows where they lie is several times faster than copying out the open ones."""
    margins = svm.decision_function(pool.data.matrix)[pool.open]
    with_gaps: Rows = np.flatnonzero(~np.isfinite(margins))
    if len(with_gaps):
        margins[with_gaps] = svm.decision_function(pool.numbers(pool.open[with_gaps]))
    return margins
