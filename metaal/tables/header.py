"""Finding the table among the rows of a sheet or a delimited file: its titles, header and empty margins."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from statistics import mode
from typing import Any, TypeAlias

from metaal.errors import MetaalError
from metaal.tables.cells import GAP_WORDS, cell_text
from metaal.tables.formats.file import DataFile

Record: TypeAlias = tuple[int, list[Any]]
"""A row's line or row number in the file, and its cells."""
Records: TypeAlias = Iterator[Record]

MAX_COLUMNS = 20_000
MAX_TITLE_ROWS = 20
PREVIEW_ROWS = 200
CELLS_PER_CHUNK = 500_000
MAX_ROWS_PER_CHUNK = 20_000
NUMBER = re.compile(r"\W{0,3}\d[\d.,\s]{0,30}([eE][-+]?\d+)?\W{0,3}")
TOTAL = re.compile(r"(?i)(grand )?(totals?|sum):?")


def under_header(records: Records, file: DataFile, unit: str) -> Records:
    """The column names, then the rows of the table, each with one cell for each name."""
    skipped, stated = set(file.options.skip_lines), file.options.header
    records = (
        (line, cells)
        for line, cells in records
        if line >= (stated or 0) and line not in skipped and any(map(_is_filled, cells))
    )
    preview = list(islice(records, PREVIEW_ROWS))
    if not preview:
        raise MetaalError(f"{file} is empty. Give a table whose first row names the columns.")
    (start, header), *body = _from_header(preview, file, unit)
    rows = [header, *(cells for _, cells in body)]
    used = [i for i in range(len(header)) if any(i < len(row) and _is_filled(row[i]) for row in rows)]
    names = column_names([header[i] for i in used], file)
    yield start, names
    line, cells, repeated = start, names, [header[i] for i in used]
    for line, cells in chain(body, records):
        if not len(cells) == len(header) == len(used):
            cells = _used_cells(cells, used, f"{file}, {unit} {line}")
        # Files that were joined end to end repeat their header.
        if cells != repeated or len(names) == 1:
            yield line, cells
    if stated is None and _is_totals(cells, [row for number, row in body if number != line]):
        raise MetaalError(
            f"{file}, {unit} {line} is a row of totals. Leave it out with --skip-lines {line} or, "
            f"to read every row under the header as an item, give --header {start}."
        )


def column_names(header: Sequence[Any], source: object) -> list[str]:
    """A column without a name gets its number, and so does a name that comes again: `Labels 2`."""
    if len(header) > MAX_COLUMNS:
        raise MetaalError(
            f"{source} has {len(header):,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer columns."
        )
    names = [cell_text(name).strip() or f"column {i}" for i, name in enumerate(header, 1)]
    taken, uses = set(names), Counter[str]()
    for position, name in enumerate(names):
        uses[name] += 1
        while uses[name] > 1 and names[position] in taken:
            names[position] = f"{name} {uses[name]}"
            uses[name] += names[position] in taken
        taken.add(names[position])
    return names


def repeats_of(name: str, columns: Iterable[str]) -> list[str]:
    """The columns that had the same name in the file, and were numbered."""
    return [column for column in columns if re.fullmatch(rf"{re.escape(str(name))} \d+", str(column))]


def rows_per_chunk(width: int) -> int:
    # Each column of a chunk has a fixed cost, which would dominate if a wide table came in a few rows.
    return min(max(CELLS_PER_CHUNK // max(width, 1), 1000), MAX_ROWS_PER_CHUNK)


def _from_header(preview: list[Record], file: DataFile, unit: str) -> list[Record]:
    """The header and the rows under it. Where --header is given, nothing is guessed or doubted."""
    if file.options.header == 0:
        return [(0, [None] * max(len(cells) for _, cells in preview)), *preview]
    if file.options.header:
        return preview
    n_titles = _count_titles([cells for _, cells in preview])
    (start, header), *body = preview[n_titles:]
    if _is_data(header, [cells for _, cells in body]):
        raise MetaalError(
            f"{file}, {unit} {start} looks like an item, not like column names. If the table has no "
            f"header, give --header 0, and otherwise the {unit} of its header, as in --header {start}."
        )
    if _is_second_header([cells for _, cells in body]):
        raise MetaalError(
            f"{file}, {unit} {body[0][0]} has words above columns of numbers, like a second header or a row "
            f"of units. Leave it out with --skip-lines {body[0][0]}, or keep it with --header {start}."
        )
    if n_titles:
        file.note(f"The header of {file.path.name} is {unit} {start}. Choose another with --header.")
    return preview[n_titles:]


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


def _is_data(header: list[Any], body: list[list[Any]]) -> bool:
    """Whether most names are numbers out of order (years do name columns), or one is a column's category."""
    names = [cell_text(name).strip() for name in header]
    numbers = [float(name) for name in names if re.fullmatch(r"-?\d*\.?\d+([eE][-+]?\d+)?", name)]
    if 2 * len(numbers) > len(names) and any(a > b for a, b in pairwise(numbers)):
        return True
    columns = zip(header, *(row for row in body if row != header), strict=False)
    return any(
        _is_filled(name)
        and not NUMBER.fullmatch(cell_text(name))
        and 1 < cells.count(name) < sum(map(_is_filled, cells))
        for name, *cells in columns
    )


def _is_second_header(body: list[list[Any]]) -> bool:
    """A row of units, or of subheadings, has words where all the later rows have numbers."""
    if len(body) < 4:
        return False
    texts = [[cell_text(cell).strip() for cell in cells] for cells in body[:20]]
    words = []
    for top, *column in zip(*texts, strict=False):
        if NUMBER.fullmatch(top):
            return False
        if not re.match(GAP_WORDS, top):
            words.append(any(column) and all(NUMBER.fullmatch(cell) for cell in column if cell))
    return sum(words) > 1 or (words == [True] and len(texts[0]) > 2)


def _is_totals(last: list[Any], others: list[list[Any]]) -> bool:
    first, *rest = [cell_text(cell).strip() for cell in last if _is_filled(cell)]
    sums = TOTAL.fullmatch(first) and rest and all(map(NUMBER.fullmatch, rest))
    return bool(sums) and not any(first in row for row in others)


def _used_cells(cells: list[Any], used: list[int], place: str) -> list[Any]:
    kept = [cells[i] for i in used if i < len(cells)]
    if len(kept) < len(used):
        raise MetaalError(
            f"{place} has only {len(kept)} of the {len(used)} cells that the header names. Complete the "
            "row, or leave it out with --skip-lines. A cell with a line break needs double quotes around it."
        )
    if sum(map(_is_filled, kept)) < sum(map(_is_filled, cells)):
        raise MetaalError(
            f"{place} has more cells than the {len(used)} that the header names. Name every column, "
            "and put double quotes around a cell that has the separator in it. If the file has another "
            "separator, or none, give it with --separator."
        )
    return kept
