"""The course that both methods follow: practice, save a checkpoint, and now and then be judged."""

import math
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from tqdm import tqdm

from metaal.errors import MetaalError
from metaal.policies.policy import Provenance
from metaal.policies.terms import Term
from metaal.training.checkpoint import Checkpoint
from metaal.training.judge import Judge

DEFAULT_MINUTES = 5
JUDGED_AT = (0.4, 0.7, 0.85, 1.0)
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
    def judging_jobs(self) -> int:
        """Few enough that judging adds only a small part to the time."""
        return int(min(max(min(12 * self.minutes, self.episodes / 60), 12), 600))


def practice(
    trainer: Trainer, state: Checkpoint, folder: Path, judge: Judge, limit: Limit, show: bool
) -> None:
    with tqdm(total=1, initial=limit.progress(state), bar_format=BAR, disable=not show) as bar:
        rule_area = judge.areas(judge.rule).mean()
        if state.best_area is not None:
            # Resumed with another limit, the judge plays other jobs, whose scores are not comparable.
            state.best_area = float(judge.areas(state.best).mean())
        while (before := limit.progress(state)) < 1 or state.best_area is None:
            began = time.monotonic()
            state.episodes += trainer.practice(before)
            state.seconds += time.monotonic() - began
            now = limit.progress(state)
            _take_stock(trainer, state, judge, due=now == 1 or any(before < at <= now for at in JUDGED_AT))
            state.save(folder)
            lead = (
                ""
                if state.best_area is None
                else f", best {state.best_area - rule_area:+.2f} over {judge.rule}"
            )
            bar.set_postfix_str(f"{state.episodes:,} episodes{lead}", refresh=False)
            bar.update(now - bar.n)


def _take_stock(trainer: Trainer, state: Checkpoint, judge: Judge, due: bool) -> None:
    changes = {"terms": trainer.terms(refit=due), "provenance": Provenance(episodes=state.episodes)}
    state.latest = state.latest.model_copy(update=changes)
    if due:
        area = float(judge.areas(state.latest).mean())
        if state.best_area is None or area > state.best_area:
            state.best, state.best_area = state.latest, area
