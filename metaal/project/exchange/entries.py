"""Ids and labels as people give them: in a batch, a dict or two lists."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from metaal.errors import MetaalError
from metaal.project.settings import Layout
from metaal.spelling import class_key
from metaal.tables.cells import cell_text

OWN_ID = "metaal_id"


class Entry(NamedTuple):
    """An id and a label, as they were written. An empty label is no answer."""

    id: str
    label: str
    place: str
    who: str | None = None


def given_entries(ids: Any, labels: Any, layout: Layout) -> list[Entry]:
    """Entries from ids and labels, a dict or a Series of labels by id, or a batch as a DataFrame."""
    if labels is None and hasattr(ids, "columns"):
        columns = answer_columns([str(name) for name in ids.columns], layout, "The DataFrame")
        ids, labels = (ids[ids.columns[column]] for column in columns)
    elif labels is None and isinstance(ids, Mapping):
        ids, labels = ids.keys(), ids.values()
    elif labels is None and hasattr(ids, "iloc"):
        return given_entries(ids.index, ids, layout)
    elif labels is None:
        raise MetaalError("Give ids and their labels, a dict from id to label, or a batch with its labels.")
    elif layout.id and type(ids).__name__.endswith("Index") and (ids.name or "index") != layout.id:
        raise MetaalError(f"A batch's index holds row numbers. Give its ids: batch[{layout.id!r}].")
    elif not _are_several(ids) and isinstance(labels, list) and not _is_one_list(labels):
        labels = [labels]  # the tags or the spans of one row
    ids, labels = texts(ids), texts(labels)
    if len(ids) != len(labels):
        raise MetaalError(f"There are {len(ids)} ids but {len(labels)} labels. Give one label per id.")
    return [Entry(ids[place], label, f"Answer {place}") for place, label in enumerate(labels)]


def texts(values: Any) -> list[str]:
    """One value or several, as text. A list among them becomes JSON."""
    if hasattr(values, "columns"):
        raise MetaalError("Give one column of the DataFrame, not all of it.")
    several = values if _are_several(values) else [values]
    return [cell_text(_plain(value)) for value in several]


def answer_columns(
    header: Sequence[str], layout: Layout, source: str, label: str | None = None
) -> tuple[int, int]:
    """Where the ids and the labels are. Label Studio has an `id` of its own, so `metaal_id` comes first."""
    ids = _position(header, [OWN_ID, layout.id_heading])
    labels = _position(header, [label] if label else [layout.label_heading, layout.label])
    if ids is None or labels is None:
        wanted = layout.id_heading, label or layout.label_heading
        missing = wanted[0] if ids is None else wanted[1]
        raise MetaalError(
            f"{source} has no column {missing!r}; it has {', '.join(map(repr, header[:20]))}. "
            f"Answers need the columns {wanted[0]!r} and {wanted[1]!r}. Or name the labels with --label."
        )
    repeated = f"{header[labels]} 2"
    if not label and repeated in header and repeated not in layout.dtypes:
        raise MetaalError(
            f"{source} has two columns named {header[labels]!r}. Choose the first with "
            f"--label {header[labels]!r}, or the second with --label {repeated!r}."
        )
    return ids, labels


def _position(header: Sequence[str], names: Sequence[str | None]) -> int | None:
    """Of the first of `names` that is there, in the same case or else in any."""
    keys = [class_key(heading) for heading in header]
    for name in filter(None, names):
        if class_key(name) in keys:
            return header.index(name) if name in header else keys.index(class_key(name))
    return None


def _are_several(values: Any) -> bool:
    return isinstance(values, Iterable) and not isinstance(values, str) and getattr(values, "ndim", 1) > 0


def _is_one_list(labels: list[Any]) -> bool:
    return len(labels) == 1 and isinstance(labels[0], list)


def _plain(value: Any) -> Any:
    if isinstance(value, set):
        return sorted(value)
    return value.tolist() if hasattr(value, "detach") else value  # a tensor
