"""What tags and entities have in common: a label is a list, which may be empty."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, TypeAlias

import numpy as np

from metaal.arrays import Array, from_tensor
from metaal.errors import MetaalError
from metaal.learners import Model
from metaal.targets.target import Target

Refusal: TypeAlias = Callable[[str], MetaalError]
"""Makes the error for one label from a complaint about it."""


class ListTarget(Target):
    empty_label: ClassVar = []

    def without(self, label: Any, name: Any) -> Any:
        return [item for item in label if self.classes_in([item]) != [name]]

    def realigned(self, model: Model, classes: Sequence[Any], more_classes: Sequence[Any]) -> Model:
        """Features over parts don't ask which column is which class."""
        return model

    def format(self, label: Any) -> str:
        return json.dumps(label, ensure_ascii=False)


def as_list(value: Any) -> list[Any] | None:
    """The items of a list, a set, an array or a column, as Python values; None for anything else."""
    value = from_tensor(value)
    items = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
        return None
    return [item.item() if isinstance(item, np.generic) else item for item in items]


def each_label(labels: Any) -> list[Any]:
    """What is no list at all counts as one label, so that it is refused with its row."""
    given = as_list(labels)
    return [labels] if given is None else given


def one_for_each_row(labels: Sequence[Any]) -> Array:
    """An array of objects, even where the labels are of one length."""
    return np.fromiter(labels, object, len(labels))


def f1_from_counts(hits: Any, actual: Any, claimed: Any) -> Any:
    """It is 1 where there is nothing to find and nothing is claimed."""
    total = actual + claimed
    return np.where(total > 0, 2 * hits / np.maximum(total, 1e-12), 1)
