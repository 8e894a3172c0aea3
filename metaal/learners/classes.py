"""From the user's labels to class numbers."""

from collections.abc import Hashable, Iterable, Sequence
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from metaal.arrays import Array, TaskKind
from metaal.errors import MetaalError

MAX_CLASSES = 10_000


def plain_labels(labels: Any, task: TaskKind) -> list[Any]:
    """Labels as Python strings and numbers, refusing any that is missing or of another type."""
    if getattr(labels, "ndim", 1) == 2:
        if labels.shape[1] != 1:
            raise MetaalError(f"The labels have {labels.shape[1]} columns. Give only the one with the label.")
        labels = np.asarray(labels).ravel()
    given = labels.tolist() if hasattr(labels, "tolist") else labels
    given = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [label.item() if isinstance(label, np.generic) else label for label in given]
    for position, label in enumerate(values):
        if isinstance(label, (int, float, Real)) and isfinite(label):
            continue
        if task == "regression":
            raise MetaalError(f"Answer {position} is {label!r}, but regression needs a finite number.")
        if not isinstance(label, str) or not label.strip():
            raise MetaalError(
                f"Answer {position} is {label!r}, but a label is a string or a number. "
                "To leave a row without one, skip or reject it."
            )
    return values


def sorted_classes(labels: Iterable[Hashable]) -> list[Any]:
    """The distinct labels in scikit-learn's order; where both occur, numbers come before strings."""
    classes = sorted(set(labels), key=lambda label: (isinstance(label, str), label))
    if len(classes) > MAX_CLASSES:
        raise MetaalError(
            f"There are {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. "
            'If the labels are measurements, use task="regression".'
        )
    return classes


def class_numbers(labels: Iterable[Hashable], classes: Sequence[Any]) -> Array:
    number_of = {label: number for number, label in enumerate(classes)}
    return np.array([number_of[label] for label in labels], np.intp)


def class_array(classes: Sequence[Any]) -> Array:
    """An array that keeps 0 and "0" apart."""
    mixed = len({isinstance(label, str) for label in classes}) > 1
    return np.array(classes, object if mixed else None)
