"""Why a policy picked a row, in plain words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array
from metaal.features.batch import Batch


class Pick(NamedTuple):
    """A picked row, with what is needed to explain it later."""

    row: int
    features: Array
    ordinary: Array
    """The mean features of the more certain half of the candidates, which stand for most of the pool."""

    @classmethod
    def of(cls, batch: Batch, slot: int) -> "Pick":
        features = batch.features
        return cls(int(batch.rows[slot]), features[slot].copy(), features[len(features) // 2 :].mean(0))


def leanings(score: Callable[[Array], Array], pick: Pick, groups: Sequence[str]) -> dict[str, float]:
    """For each group, the score that the row would lose if it were ordinary in that group's features.

    `groups` names the group of each feature, and is empty for those that belong to none.
    """
    names = [name for name in dict.fromkeys(groups) if name]
    masks = np.array(names, object)[:, None] == np.array(groups, object)
    losses = score(pick.features[None]) - score(np.where(masks, pick.ordinary, pick.features))
    return dict(zip(names, losses.tolist(), strict=True))


def in_words(losses: dict[str, float]) -> str:
    """The weightiest reason, and the next if it counts for a third as much."""
    largest = max(losses.values(), default=0)
    if largest <= 0:
        return "the best of what is left"
    reasons = sorted(losses, key=losses.__getitem__, reverse=True)[:2]
    return ", and ".join(reason for reason in reasons if 3 * losses[reason] > largest)
