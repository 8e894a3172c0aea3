"""Telling columns that name or count the rows from those that describe them."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from metaal.arrays import Array

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|guid)|id[\W_].*)|.*[a-z](Id|ID)")
SERIAL_NAME = re.compile(r"(?i)(.*[\W_])?(number|no|nr|key|code|ref|#)\.?|index|idx|row|rowid")
OWN_ID_NAME = re.compile(r"(?i)_?(id|uuid|guid|key)|(record|item|row)[\W_]?(id|key|number|no\.?)")
RELATED_NAME = re.compile(
    r"(?i)(customer|client|user|account|author|owner|agent|assignee|requester|reporter|sender|parent|"
    r"session|thread|conversation|external|source|e-?mail|phone)"
)
"""Such an id is often another thing's, and differs in each row only by chance."""
UNNAMED = re.compile(r"column \d+|Unnamed: [\d.]+|__index_level_\d__|level_\d|\.\.\.1|_c0")
"""What metaal, pandas, Arrow, R and Spark call a column that had no name."""
MIN_ROWS = 20


def unnamed_columns(names: Iterable[str]) -> set[str]:
    """Those that may be a saved index. In a table without a header, no column has a name, and none is."""
    names = [str(name) for name in names]
    unnamed = {name for name in names if UNNAMED.fullmatch(name)}
    return unnamed if len(unnamed) < len(names) else set()


def counts_the_rows(cells: pd.Series, values: Array) -> bool:
    """Whether whole numbers, given as their distinct `values`, number the rows, some perhaps deleted."""
    if not len(values) == len(cells) >= MIN_ROWS:
        return False
    # A sample of a file spans more rows than it has.
    n_rows = int(np.ptp(cells.index)) if cells.index.name in ("line", "row") else len(cells)
    if np.ptp(values) <= 1.05 * n_rows:
        return True
    # Measurements this close together would repeat, as birthdays do.
    expected_repeats = len(values) ** 2 / (2 * np.ptp(values))
    numbers = pd.to_numeric(cells, errors="coerce")
    is_unlikely = expected_repeats > 10 or numbers.is_monotonic_increasing
    is_dense = np.ptp(values) <= 5 * n_rows or expected_repeats > 100
    return bool(is_unlikely and is_dense and np.diff(values).min() == 1)


def id_preference(name: str) -> tuple[bool, ...]:
    """Sorts the likeliest name of a record's own id first. Among equals, the leftmost column is."""
    return (
        name.lower() != "id",
        not OWN_ID_NAME.fullmatch(name),
        bool(UNNAMED.fullmatch(name)),
        bool(RELATED_NAME.match(name)),
    )
