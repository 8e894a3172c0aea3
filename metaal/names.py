"""Names and counts, as the command line gives them and as a sentence has them."""

import csv
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any


def split_names(text: str) -> list[str]:
    """Names between commas. One that holds a comma goes in double quotes."""
    lines = csv.reader(text.splitlines(keepends=True), skipinitialspace=True)
    return [name.strip() for line in lines for name in line if name.strip()]


def joined_names(names: Iterable[str]) -> str:
    """What `split_names` reads back."""
    quoted = ('"' + name.replace('"', '""') + '"' if set(name) & set(',"\n') else name for name in names)
    return ", ".join(quoted)


def one_or_more(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def named_entries(given: Any) -> list[tuple[str | None, Any]]:
    """One thing, several, or a dict of them, as pairs of a name or None and a thing."""
    if isinstance(given, Mapping):
        return [(str(name), thing) for name, thing in given.items()]
    is_many = isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "shape")
    return [(None, thing) for thing in (given if is_many else [given])]


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, with a number after it if it is taken."""
    candidates = [name, *(f"{name} ({number})" for number in range(2, len(taken) + 2))]
    return next(candidate for candidate in candidates if candidate not in taken)
