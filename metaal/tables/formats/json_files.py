"""JSON Lines, which is read a line at a time, and a JSON array, which is read whole."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from metaal.errors import MetaalError
from metaal.tables.formats.file import DataFile
from metaal.tables.formats.label_studio import is_task, task_as_row
from metaal.tables.header import Records, column_names

MAX_ARRAY_LENGTH = 500_000_000
ADVICE = 'Give one object on each line, such as {"text": "hello"}, or an array of them.'


def json_records(file: DataFile) -> Records:
    """Any object may bring a new key, so a first pass collects the names."""
    keys = list({key: None for _, row in _rows(file) for key in row})
    if not keys:
        raise MetaalError(f"{file} is empty. {ADVICE}")
    yield 0, column_names(keys, file)
    for number, row in _rows(file):
        yield number, [row.get(key) for key in keys]


def json_objects(file: DataFile) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line, or with its place in the array."""
    lines = file.lines(MAX_ARRAY_LENGTH)
    is_array = next((line.lstrip()[0] for line in lines if line.strip()), "") == "["
    for number, value in _array_items(file) if is_array else _line_items(file):
        if not isinstance(value, dict):
            unit = "item" if is_array else "line"
            raise MetaalError(f"{file}, {unit} {number} is not a JSON object. {ADVICE}")
        yield number, value


def _rows(file: DataFile) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, value in json_objects(file):
        if is_task(value):
            file.note(
                "Each control of Label Studio is a column. Unless it is `label`, name yours with --label."
            )
            value = task_as_row(value, f"{file}, task {number}")
        elif "_input_hash" in value and value.get("answer") in ("reject", "ignore"):
            # Prodigy keeps the label that it proposed beside the answer that turned it down.
            value = value | {key: None for key in ("label", "accept", "spans") if key in value}
        yield number, value


def _line_items(file: DataFile) -> Iterable[tuple[int, Any]]:
    lines = enumerate(file.lines(), 1)
    return ((number, _parsed(line.rstrip(), file, number)) for number, line in lines if line.strip())


def _array_items(file: DataFile) -> Iterable[tuple[int, Any]]:
    lines, length = [], 0
    for line in file.lines(MAX_ARRAY_LENGTH):
        lines.append(line)
        length += len(line)
        if length > MAX_ARRAY_LENGTH:
            raise MetaalError(
                f"{file} is over the limit of {MAX_ARRAY_LENGTH:,} characters for a JSON array. "
                "Save it as JSON Lines."
            )
    return enumerate(_parsed("".join(lines), file, 1), 1)


def _parsed(text: str, file: DataFile, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "a value is too long or nested too deeply")
        raise MetaalError(f"{file}, line {line} is not valid JSON ({cause}). {ADVICE}") from error
