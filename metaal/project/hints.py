"""What the page may show beside a row: the likeliest classes, and the suggestion.

A hint could sway the answer, so audit rows get none. Neither do some other rows, drawn at random, so that a
row without hints is still more likely not to be an audit row.
"""

import numpy as np

from metaal.project.model import ProjectModel
from metaal.project.store.questions import Question

LIKELY_CLASSES = 5
FEW_CLASSES = 10
"""So many have a key each, and keep their order."""
DECOYS_PER_AUDIT_ROW = 2


def with_hints(model: ProjectModel, chosen: list[Question], audit_share: float) -> list[Question]:
    """The strategy's rows, all but the decoys with their hints."""
    rows, suggestions = [it.row for it in chosen], model.suggestions
    ranks_classes = len(model.state.classes) > FEW_CLASSES and model.can_predict
    if not rows or not (ranks_classes or suggestions):
        return chosen
    likely = model.likeliest_classes(rows, LIKELY_CLASSES) if ranks_classes else [[] for _ in rows]
    decoy_share = DECOYS_PER_AUDIT_ROW * audit_share / (1 - audit_share)
    hinted = []
    for question, classes in zip(chosen, likely, strict=True):
        is_decoy = (
            np.random.default_rng([model.rows.layout.audit_seed, question.row, 1]).random() < decoy_share
        )
        hinted.append(question if is_decoy else question._replace(hints=classes))
    return hinted
