"""Answers that deserve a second look."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from metaal.project.base import ProjectBase
from metaal.project.store import history

if TYPE_CHECKING:
    from metaal.project.model import ProjectModel

FOLDS = 5
# The strategy chooses hard rows, on which a model often disagrees with a right answer, but mildly.
ODDS_AGAINST = 10
FEWEST_EXAMPLES = 4


@dataclass(frozen=True)
class Mistake:
    row: int
    label: Any
    suggested: Any
    confidence: float


def likely_mistakes(project: ProjectBase) -> list[Mistake]:
    """The labels that a model trained on the others most firmly contradicts, the worst first.

    Audit rows are left out: to correct only those on which the model disagrees would flatter the model.
    So are rows that have had their second look.
    """
    found = cross_validated_mistakes(project)
    with project.database.reading() as db:
        seen_twice = history.labeled_twice(db)
    return [it for it in found if it.row not in seen_twice]


def cross_validated_mistakes(project: ProjectBase) -> list[Mistake]:
    """It takes a fit for each fold, so the result is kept."""
    state = project.state()

    def compute() -> list[Mistake]:
        with project.model(state) as model:
            return _cross_validated(model)

    return state.cached("mistakes", state.fit_key, list[Mistake], compute)


def _cross_validated(model: "ProjectModel") -> list[Mistake]:
    trained = model.state.trained
    # In a search, the relevant row that looks like no other is the very one that must not be doubted.
    if model.state.layout.find is not None:
        return []
    if len(trained) < 2 * FOLDS or not model.can_predict or None in model.predict_rows([0]).confidence:
        return []
    # Sorted by label and dealt out in turn, each class is spread over the folds.
    rows = sorted(trained, key=lambda row: (str(trained[row]), row))
    found = [it for fold in range(FOLDS) for it in _contradicted(model, rows[fold::FOLDS])]
    return [mistake for _, mistake in sorted(found, key=lambda it: -it[0])]


def _contradicted(model: "ProjectModel", held_out: list[int]) -> list[tuple[float, Mistake]]:
    """Each with the odds against its label."""
    trained, target = model.state.trained, model.target
    loop = model.trained_on(sorted(trained.keys() - set(held_out)))
    given = {row: trained[row] for row in held_out}
    if (of_given := model.likelihood(given, loop)) is None:
        return []
    preferred = model.predict_rows(held_out, loop)
    found = []
    for (row, label), best, of_best, of_label in zip(given.items(), *preferred, of_given, strict=True):
        odds = (of_best or 0) / max(of_label, 1e-9)
        is_well_known = all(model.class_counts[name] >= FEWEST_EXAMPLES for name in target.classes_in(label))
        if odds >= ODDS_AGAINST and is_well_known:
            found.append((odds, Mistake(row, label, best, of_best or 0)))
    return found
