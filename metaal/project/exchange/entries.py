"""Ids and labels as people give them: in a file, a batch, a dict or two lists."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from metaal.errors import MetaalError
from metaal.project.answers import Author
from metaal.project.exchange.entry import Entry
from metaal.project.settings import Layout
from metaal.spelling import class_key


def read_entries(path: Path, layout: Layout) -> list[Entry]:
    """The lines of an answers file, or the tasks of a Label Studio export."""
    if is_label_studio(path):
        from metaal.project.exchange.label_studio import read_export

        return read_export(path)
    from metaal.tables import read_rows

    lines = read_rows(path)
    _, header = next(lines)
    ids, labels = _answer_columns(header, layout, path.name)
    return [Entry(cells[ids], cells[labels], f"{path.name}, line {line}") for line, cells in lines]


def given_entries(ids: Any, labels: Any, layout: Layout) -> list[Entry]:
    """Entries from ids and labels, a mapping of one to the other, or a batch as a DataFrame."""
    if labels is None and hasattr(ids, "columns"):
        columns = _answer_columns([str(name) for name in ids.columns], layout, "The DataFrame")
        ids, labels = (ids.iloc[:, column] for column in columns)
    elif labels is None and isinstance(ids, Mapping):
        ids, labels = ids.keys(), ids.values()
    elif labels is None:
        raise MetaalError("Give ids and their labels, a dict from id to label, or a batch with its labels.")
    elif layout.id and type(ids).__name__.endswith("Index") and ids.name != layout.id:
        raise MetaalError(f"A batch's index holds row numbers. Give its ids: batch[{layout.id!r}].")
    ids, labels = texts(ids), _labels(labels)
    if len(ids) != len(labels):
        raise MetaalError(f"There are {len(ids)} ids but {len(labels)} labels. Give one label per id.")
    return [Entry(ids[place], label, f"Answer {place}") for place, label in enumerate(labels)]


def texts(values: Any) -> list[str]:
    """One value or several, as text."""
    from metaal.tables import cell_text

    if hasattr(values, "columns"):
        raise MetaalError("Give one column of the DataFrame, not all of it.")
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [cell_text(value) for value in (values if several else [values])]


def _labels(labels: Any) -> list[Any]:
    """One label or several. Each is text, or a list of tags or spans."""
    if not isinstance(labels, Iterable) or isinstance(labels, str) or hasattr(labels, "columns"):
        return texts(labels)
    return [list(label) if isinstance(label, list | tuple | set) else texts([label])[0] for label in labels]


def file_author(author: Author, path: Path) -> Author:
    # Each of Label Studio's exports has a new name, and repeats the answers of the one before.
    return author._replace(source="Label Studio" if is_label_studio(path) else f"file {path.name}")


def is_label_studio(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _answer_columns(header: Sequence[str], layout: Layout, source: str) -> tuple[int, int]:
    """Where the ids and the labels are."""

    def position(*names: str | None) -> int:
        for name in filter(None, names):
            found = [place for place, heading in enumerate(header) if class_key(heading) == class_key(name)]
            if found:
                return header.index(name) if name in header else found[0]
        raise MetaalError(
            f"{source} has no column {names[0]!r}; it has {', '.join(map(repr, header[:20]))}. "
            f"Answers need the columns {layout.id_heading!r} and {layout.label_heading!r}."
        )

    return position(layout.id_heading), position(layout.label_heading, layout.label)
