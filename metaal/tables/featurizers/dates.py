"""Features of dates and times."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.date_parsing import as_days, customary_order, few_iso_days, shown_order
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.forms import Forms, Strays
from metaal.tables.featurizers.scaling import ColumnScaler

PERIODS_IN_DAYS = (365.2425, 7, 1)


@storable("encoder.dates")
class Dates:
    """The point in time, and its place on the circles of the year, the week and the day."""

    kind: BlockKind = "date"

    def __init__(self, frame: pd.DataFrame, name: str, forms: Forms) -> None:
        self.sources = [name]
        self.order = _order(parsing.as_texts(frame[name]), forms)
        days = self._read(frame[name], forms)
        self.strays = Strays(frame[name], days)
        self.scaler = ColumnScaler(days[:, None])
        known = days[~np.isnan(days)]
        self.periods = np.array([p for p in PERIODS_IN_DAYS if np.ptp(known) > p and np.ptp(known % p) > 0])
        self.width = 1 + 2 * len(self.periods)

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        cells = frame[self.sources[0]]
        days = self._read(cells, forms)
        self.strays.check(cells, days, "dates", forms)
        angles = 2 * np.pi * days[:, None] / self.periods
        circles = np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))
        return np.hstack([self.scaler(days[:, None]), circles])

    def _read(self, cells: pd.Series, forms: Forms) -> Array:
        texts = parsing.as_texts(cells)
        if (days := few_iso_days(texts)) is not None:
            return days
        order = _order(texts, forms) or self.order
        days = as_days(texts, order)
        if order is None:
            _refuse_ambiguous(cells, abs(days - as_days(texts, "dmy")) > 0)
        return days


def _order(texts: parsing.Texts, forms: Forms) -> str | None:
    return shown_order(texts) or forms.date_order or customary_order(texts)


def _refuse_ambiguous(cells: pd.Series, ambiguous: Array) -> None:
    if ambiguous.any():
        position = int(ambiguous.argmax())
        raise MetaalError(
            f"The date {cells.iloc[position]!r} in {parsing.place(cells, position)} may have the day or the "
            "month first, and no other row settles it. Give --date-order dmy or mdy (`date_order`)."
        )
