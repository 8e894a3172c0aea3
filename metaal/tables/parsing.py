"""Reading a column's cells as text or numbers, in the ways that people write them."""

import json
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.cells import GAP_WORDS, cell_text

Texts: TypeAlias = Any
"""An Arrow array of trimmed strings, in which a gap is the empty string."""

PLAIN_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014\u2212", "''\"\"---")
BOOLEANS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1"], 1),
    **dict.fromkeys(["false", "f", "no", "n", "0"], 0),
}
FEW_ROWS = 20
"""For so few, plain Python is quicker than the set-up of a vectorized step."""


def is_numeric(cells: pd.Series) -> bool:
    return cells.dtype.kind in "iuf"


def as_texts(cells: pd.Series) -> Texts:
    """Characters that look alike, such as full-width digits and curly quotes, get one spelling."""
    strings = cells if isinstance(cells.dtype, pd.StringDtype) else [cell_text(cell) for cell in cells.array]
    try:
        texts = pa.array(strings, pa.large_string()).fill_null("")
    except UnicodeEncodeError:  # half of an emoji, as left in JSON by a program that cut a text short
        texts = pa.array([text.encode(errors="replace") for text in strings], pa.large_string())
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
        texts = pa.array([_one_spelling(text) for text in texts.to_pylist()], pa.large_string())
    return pc.utf8_trim_whitespace(texts)


def as_category(text: str) -> str:
    """One spelling for Oslo, OSLO and "Oslo.", and for 7 and 7.0. Short codes, like Aa, keep their case."""
    value = _one_spelling(text.encode(errors="replace").decode()).strip()
    if value.endswith(".0") and value[:-2].isdigit():
        value = value[:-2]
    elif value.endswith(".") and value[-2:-1].isalpha():
        value = value[:-1]
    return value.lower() if len(value) > 2 else value


def count_categories(texts: Texts) -> int:
    return len({as_category(text) for text in pc.unique(texts).to_pylist()})


def matches(texts: Texts, pattern: str) -> Array:
    return np.asarray(pc.match_substring_regex(texts, pattern))


def words_per_cell(texts: Texts) -> float:
    """In the filled cells. Scripts without spaces have a word in about every two characters."""
    filled = texts.filter(pc.not_equal(texts, ""))[:1000]
    words = pc.count_substring_regex(filled, r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|\S+")
    return float(pc.mean(words).as_py() or 0)


def decimal_mark(columns: Iterable[pd.Series], default: str = ".") -> str:
    """The mark belongs to the whole table, since a cell like 1,234 can be read either way."""
    heads = (cells.iloc[:1000] for cells in columns if not is_numeric(cells))
    written = [as_texts(cells[~_is_typed(cells)] if cells.dtype == object else cells) for cells in heads]
    texts = pa.chunked_array(written, pa.large_string())
    if default == "." and not pc.any(pc.match_substring(texts, ",")).as_py():
        return default
    point, comma = (matches(texts, _number_pattern(mark)) for mark in ".,")
    lead = int(comma.sum()) - int(point.sum())
    return default if lead == 0 else "," if lead > 0 else "."


def as_numbers(cells: pd.Series, mark: str) -> Array:
    """Floats, with NaN for each gap and each cell that is not a number."""
    if is_numeric(cells):
        return cells.to_numpy(float, na_value=np.nan)
    if cells.dtype != object:
        return _numbers(as_texts(cells), mark)
    typed, numbers = _is_typed(cells), np.empty(len(cells))
    numbers[typed], numbers[~typed] = cells[typed].to_numpy(float), _numbers(as_texts(cells[~typed]), mark)
    return numbers


def few_plain_numbers(columns: list[pd.Series]) -> Array | None:
    """A shortcut for a few rows whose cells are all empty or like 1234.5. None for any others."""
    if len(columns[0]) <= FEW_ROWS:
        with suppress(ValueError, TypeError, OverflowError):
            return np.array([[_plain_number(cell) for cell in cells.tolist()] for cells in columns]).T
    return None


def as_booleans(texts: Texts) -> Array:
    """1 for words like yes, 0 for words like no, and NaN for any other cell."""
    return np.array([BOOLEANS.get(text.lower(), np.nan) for text in texts.to_pylist()], float)


def as_floats(texts: Texts, valid: Any) -> Array:
    return np.asarray(pc.if_else(valid, texts, None).cast(pa.float64()).fill_null(np.nan))


def as_vectors(cells: pd.Series, length: int | None = None) -> Array:
    """A matrix from cells that each hold a list of numbers, or its JSON. A gap gives a row of NaN."""
    rows = {i: cell for i, cell in enumerate(cells.array) if np.ndim(cell) or cell_text(cell).strip()}
    try:
        found = np.array([json.loads(row) if isinstance(row, str) else row for row in rows.values()], float)
        matrix = np.full((len(cells), length or found.shape[1]), np.nan)
        matrix[list(rows)] = found.reshape(len(rows), matrix.shape[1])
    except (ValueError, TypeError, IndexError, RecursionError) as error:
        raise MetaalError(
            f"The lists in column {cells.name!r} differ in length. Give each row as many numbers."
        ) from error
    return matrix


def place(cells: pd.Series, position: int) -> str:
    """Where a cell is, for a message."""
    unit = "line" if cells.index.name == "line" else "row"
    return f"{unit} {cells.index[position]}, column {cells.name!r}"


def _one_spelling(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFKC", text).translate(PLAIN_PUNCTUATION)


def _plain_number(cell: Any) -> float:
    return np.nan if cell is None or cell == "" else float(cell)


def _is_typed(cells: pd.Series) -> Array:
    """Which cells are numbers already, as in a sheet that holds some numbers as text."""
    return np.array(
        [isinstance(cell, float) or (type(cell) is int and abs(cell) < 1e300) for cell in cells.to_numpy()],
        bool,
    )


def _numbers(texts: Texts, mark: str) -> Array:
    if mark == ".":
        with suppress(pa.ArrowInvalid):
            return as_floats(texts, pc.not_equal(texts, ""))
    numbers = _written_numbers(texts, mark)
    if not np.isnan(numbers[~matches(texts, GAP_WORDS)]).any():
        return numbers
    # A column may keep to the other mark, as when one program adds it to the file of another.
    other = _written_numbers(texts, "," if mark == "." else ".")
    return (
        other
        if np.isnan(other).sum() < np.isnan(numbers).sum()
        else np.where(np.isnan(numbers), other, numbers)
    )


def _number_pattern(mark: str) -> str:
    point, group = (r"\.", ",") if mark == "." else (",", r"\.")
    whole = rf"(\d+|[1-9]\d{{0,2}}(,\d\d)*([{group} ']\d{{3}})+)"
    digits = rf"({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?"
    amount = rf"[-+]?(\p{{Sc}} ?[-+]?)?{digits}-?( ?[\p{{Sc}}%])?"
    return rf"^({amount}|\({amount}\))$"


def _written_numbers(texts: Texts, mark: str) -> Array:
    """Takes thousands separators, currency signs, percentages and an accountant's (negative) amounts."""
    digits = pc.replace_substring_regex(texts, rf"([eE][-+]?)|[^\d{mark}]", r"\1")
    numbers = as_floats(pc.replace_substring(digits, ",", "."), matches(texts, _number_pattern(mark)))
    numbers = np.where(matches(texts, r"(?i)^[-+]?inf(inity)?$"), np.inf, numbers)
    sign = np.where(matches(texts, r"^\D*[-(]|-\D*$"), -1, 1)
    return sign * numbers / np.where(matches(texts, "%"), 100, 1)
