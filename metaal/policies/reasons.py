"""Why a policy picked a row, in plain words."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from metaal.arrays import Array, TaskKind
from metaal.features import FEATURES, GROUPS

if TYPE_CHECKING:
    from metaal.features.batch import Batch

PHRASES = {
    "uncertainty": "uncertain",
    "second opinion": "where the model may be wrong",
    "coverage": "typical of many unlabeled rows",
    "variance": "likely to settle other doubtful rows",
    "novelty": "at a useful distance from the rows taken so far",
    "classes": "likely of a class that needs more labels",
    "rejections": "unlike the rejected rows",
}
_MASKS = np.array([[name in GROUPS[group] for name in FEATURES] for group in PHRASES])


class Pick(NamedTuple):
    """A picked row, with what is needed to explain it later."""

    row: int
    features: Array
    ordinary: Array
    """The mean features of the more certain half of the candidates, which stand for most of the pool."""

    @classmethod
    def of(cls, batch: "Batch", slot: int) -> "Pick":
        features = batch.features
        return cls(int(batch.rows[slot]), features[slot].copy(), features[len(features) // 2 :].mean(0))


def leanings(score: Callable[[Array], Array], pick: Pick) -> dict[str, float]:
    """For each group of features, the score that the row would lose if it were ordinary in that group."""
    losses = score(pick.features[None]) - score(np.where(_MASKS, pick.ordinary, pick.features))
    return dict(zip(PHRASES, losses.tolist(), strict=True))


def reason(losses: dict[str, float], task: TaskKind) -> str:
    """The weightiest group, and the next if it counts for a third as much."""
    first, second, *_ = sorted(losses, key=losses.__getitem__, reverse=True)
    if losses[first] <= 0:
        return "the best of what is left"
    phrases = PHRASES | (
        {"classes": "likely of a value that needs more labels"} if task == "regression" else {}
    )
    return phrases[first] + (f", and {phrases[second]}" if 3 * losses[second] > losses[first] else "")
