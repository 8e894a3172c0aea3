"""The course that all methods follow: practice, save a checkpoint, and now and then be judged."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from tqdm import tqdm

from metaal.arrays import Array
from metaal.comparison.statistics import interval
from metaal.errors import MetaalError
from metaal.policies.policy import Policy, Provenance
from metaal.policies.terms import Term
from metaal.training.checkpoint import Checkpoint
from metaal.training.judge import Judge

DEFAULT_MINUTES = 5
JUDGED_AT = (0.4, 0.7, 1.0)
REFITTED_AT = (0.08, 0.2, *JUDGED_AT)
"""After each refit, episodes follow the improved policy, as in approximate policy iteration."""
BAR = "Training: {percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"


class Trainer(Protocol):
    def practice(self, progress: float) -> int:
        """Play a few episodes, and return how many."""

    def terms(self, refit: bool) -> list[Term]:
        """The policy as it stands. Work that is too slow for every step waits for `refit`."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Limit:
    minutes: float
    episodes: float

    @classmethod
    def of(cls, minutes: float | None, episodes: int | None) -> Self:
        if not all(value is None or 0 < value < math.inf for value in (minutes, episodes)):
            raise MetaalError("The minutes and the episodes must be numbers above 0.")
        return cls(minutes or (math.inf if episodes else DEFAULT_MINUTES), episodes or math.inf)

    def progress(self, checkpoint: Checkpoint) -> float:
        return min(1, max(checkpoint.seconds / 60 / self.minutes, checkpoint.episodes / self.episodes))

    @property
    def judging_runs(self) -> int:
        """Few enough that judging adds only a small part to the time."""
        return int(min(max(min(12 * self.minutes, self.episodes / 60), 12), 600))


def practice(
    trainer: Trainer, state: Checkpoint, folder: Path, judge: Judge, limit: Limit, show: bool
) -> Policy:
    """Returns the checkpoint to keep."""
    best_areas = None
    with tqdm(total=1, initial=limit.progress(state), bar_format=BAR, disable=not show) as bar:
        while (before := limit.progress(state)) < 1 or state.best is None:
            began = time.monotonic()
            state.episodes += trainer.practice(before)
            state.seconds += time.monotonic() - began
            now = limit.progress(state)
            terms = trainer.terms(refit=_is_due(REFITTED_AT, before, now))
            changes = {"terms": terms, "provenance": Provenance(episodes=state.episodes)}
            state.latest = state.latest.model_copy(update=changes)
            if _is_due(JUDGED_AT, before, now):
                best_areas = _take_stock(state, judge, best_areas)
            state.save(folder)
            bar.set_postfix_str(f"{state.episodes:,} episodes", refresh=False)
            bar.update(now - bar.n)
    return state.best


def _is_due(milestones: tuple[float, ...], before: float, now: float) -> bool:
    return now == 1 or any(before < milestone <= now for milestone in milestones)


def _take_stock(state: Checkpoint, judge: Judge, best_areas: Array | None) -> Array:
    """Judging is noisy and practice usually helps, so the latest is kept unless it is clearly worse."""
    areas = judge.areas(state.latest)
    if state.best is not None:
        best_areas = judge.areas(state.best) if best_areas is None else best_areas
        if interval(areas - best_areas)[1] < 0:
            return best_areas
    state.best = state.latest
    return areas
