"""A fully labeled dataset, on which labeling can be simulated."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from metaal.arrays import Array, Matrix, Rows, TaskKind
from metaal.data import Data, take_rows
from metaal.errors import MetaalError
from metaal.targets import Target, target_named


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Matrix
    """Finite and encoded."""
    y: Array
    """As the target encodes labels: class numbers from 0, or regression targets."""
    kind: TaskKind = "classification"
    classes: list[Any] | None = None
    """Their names, sorted. Without any they go by number."""
    groups: Array | None = None
    """A number for each row. The rows that share one stay on one side of a split."""
    signals: Mapping[str, Array] = field(default_factory=dict)
    cost: Array | None = None
    suggestions: Array | None = None
    """For each row a class number that may be wrong, or -1."""
    originals: Any = None
    """The rows as they came, if they had to be encoded."""
    encoder: Any = None
    summary: str = ""
    """How it was read, in words."""
    warnings: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.y)

    @property
    def target(self) -> Target:
        return target_named(self.kind)

    @property
    def class_names(self) -> list[Any]:
        return self.target.numbered_classes(self.y) if self.classes is None else self.classes

    @cached_property
    def data(self) -> Data:
        """The rows, as a learner and a strategy take them."""
        return Data.encoded(self.X, self.encoder, self.originals).check()

    @property
    def prices(self) -> Array | None:
        """`cost`, or else what rows with this kind of label cost by default."""
        return self.target.default_cost(self.data) if self.cost is None else self.cost

    def take(self, rows: Rows) -> Self:
        """These rows, with the classes of the whole."""
        by_row = ("X", "y", "groups", "cost", "suggestions", "originals")
        taken = {
            name: take_rows(getattr(self, name), rows) for name in by_row if getattr(self, name) is not None
        }
        if hasattr(self.originals, "iloc"):
            taken["originals"] = taken["originals"].reset_index(drop=True)
        signals = {name: values[rows] for name, values in self.signals.items()}
        return replace(self, classes=self.class_names, signals=signals, **taken)

    @property
    def fingerprint(self) -> str:
        """Recognizes a dataset under another name, file format or encoding, by the pattern of its labels."""
        _, first, inverse = np.unique(self.y, return_index=True, return_inverse=True)
        # Classes go by where they first occur, whatever their names; targets go by rank.
        pattern = inverse if self.kind == "regression" else first[inverse]
        return hashlib.sha256(pattern.astype("<i8").tobytes()).hexdigest()[:16]

    def check_classes(self) -> None:
        """Refuse labels that are nearly all different: they are identifiers or measurements."""
        rows, distinct = len(self.y), len(np.unique(self.y))
        if self.kind == "classification" and distinct > rows / 2:
            raise MetaalError(
                f"{self.name} has {distinct} classes in {rows} rows. "
                "Check the label column, or set the task to regression if the labels are measurements."
            )
