"""The suggestions as the user gives them."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.learners.classes import class_numbers, is_class, plain_values, sorted_classes


@dataclass(frozen=True, eq=False)
class Suggestions:
    classes: list[Any]
    """Those that are suggested, sorted."""
    numbers: Array
    """For each row a position among them, or -1 for a gap."""

    @classmethod
    def of(cls, cells: Any) -> Self:
        """None, NaN and an empty text are gaps."""
        import pandas as pd

        # This makes whole numbers of the floats that pandas turns them into beside a NaN.
        values = pd.Series(list(cells), dtype=object).convert_dtypes().tolist()
        for row, value in enumerate(values):
            if np.ndim(value) or not (pd.isna(value) or isinstance(value, str) or is_class(value)):
                raise MetaalError(
                    f"The suggestion for row {row} is {value!r}, but a suggestion is one class: "
                    "a string or a number, or None for a gap."
                )
        given = {row: value for row, value in enumerate(plain_values(values)) if is_class(value)}
        classes, numbers = sorted_classes(given.values()), np.full(len(values), -1)
        numbers[list(given)] = class_numbers(given.values(), classes)
        return cls(classes, numbers)

    def among(self, classes: list[Any]) -> Array:
        """`numbers` as positions among more classes."""
        return np.append(class_numbers(self.classes, classes), -1)[self.numbers]
