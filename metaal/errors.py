"""Errors that a user can act on."""

from collections.abc import Collection
from difflib import get_close_matches
from importlib.util import find_spec
from itertools import islice
from numbers import Integral
from typing import Any

MOST_CHOICES_SHOWN = 50


class MetaalError(ValueError):
    """Bad input. The message names the cause and says what to do next."""


def unknown(kind: str, name: object, choices: Collection[str]) -> MetaalError:
    """The error for a name that is not among `choices`."""
    close = get_close_matches(str(name), choices, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    shown = ", ".join(islice(choices, MOST_CHOICES_SHOWN)) + ", and more" * (
        len(choices) > MOST_CHOICES_SHOWN
    )
    advice = f"Choose from: {shown}." if choices else "There is none yet, so add it first."
    return MetaalError(f"There is no {kind} {name!r}.{hint} {advice}")


def whole_number(value: Any, name: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MetaalError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    return int(value)


def require(module: str, *, extra: str, purpose: str) -> None:
    """Say what to install when an optional dependency is missing."""
    if find_spec(module) is None:
        raise MetaalError(
            f"{purpose} needs {module}, which comes with the `{extra}` extra. "
            f'In your clone of metaal, run: pip install ".[{extra}]"'
        )
