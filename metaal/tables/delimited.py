"""Text files: CSV, TSV and JSON Lines, read a line at a time."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from metaal.errors import MetaalError
from metaal.tables.header import PREVIEW_ROWS, Records, column_names, under_header

MAX_LINE_LENGTH = 10_000_000
BLOCK_BYTES = 1 << 20


def delimited_records(path: Path) -> Records:
    return under_header(_split_lines(path), path, "line")


def json_records(path: Path) -> Records:
    """Any line may bring a new key, so a first pass collects the names."""
    keys = list({key: None for _, record in _json_objects(path) for key in record})
    if not keys:
        raise MetaalError(f"{path} is empty. Give one JSON object on each line.")
    yield 0, column_names(keys, path)
    for line, record in _json_objects(path):
        yield line, [record.get(key) for key in keys]


def _json_objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    advice = 'Give one object on each line, such as {"text": "hello"}.'
    for line, text in enumerate(_lines(path), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "a value is too long or nested too deeply")
            raise MetaalError(f"{path}, line {line} is not valid JSON ({cause}). {advice}") from error
        if not isinstance(record, dict):
            raise MetaalError(f"{path}, line {line} is not a JSON object. {advice}")
        yield line, record


def _split_lines(path: Path) -> Records:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    lines = _lines(path)
    preview = list(islice(lines, 5 * PREVIEW_ROWS))
    if preview and re.fullmatch(r'"?sep=."?\s*', preview[0]):  # a hint for Excel, and no part of the table
        preview[0] = "\n"
    dialect = max(_dialects(path), key=lambda dialect: _regularity(preview, dialect))
    reader, line = csv.reader(chain(preview, lines), strict=True, **dialect), 1
    try:
        for cells in reader:
            if reader.line_num > line and _swallowed_rows(cells, dialect["delimiter"]):
                raise csv.Error(f"the cell takes in the rows up to line {reader.line_num}")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MetaalError(
            f"{path}, line {line} has a stray double quote ({error}). Remove it, or put the whole cell "
            'in quotes and write each quote inside it twice, as in "5"" nail".'
        ) from error


def _dialects(path: Path) -> list[dict[str, Any]]:
    """The first wins a tie. Many programs write tab-separated text without quoting it."""
    delimiters = ",;\t|" if path.suffix.lower() == ".csv" else "\t,;|"
    return [*({"delimiter": mark} for mark in delimiters), {"delimiter": "\t", "quoting": csv.QUOTE_NONE}]


def _regularity(lines: Iterable[str], dialect: dict[str, Any]) -> tuple[float, int]:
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


def _lines(path: Path) -> Iterator[str]:
    with path.open(encoding=_encoding(path), errors="surrogateescape", newline="") as file:
        for line, text in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
            if len(text) == MAX_LINE_LENGTH:
                raise MetaalError(
                    f"{path}, line {line} is over the limit of {MAX_LINE_LENGTH:,} characters. Shorten it."
                )
            if "\0" in text or (not text.isascii() and re.search("[\udc80-\udcff]", text)):
                raise MetaalError(f"{path}, line {line} is not readable text. Save the file again as UTF-8.")
            yield text.removeprefix("\ufeff")


def _encoding(path: Path) -> str:
    """Only bytes outside ASCII tell encodings apart, and the first may come late in a large file."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(BLOCK_BYTES) + file.readline(MAX_LINE_LENGTH), b"")
        block = next((block for block in blocks if not block.isascii() or b"\0" in block), None)
    if block is None:
        return "utf-8"
    from bs4 import UnicodeDammit

    whole_units = block + b"\0" * (len(block) % 2)
    return UnicodeDammit(whole_units, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
