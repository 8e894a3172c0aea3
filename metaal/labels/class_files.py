"""Classes on the command line: names between commas, or a file that may describe each."""

import json
from pathlib import Path

from metaal.errors import MetaalError
from metaal.names import split_names
from metaal.tables.formats.file import DataFile
from metaal.tables.options import ReadOptions
from metaal.tables.reading import SUFFIXES, file_rows, opening

HEADINGS = ["class", "classes", "name", "label", "labels", "category", "tag", "intent"]


def named_classes(text: str) -> dict[str, str | None]:
    """Each class with its description, if it has one."""
    path = Path(text)
    if path.suffix.lower() not in SUFFIXES or "," in path.name:
        return dict.fromkeys(split_names(text))
    file = DataFile(path.expanduser(), ReadOptions(header=0))
    with opening(file):
        pairs = {".json": _from_json, ".txt": _from_lines}.get(file.suffix, _from_table)(file)
    return {name.strip(): description.strip() or None for name, description in pairs if name.strip()}


def _from_json(file: DataFile) -> list[tuple[str, str]]:
    advice = 'Give a list of names, or an object such as {"refund": "wants money back"}.'
    try:
        value = json.loads("".join(file.lines()))
    except (json.JSONDecodeError, RecursionError) as error:
        raise MetaalError(f"{file} is not valid JSON ({error}). {advice}") from error
    pairs = [(name, None) for name in value] if isinstance(value, list) else value
    pairs = list(pairs.items()) if isinstance(pairs, dict) else pairs
    if not isinstance(pairs, list) or not all(
        isinstance(name, str | int) and isinstance(description, str | None) for name, description in pairs
    ):
        raise MetaalError(f"{file} holds no classes. {advice}")
    return [(str(name), description or "") for name, description in pairs]


def _from_lines(file: DataFile) -> list[tuple[str, str]]:
    """A name on each line, and its description after a tab, or after a colon and a space."""
    parts = (line.partition("\t" if "\t" in line else ": ") for line in file.lines())
    return [(name, description) for name, _, description in parts]


def _from_table(file: DataFile) -> list[tuple[str, str]]:
    """The names in the first column and their descriptions in the second, with or without a header."""
    _, *rows = ([*cells, ""][:2] for _, cells in file_rows(file))
    has_header = rows and (rows[0][0].casefold() in HEADINGS or rows[0][1].casefold() == "description")
    return [(name, description) for name, description in rows[bool(has_header) :]]
