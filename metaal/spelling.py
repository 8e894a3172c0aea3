"""Telling when two spellings of an id or a label mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

# With exactly three digits after the mark, it may as well part thousands, so such text is left alone.
_NUMBER = re.compile(r"\+?(-?)0*(\d+)(?:[.,](?!\d{3}$)(\d*?)0*)?")
_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0)?")
_SERIAL = re.compile(r"\d+|(?<![^\W_])[^\W_](?![^\W_])")


def tidy(text: str) -> str:
    """The text without differences that nobody can see."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def class_key(label: str) -> str:
    """The same for all spellings of a class: `Spam.` is `spam` and `1.0` is `1`, but `3.10` is not `3.1`."""
    text = tidy(unicodedata.normalize("NFKC", label)).casefold()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    return text.removesuffix(".") if text[-2:-1].isalpha() else text


def id_key(text: str) -> str:
    """What survives typing and spreadsheets: `A7 ` is `a7`, and `007` and `7.0` are `7`."""
    text = tidy(text).casefold()
    if len(text) < 40 and (number := _NUMBER.fullmatch(text)):
        sign, whole, fraction = number.groups()
        return f"{sign}{whole}.{fraction}" if fraction else f"{sign}{whole}"
    return text


def commonest_first(labels: Iterable[str]) -> list[str]:
    """The distinct labels, in the order in which they should become classes: the first spelling wins."""
    counts = Counter(labels)
    families: Counter[str] = Counter()
    for label, count in counts.items():
        families[class_key(label)] += count
    return sorted(
        counts, key=lambda it: (-families[class_key(it)], -counts[it], len(tidy(it)), it.swapcase())
    )


def one_slip_apart(first: str, second: str) -> bool:
    """Whether one may be a typo of the other. `type A` and `type B`, or `top1` and `top2`, are not."""
    first, second = class_key(first), class_key(second)
    if max(len(first), len(second)) < 4 or abs(len(first) - len(second)) > 1:
        return False
    if _SERIAL.findall(first) != _SERIAL.findall(second):
        return False
    return not _less_a_letter(first).isdisjoint(_less_a_letter(second))


def _less_a_letter(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}
