"""A fully labeled dataset, on which labeling can be simulated."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import joblib
import numpy as np

from metaal.arrays import Array, Matrix, Rows, TaskKind
from metaal.data import Data, take_rows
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

    @property
    def suggested_labels(self) -> Array | None:
        """As `Loop` takes them."""
        return (
            None
            if self.suggestions is None
            else np.array([*self.class_names, None], object)[self.suggestions]
        )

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
    def n_columns(self) -> int:
        """Of the user's table, that the learner sees. Each may give many features."""
        return self.X.shape[1] if self.encoder is None else sum(one.used for one in self.encoder.columns)

    @property
    def fingerprint(self) -> str:
        """Recognizes a dataset under another name, file format or encoding, by the pattern of its labels."""
        labels = one_number_each(self.y)
        _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
        # Classes go by where they first occur, whatever their names; measurements go by rank.
        pattern = inverse if labels.dtype.kind == "f" else first[inverse]
        return hashlib.sha256(pattern.astype("<i8").tobytes()).hexdigest()[:16]

    @cached_property
    def digest(self) -> str:
        """Changes with anything that a simulation reads."""
        parts = self.X, self.y, self.class_names, self.groups, self.signals, self.cost, self.suggestions
        return str(joblib.hash(parts, hash_name="sha1"))


def one_number_each(y: Array) -> Array:
    """Class numbers and measurements as they are. A label with several parts gets a number as a whole."""
    if y.ndim == 1 and y.dtype != object:
        return y
    return np.unique([np.asarray(label).tobytes().hex() for label in y], return_inverse=True)[1]
