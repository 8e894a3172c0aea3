"""Reading a column's cells as dates, in the ways that people write them."""

import re
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.tables.parsing import FEW_ROWS, Texts, as_floats, matches

DATE_SHAPES = (
    r"(?i)^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](\d{4}|\d\d)|([a-z]{3,9},? )?"
    r"(\d\d?[ -][a-z]{3,9}\.?[ -]\d{2,4}|[a-z]{3,9}\.? \d\d?(st|nd|rd|th)?,? \d{4}))"
    r"(,?[ T]\d\d?:\d\d.{0,25})?$"
)
COMPACT_DATE = r"^((?:19|20)\d\d)([01]\d)([0-3]\d)(\.0)?$"
YEAR_LAST = r"^(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)[-/.]"
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")
# A spreadsheet counts days from the end of 1899, and shows that number where a date has lost its format.
SERIAL_OF_1970 = 25_569
LIKELY_SERIALS = 29_221, 51_136  # 1980 to 2040


def shown_order(texts: Texts) -> str | None:
    """Either "dmy" or "mdy" where a day above 12 shows which comes first, and otherwise None."""
    first, second, _ = _leading_parts(texts)
    n_day_first, n_month_first = (first > 12).sum(), (second > 12).sum()
    if n_day_first == n_month_first == 0:
        return None
    return "dmy" if n_day_first > n_month_first else "mdy"


def customary_order(texts: Texts) -> str | None:
    """Those who write dates with dots put the day first."""
    _, _, marks = _leading_parts(texts)
    return "dmy" if len(marks) and (marks == ".").all() else None


def as_days(texts: Texts, order: str | None) -> Array:
    """Days since 1970 by the clock as written, or by serial number. NaN for any other cell."""
    day_first = order == "dmy"
    texts = pc.replace_substring_regex(texts, COMPACT_DATE, r"\1-\2-\3")
    dated = pc.if_else(matches(texts, DATE_SHAPES), texts, "")
    local = pc.replace_substring_regex(dated, r"(:\d\d(\.\d+)?) ?(Z|UTC|GMT|[-+]\d\d:?\d\d)$", r"\1")
    year_first = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    ordered = pc.replace_substring_regex(local, r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4})", year_first)
    written = pd.Series(ordered.to_pylist(), dtype=object)
    days = _days(written, format="ISO8601")
    others = np.isnan(days) & (written != "").to_numpy()
    short_year = matches(ordered, r"^\d\d?[-/.]\d")
    for rows, flag in ((others & short_year, day_first), (others & ~short_year, False)):
        if rows.any():
            days[rows] = _days(written[rows], format="mixed", dayfirst=flag)
    serials = as_floats(pc.replace_substring(texts, ",", "."), matches(texts, r"^\d{5}([.,]\d+)?$"))
    return np.where(np.isnan(serials), days, np.round((serials - SERIAL_OF_1970) * 86_400) / 86_400)


def few_iso_days(texts: Texts) -> Array | None:
    """A shortcut for a few cells that all look like 2024-12-31. None for any others."""
    if len(texts) <= FEW_ROWS and all(map(ISO_DATE.fullmatch, texts.to_pylist())):
        with suppress(ValueError):
            return _since_1970(np.array(texts.to_pylist(), "datetime64[s]"))
    return None


def may_be_serials(numbers: Array) -> Array:
    return (numbers >= LIKELY_SERIALS[0]) & (numbers < LIKELY_SERIALS[1])


def serial_as_date(serial: float) -> str:
    return str(np.datetime64(int(serial) - SERIAL_OF_1970, "D"))


def _leading_parts(texts: Texts) -> tuple[Array, Array, Array]:
    """Of dates like 07/11/2024: the two numbers before the year, and the mark between them."""
    parts = pc.extract_regex(texts, YEAR_LAST).drop_null()
    first, second = (np.asarray(pc.struct_field(parts, name).cast(pa.int8())) for name in ("first", "second"))
    return first, second, pc.struct_field(parts, "mark").to_numpy(zero_copy_only=False)


def _days(written: pd.Series, **options: Any) -> Array:
    moments = pd.to_datetime(written, errors="coerce", utc=True, **options).dt.tz_localize(None)
    return _since_1970(moments.to_numpy("datetime64[s]"))


def _since_1970(moments: Array) -> Array:
    return (moments - np.datetime64(0, "s")) / np.timedelta64(1, "D")
