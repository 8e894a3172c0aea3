"""Names and counts, as the command line gives them and as a sentence has them."""

import csv
from collections.abc import Iterable, Sequence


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
