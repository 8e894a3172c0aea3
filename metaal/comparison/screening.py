"""How much of a pool had to be read to find its relevant rows, and where the stopping rule fell."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metaal.comparison.statistics import ROUNDING, labels_to_reach

USUAL_RECALL = 0.95
GROWTH = 20
"""A batch has at least a twentieth of the rows read so far, so that reading a whole pool takes few refits."""


@dataclass(frozen=True)
class Search:
    """The part of a comparison's protocol that only `find=` has."""

    recall: float
    stop: str | None

    def batch_size(self, least: int, read: int) -> int:
        return max(least, read // GROWTH)

    def columns(self, progress: Any) -> dict[str, float]:
        """The loop has no target, so that it reads on past the stop and gives the whole curve."""
        stopped = replace(progress, target=self.recall).is_done
        return {"share_read": progress.read / progress.total, "stopped": stopped}


def reading_needed(runs: Any, search: Search) -> pd.DataFrame:
    """By strategy, the means over its runs. One that a run's budget ended too early for is NaN.

    Args:
        runs: The table of runs, grouped by dataset, seed and strategy.
    """
    each = runs[["share_read", "recall", "stopped"]].apply(_of_one_run, search.recall)
    return each.groupby("strategy").agg(lambda values: values.mean(skipna=False))


def _of_one_run(rounds: pd.DataFrame, target: float) -> pd.Series:
    read, recall = np.r_[0, rounds["share_read"]], np.r_[0, rounds["recall"]]
    stops = 1 + np.flatnonzero(rounds["stopped"])
    read_at_stop, recall_at_stop = (read[stops[0]], recall[stops[0]]) if len(stops) else (np.nan, np.nan)
    return pd.Series(
        {
            "read_at_recall": labels_to_reach(read, recall, target),
            "read_at_stop": read_at_stop,
            "recall_at_stop": recall_at_stop,
            "stops_held": float(recall_at_stop >= target - ROUNDING) if len(stops) else np.nan,
        }
    )
