"""All that a model may be fitted to."""

from dataclasses import dataclass, field
from typing import Any

from metaal.arrays import NO_ROWS, Array, Rows
from metaal.data import Data


@dataclass(frozen=True, eq=False)
class Evidence:
    data: Data
    """All rows, labeled or not."""
    rows: Rows
    """The labeled ones, sorted."""
    y: Array
    """Their labels, as the target encodes them: for classes, positions in `classes`."""
    classes: list[Any] = field(default_factory=list)
    """Those declared, suggested or seen, sorted."""
    descriptions: dict[Any, str] = field(default_factory=dict)
    """What the user says of some classes."""
    suggestions: Array | None = None
    """For each row of `data`, the position in `classes` of a label that may be wrong, or -1."""
    order: Rows = field(default_factory=NO_ROWS.copy)
    """The labeled rows, in the order in which each was first answered."""
