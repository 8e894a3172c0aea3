"""One label in the text of a cell, which may hold a list in JSON, or as Python or numpy print it."""

import ast
import json
import re
from typing import TYPE_CHECKING, Any

from metaal.errors import MetaalError

if TYPE_CHECKING:
    from metaal.targets import Target

MAX_PRINTED_LIST = 100_000
SPAN_KEYS = {
    "start": ["start", "start_offset"],
    "end": ["end", "end_offset"],
    "label": ["label", "labels", "entity_group"],
}


def read_cell(cell: str, target: "Target", text: str | None = None) -> Any:
    """The label, or None if the cell holds none. `text` is the row's own, in which spans must lie."""
    items = listed_items(cell)
    if items is None:
        return target.parse(cell, text) if cell.strip() else None
    if target.empty_label is not None:
        return target.parse(items, text)
    # doccano and Label Studio put even a single class in a list.
    if len(items) > 1 or any(isinstance(item, dict) for item in items):
        raise MetaalError(f"{cell[:60]!r} is a list of labels, and a row of this task takes one.")
    return target.parse(items[0], text) if items else None


def listed_items(cell: str) -> list[Any] | None:
    """The names or the spans in a cell, or None if it holds no list."""
    if not cell.lstrip().startswith(("[", "{")):
        return None
    value = _decoded(cell.strip())
    if isinstance(value, dict):
        value = value.get("choices")  # Label Studio's CSV, for several choices
    return [_item(item) for item in value] if isinstance(value, list) else None


def _decoded(cell: str) -> Any:
    try:
        return json.loads(cell)
    except (ValueError, RecursionError):
        pass
    try:
        # numpy prints no commas between names.
        return ast.literal_eval(re.sub(r"""(['"}])\s+(?=['"{])""", r"\1, ", cell[:MAX_PRINTED_LIST]))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def _item(item: Any) -> Any:
    """A name as text, or a span in metaal's form."""
    if isinstance(item, list | tuple):
        item = dict(zip(SPAN_KEYS, item, strict=False))
    if not isinstance(item, dict):
        return str(item)
    if "number" in item:  # Label Studio's CSV
        return str(item["number"])
    span = {name: next((item[key] for key in keys if key in item), None) for name, keys in SPAN_KEYS.items()}
    if isinstance(span["label"], list) and len(span["label"]) == 1:
        [span["label"]] = span["label"]
    return span
