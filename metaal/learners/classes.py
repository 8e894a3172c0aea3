"""From the user's labels to class numbers."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from metaal.arrays import Array, from_tensor
from metaal.errors import MetaalError

MAX_CLASSES = 10_000


def plain_values(labels: Any) -> list[Any]:
    """A flat list of Python values, from one value, an array, a tensor, a column or any iterable."""
    labels = from_tensor(labels)
    if getattr(labels, "ndim", 1) == 2:
        if labels.shape[1] != 1:
            raise MetaalError(f"The labels have {labels.shape[1]} columns. Give only the one with the label.")
        labels = np.asarray(labels).ravel()
    given = labels.tolist() if hasattr(labels, "tolist") else labels
    given = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [label.item() if getattr(label, "ndim", None) == 0 else label for label in given]


def is_number(label: Any) -> bool:
    return isinstance(label, (int, float, Real)) and isfinite(label)


def is_class(label: Any) -> bool:
    return is_number(label) or (isinstance(label, str) and bool(label.strip()))


def declared_classes(classes: Any) -> tuple[list[Any], dict[Any, str]]:
    """The classes that a user names in advance, and the descriptions of those that have one."""
    names = plain_values(list(classes) if isinstance(classes, Mapping) else classes)
    for name in names:
        if not is_class(name):
            raise MetaalError(f"One of the classes is {name!r}, but a class is a string or a number.")
    described = dict(zip(names, classes.values(), strict=True)) if isinstance(classes, Mapping) else {}
    for name, description in described.items():
        if description is not None and not isinstance(description, str):
            raise MetaalError(f"The description of the class {name!r} is {description!r}. Give a text.")
    return sorted_classes(names), {name: text for name, text in described.items() if text}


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


def class_texts(classes: Sequence[Any], descriptions: Mapping[Any, str]) -> list[str]:
    """Each class in words, such as "card lost" for `cardLost`. A number or a single letter has none."""
    parts = ((_as_words(name), descriptions.get(name, "")) for name in classes)
    return [": ".join(filter(None, both)) for both in parts]


def _as_words(name: Any) -> str:
    if not isinstance(name, str) or not re.search(r"[^\W\d_]{2}|[^\W\x00-\x7f]", name):
        return ""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_/.-]", " ", name).lower().split())
