"""A line of answers, whatever file it comes from."""

from typing import Any, NamedTuple


class Entry(NamedTuple):
    """An id and a label, as they were written. An empty label is no answer."""

    id: str
    label: Any
    place: str
    who: str | None = None
