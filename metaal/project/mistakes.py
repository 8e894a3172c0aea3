"""Answers that deserve a second look."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from metaal.project.model import ProjectModel

FOLDS = 5
# The strategy chooses hard rows, on which a model often disagrees with a right answer, but mildly.
ODDS_AGAINST = 10
FEWEST_EXAMPLES = 4


class Mistake(NamedTuple):
    row: int
    label: str
    suggested: str
    confidence: float


def likely_mistakes(model: ProjectModel) -> list[Mistake]:
    """The labels that a model trained on the others most firmly contradicts, the worst first.

    Audit rows are left out: to correct only those on which the model disagrees would flatter the model.
    So are rows that have had their second look.
    """
    with model.table.database.reading() as db:
        query = (
            "SELECT row FROM history WHERE state = 'labeled' AND NOT undone GROUP BY row HAVING count(*) > 1"
        )
        seen_twice = {row for (row,) in db.execute(query)}
    counts = Counter(model.trained.values())
    if not model.can_predict or len(model.trained) < 2 * FOLDS:
        return []
    # Sorted by class and dealt out in turn, each class is spread over the folds.
    rows = sorted(model.trained, key=lambda row: (model.trained[row], row))
    classes, found = model.loop.classes.tolist(), []
    for held_out in (rows[fold::FOLDS] for fold in range(FOLDS)):
        others = model.trained_on(np.setdiff1d(rows, held_out).tolist())
        for row, proba in zip(held_out, others.predict_proba(model.features[held_out]), strict=True):
            label, best = model.trained[row], proba.argmax()
            odds = proba[best] / max(proba[classes.index(label)], 1e-9)
            if odds >= ODDS_AGAINST and counts[label] >= FEWEST_EXAMPLES and row not in seen_twice:
                found.append((odds, Mistake(row, label, classes[best], float(proba[best]))))
    return [mistake for _, mistake in sorted(found, reverse=True)]
