"""The features of rows with a suggested class: how likely a check is to mend a label, and to teach."""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, in_columns, row_softmax
from metaal.features import FeatureSet, Group, shared
from metaal.features.classes import CLASS_FEATURES
from metaal.features.classes.context import ClassContext, ClassShortlister
from metaal.features.classes.novelty import REJECTIONS
from metaal.features.classes.uncertainty import UNCERTAINTY
from metaal.features.feature import Feature
from metaal.features.gains import Coverage, relative
from metaal.learners.suggestions.corrector import Corrector, suggested_classes
from metaal.learners.suggestions.trust import Clues


def _of_classes(*names: str) -> list[Feature]:
    return [CLASS_FEATURES.feature(name) for name in names]


SUSPICION = Group("suspicion", "its label may well be wrong")
TRUST = Group("trust", "shows how far to trust suggestions like it")
VARIETY = Group("variety", "unlike the other picks", _of_classes("pick_distance", "same_class_picks"))
CHECKS = Group("checks", features=_of_classes("position", "labels"))


class Verdicts(NamedTuple):
    """What the corrector makes of each reference row."""

    clues: Clues
    error_chance: Array
    doubt: Array


@shared
def verdicts(context: ClassContext) -> Verdicts:
    corrector = context.pool.model
    assert isinstance(corrector, Corrector)
    clues = corrector.clues(context.shortlist.rows)
    logits = corrector.trust.logits(clues)
    chance = 1 - in_columns(row_softmax(logits), context.predicted[context.references])
    return Verdicts(clues, chance.astype(np.float32), corrector.trust.doubt(clues, logits))


@shared
def suggested(context: ClassContext) -> Array:
    return suggested_classes(context.pool.evidence)[context.rows]


class CheckCounts:
    """For each suggested class, and last for gaps, how many such rows are answered or picked."""

    def __init__(self, context: ClassContext) -> None:
        pool, self.suggested = context.pool, suggested(context)
        checked = suggested_classes(pool.evidence)[np.append(pool.labeled, context.point_rows[context.taken])]
        self.counts = np.bincount(checked % (pool.n_classes + 1), minlength=pool.n_classes + 1)

    def pick(self, slot: int) -> None:
        self.counts[self.suggested[slot]] += 1


@shared
def check_counts(context: ClassContext) -> CheckCounts:
    return CheckCounts(context)


@shared
def coverage(context: ClassContext) -> Coverage:
    kernel = context.local_kernel
    cover = kernel.anchors[:, context.references].max(0, initial=0)
    weights = np.stack([context.weights * verdicts(context).error_chance, context.weights])
    return Coverage(kernel.between, cover, weights)


@SUSPICION.feature(needs_model=True)
def error_chance(context: ClassContext) -> Array:
    """The chance that the row's present label is wrong, without the benefit of the doubt."""
    return verdicts(context).error_chance[context.candidates]


@SUSPICION.feature(needs_model=True)
def nearby_error_chance(context: ClassContext) -> Array:
    """The same, for the row and its neighbors."""
    return context.neighbors @ verdicts(context).error_chance


@SUSPICION.feature(needs_model=True)
def is_replaced(context: ClassContext) -> Array:
    """1 if the suggestion has been replaced by another class."""
    return (suggested(context) >= 0) & (suggested(context) != context.predicted[context.candidates])


@SUSPICION.feature()
def is_gap(context: ClassContext) -> Array:
    """1 if the row has no suggestion."""
    return suggested(context) < 0


@SUSPICION.feature(needs_model=True)
def suggestion_lead(context: ClassContext) -> Array:
    """The suggestion's lead over any other class, by the model of the other suggestions."""
    clues = verdicts(context).clues
    return clues.lead(clues.from_suggestions)[context.candidates]


@SUSPICION.feature(needs_model=True)
def answer_lead(context: ClassContext) -> Array:
    """The same, by the model of the answers."""
    clues = verdicts(context).clues
    return clues.lead(clues.from_answers)[context.candidates]


@TRUST.feature(needs_model=True)
def trust_doubt(context: ClassContext) -> Array:
    """The standard deviation of the suggestion's lead in the trust model, in logits."""
    return verdicts(context).doubt[context.candidates]


@TRUST.feature(follows_picks=True)
def unchecked_class(context: ClassContext) -> Array:
    """One over the root of the number of checked rows with the same suggestion."""
    return (1 + check_counts(context).counts[suggested(context)]) ** -0.5


@TRUST.feature(needs_model=True, follows_picks=True)
def suspect_coverage_gain(context: ClassContext) -> Array:
    """How much nearer the row would bring rows that may be wrong to a checked one."""
    return relative(coverage(context).gains[0], context.open)


@TRUST.feature(needs_model=True, follows_picks=True)
def pool_coverage_gain(context: ClassContext) -> Array:
    """The same, for all rows."""
    return relative(coverage(context).gains[1], context.open)


@CHECKS.feature()
def wrong_so_far(context: ClassContext) -> float:
    """The share of the checked suggestions that were wrong."""
    pool = context.pool
    checked = suggested_classes(pool.evidence)[pool.labeled]
    return (np.count_nonzero((checked >= 0) & (checked != pool.y)) + 1) / (np.count_nonzero(checked >= 0) + 2)


@CHECKS.feature(needs_model=True)
def mean_error_chance(context: ClassContext) -> float:
    """The pool's mean chance of a wrong label."""
    return 4 * float(context.weights @ verdicts(context).error_chance)


SUGGESTION_FEATURES = FeatureSet.of(
    ClassShortlister, SUSPICION, UNCERTAINTY, TRUST, VARIETY, REJECTIONS, CHECKS
)
