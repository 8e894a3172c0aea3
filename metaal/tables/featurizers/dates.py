"""Features of dates and times."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.scaling import ColumnScaler

PERIODS_IN_DAYS = (365.2425, 7, 1)


@storable("encoder.dates")
class Dates:
    """The point in time, and its place on the circles of the year, the week and the day."""

    kind: BlockKind = "date"

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.sources = [name]
        self.day_first = _settled_order(frame[name])
        days = self._read(frame)
        self.scaler = ColumnScaler(days)
        known = days[~np.isnan(days)]
        self.periods = np.array([p for p in PERIODS_IN_DAYS if np.ptp(known) > p and np.ptp(known % p) > 0])
        self.width = 1 + 2 * len(self.periods)

    def __call__(self, frame: pd.DataFrame) -> Array:
        days = self._read(frame)
        angles = 2 * np.pi * days / self.periods
        return np.hstack([self.scaler(days), np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))])

    def _read(self, frame: pd.DataFrame) -> Array:
        texts = parsing.as_texts(frame[self.sources[0]])
        day_first = parsing.day_comes_first(texts)
        return parsing.as_days(texts, self.day_first if day_first is None else day_first)[:, None]


def _settled_order(cells: pd.Series) -> bool:
    texts = parsing.as_texts(cells)
    day_first = parsing.day_comes_first(texts)
    if day_first is None:
        position = int(np.nanargmax(abs(parsing.as_days(texts, False) - parsing.as_days(texts, True))))
        raise MetaalError(
            f"The date {texts[position].as_py()!r} in {parsing.place(cells, position)} may have the day or "
            "the month first, and no other row settles it. Write dates as 2024-12-31, or ignore the column."
        )
    return day_first
