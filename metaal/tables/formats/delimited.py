"""CSV and TSV, and plain text with one document on each line."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any, TypeAlias

from metaal.errors import MetaalError
from metaal.tables.cells import unguard
from metaal.tables.formats.file import MAX_LINE_LENGTH, DataFile
from metaal.tables.header import PREVIEW_ROWS, Records, under_header

Dialect: TypeAlias = dict[str, Any]

SEPARATOR_HINT = re.compile(r'"?sep=."?\s*')
"""A first line that tells Excel the separator."""
MAX_WORDS_IN_A_NAME = 4


def delimited_records(file: DataFile) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    if file.options.delimiter == "":
        return _documents(file)
    dialect = max(_dialects(file), key=lambda dialect: _regularity(file.preview, dialect))
    is_told_to_be_a_table = file.suffix != ".txt" or file.options.delimiter
    if is_told_to_be_a_table or _is_table(file.preview, dialect):
        return under_header(_split_lines(file, dialect), file, "line")
    return _documents(file)


def _documents(file: DataFile) -> Records:
    lines = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(file.lines(), 1) if line.strip())
    if file.options.header or (file.options.header is None and file.preview[:1] and _is_header(file)):
        yield from under_header(lines, file, "line")
        return
    file.note(f"Each line of {file.path.name} is one document. For a table, give --separator and --header.")
    yield 0, ["text"]
    yield from (record for record in lines if record[0] not in file.options.skip_lines)


def _is_header(file: DataFile) -> bool:
    return file.preview[0].strip().lower() == "text"


def _is_table(lines: list[str], dialect: Dialect) -> bool:
    """Sentences have commas too, but not the same number each, under a line of short names."""
    share, width = _regularity(lines, dialect)
    if share < 0.6 or dialect["delimiter"] == "\t":
        return share >= 0.6
    names = next(cells for cells in csv.reader(lines, **dialect) if len(cells) == width)
    return not any(
        name.startswith(" ") or name.endswith((".", "!", "?")) or len(name.split()) > MAX_WORDS_IN_A_NAME
        for name in names
    )


def _split_lines(file: DataFile, dialect: Dialect) -> Records:
    reader, line = csv.reader(file.lines(), strict=True, **dialect), 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, dialect["delimiter"]):
                raise csv.Error(f"the cell takes in the rows up to line {reader.line_num}")
            if line > 1 or not SEPARATOR_HINT.fullmatch(file.preview[0]):
                yield line, [*map(unguard, cells)] if "'" in "".join(cells) else cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MetaalError(
            f"{file}, line {line} has a stray double quote ({error}). Remove it, or put the whole cell "
            'in quotes and write each quote inside it twice, as in "5"" nail".'
        ) from error


def _dialects(file: DataFile) -> list[Dialect]:
    """The first wins a tie. Some programs put a space before a quoted cell, and many quote no TSV."""
    marks = file.options.delimiter or (",;\t|" if file.suffix == ".csv" else "\t,;|")
    plain = [{"delimiter": mark, "skipinitialspace": mark == " "} for mark in marks]
    spaced = [{"delimiter": mark, "skipinitialspace": True} for mark in marks]
    unquoted = [{"delimiter": "\t", "quoting": csv.QUOTE_NONE}] if "\t" in marks else []
    return [*plain, *spaced, *unquoted]


def _regularity(lines: Iterable[str], dialect: Dialect) -> tuple[float, int]:
    """The share of rows that split into the usual number of cells, and that number."""
    lengths: Counter[int] = Counter()
    try:
        for cells in islice(filter(None, csv.reader(lines, strict=True, **dialect)), PREVIEW_ROWS):
            lengths[len(cells)] += 1
    except csv.Error:
        lengths[0] += 1
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    return (lengths[usual] / lengths.total(), usual) if usual > 1 else (0, 0)


def _swallowed_rows(cells: list[str], delimiter: str) -> bool:
    """Two stray quotes make one valid cell of the rows between them. Then each line is a whole row."""
    lines = delimiter.join(cells).splitlines()
    separators = [line.count(delimiter) - line.count(f"{delimiter} ") for line in lines]
    return len(cells) > 1 and len(lines) + len(cells) > 4 and set(separators) == {len(cells) - 1}
