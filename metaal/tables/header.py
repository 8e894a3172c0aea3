"""Finding the table among the rows of a sheet or a delimited file: its titles, header and empty margins."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, pairwise
from pathlib import Path
from statistics import mode
from typing import Any, TypeAlias

from metaal.errors import MetaalError
from metaal.tables.cells import GAP_WORDS, cell_text

Records: TypeAlias = Iterator[tuple[int, list[Any]]]
"""Each row's cells, with its line or row number in the file."""

MAX_COLUMNS = 20_000
MAX_TITLE_ROWS = 20
PREVIEW_ROWS = 200
NUMBER = re.compile(r"\W{0,3}\d[\d.,\s]{0,30}([eE][-+]?\d+)?\W{0,3}")
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")


def under_header(records: Records, path: Path, unit: str) -> Records:
    """The column names, then the rows of the table, each with one cell for each name."""
    records = (record for record in records if any(map(_is_filled, record[1])))
    preview = list(islice(records, PREVIEW_ROWS))
    if not preview:
        raise MetaalError(f"{path} is empty. Give a table whose first row names the columns.")
    (start, header), *body = preview[_count_titles([cells for _, cells in preview]) :]
    rows = [header, *(cells for _, cells in body)]
    used = [i for i in range(len(header)) if any(i < len(row) and _is_filled(row[i]) for row in rows)]
    names = column_names([header[i] for i in used], path)
    _refuse_numbers_as_names(names, f"{path}, {unit} {start}")
    _refuse_second_header(body, f"{path}, {unit}")
    yield start, names
    line, cells = start, names
    for line, cells in chain(body, records):
        if not len(cells) == len(header) == len(used):
            cells = _used_cells(cells, used, f"{path}, {unit} {line}")
        # Files that were joined end to end repeat their header.
        if cells != names or len(names) == 1:
            yield line, cells
    _refuse_totals(cells, [row for number, row in body if number != line], f"{path}, {unit} {line}")


def column_names(header: Sequence[Any], source: object) -> list[str]:
    if len(header) > MAX_COLUMNS:
        raise MetaalError(
            f"{source} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer columns."
        )
    names = [cell_text(name).strip() or f"column {i}" for i, name in enumerate(header, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise MetaalError(f"{source} has {count} columns named {name!r}. Give each a name of its own.")
    return names


def _is_filled(cell: Any) -> bool:
    return bool(cell.strip()) if isinstance(cell, str) else cell is not None


def _count_titles(rows: list[list[Any]]) -> int:
    """Rows above the header fill half of the table's width at most."""
    usual_length = mode(len(row) for row in reversed(rows))
    filled = [sum(map(_is_filled, row)) for row in rows]
    width = max(count for count, row in zip(filled, rows, strict=True) if len(row) <= usual_length)
    for position, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        has_unnamed_index = len(row) == 2 and not _is_filled(row[0])
        is_comment = str(row[0]).startswith("# ") and len(row) != usual_length
        if (2 * filled[position] > width or has_unnamed_index) and not is_comment:
            return position
    return 0


def _refuse_numbers_as_names(names: list[str], place: str) -> None:
    """Numbers in rising order, such as years or wavelengths, do name columns."""
    numbers = [float(name) for name in names if re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", name)]
    if 2 * len(numbers) > len(names) and any(a > b for a, b in pairwise(numbers)):
        raise MetaalError(f"{place} holds numbers, not column names. Add a first row that names the columns.")


def _refuse_second_header(body: list[tuple[int, list[Any]]], place: str) -> None:
    """A row of units, or of subheadings, has words where all the later rows have numbers."""
    if len(body) < 4:
        return
    texts = [[cell_text(cell).strip() for cell in cells] for _, cells in body[:20]]
    words = []
    for top, *column in zip(*texts, strict=False):
        if NUMBER.fullmatch(top):
            return
        if not re.match(GAP_WORDS, top):
            words.append(any(column) and all(NUMBER.fullmatch(cell) for cell in column if cell))
    if sum(words) > 1 or (words == [True] and len(texts[0]) > 2):
        raise MetaalError(
            f"{place} {body[0][0]} has words above columns of numbers, like a second header or a row of "
            "units. Remove it, so that one row names the columns."
        )


def _refuse_totals(last: list[Any], others: list[list[Any]], place: str) -> None:
    first, *rest = [cell_text(cell).strip() for cell in last if _is_filled(cell)]
    sums = TOTAL.fullmatch(first) and rest and all(map(NUMBER.fullmatch, rest))
    if sums and not any(first in row for row in others):
        raise MetaalError(f"{place} is a row of totals, not an item to label. Remove it.")


def _used_cells(cells: list[Any], used: list[int], place: str) -> list[Any]:
    kept = [cells[i] for i in used if i < len(cells)]
    if len(kept) < len(used):
        raise MetaalError(
            f"{place} has only {len(kept)} of the {len(used)} cells that the header names. Complete the "
            "row, or remove it if it is a note. A cell with a line break in it needs double quotes around it."
        )
    if sum(map(_is_filled, kept)) < sum(map(_is_filled, cells)):
        raise MetaalError(
            f"{place} has more cells than the {len(used)} that the header names. Name every column, "
            "and put double quotes around a cell that has the separator in it."
        )
    return kept
