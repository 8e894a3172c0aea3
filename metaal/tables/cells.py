"""One cell as text, and text that a spreadsheet will not run."""

import json
import numbers
import re
from datetime import date, datetime, time
from typing import Any

GAP_WORDS = r"(?i)^(|na|n/a|n\.a\.|nan|nat|null|none|nil|missing|\\N|[-?.]+|#[a-z/0]+[!?]?)$"
"""What stands for a gap among numbers or dates. Among categories and labels, each is a value."""

# Apostrophes already in front count too, or `unguard` could not tell them from ours.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_SIGNED_NUMBER = re.compile(r"\s*[+-][\d.,]*\d([eE][+-]?\d+)?%?\s*")


def cell_text(value: Any) -> str:
    """The same text for the same value, whichever format it came from. A gap is the empty string."""
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple | dict) or getattr(value, "shape", ()) != ():
        return json.dumps(value, ensure_ascii=False, default=plain_value)
    if is_gap(value):
        return ""
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, datetime):
        return value.date().isoformat() if value.timetz() == time() else value.isoformat(" ")
    if isinstance(value, date | time):
        return value.isoformat()
    return str(value + 0).removesuffix(".0") if _is_float(value) else str(value)


def is_gap(value: Any) -> bool:
    """Whether `value` is None, NaN, or one of the gaps of pandas, which this module must not import."""
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (_is_float(value) and value != value)
    )


def plain_value(value: Any) -> Any:
    """What stands in JSON for a value that it has no type for."""
    return value.tolist() if hasattr(value, "tolist") else cell_text(value)


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    """Undo `guard`."""
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def _is_float(value: Any) -> bool:
    return isinstance(value, float) or (
        isinstance(value, numbers.Real) and not isinstance(value, numbers.Rational)
    )
