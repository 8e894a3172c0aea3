"""Models that give each row any number of lines of probabilities."""

from typing import Any

import numpy as np

from metaal.arrays import NO_ROWS, Array, Matrix, Rows, from_tensor
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.model import Model
from metaal.parts import Parts

ROUNDING = 1e-3
"""How far a given probability may lie outside 0 to 1."""


class PartsModel(Model):
    """What the rules and the features over parts need of a model."""

    rows_per_round = 10_000
    """How many open rows it can score while a person waits."""

    def parts(self, data: Data, rows: Rows) -> Parts:
        raise NotImplementedError

    def line_vectors(self, data: Data, rows: Rows, lines: Array) -> Matrix:
        """A vector for each part, given by its row and its line there. By default it is the row's own."""
        return data.numbers(rows)

    def log_confidence(self, data: Data, rows: Rows) -> Array:
        """The log probability of each row's likeliest label, per part. By default parts are independent."""
        parts = self.parts(data, rows)
        is_categorical = np.allclose(parts.proba.sum(1), 1, atol=0.02)
        if is_categorical:
            return parts.means(np.log(parts.proba.max(1)))
        return parts.means(np.log(np.maximum(parts.proba, 1 - parts.proba)).sum(1))


class GivenParts(PartsModel):
    """Stands in for a user's tagger or detector, of which we have only the `Parts` in `estimator`."""

    @classmethod
    def of(cls, proba: Any, n_rows: int) -> "GivenParts":
        """`proba` has an array for each row: (lines, classes), or one confidence for each line."""
        if not hasattr(proba, "__len__") or len(proba) != n_rows:
            raise MetaalError(f"`proba` needs one array of probabilities for each of the {n_rows} rows of X.")
        arrays = [_lines(row, values) for row, values in enumerate(proba)]
        filled = {row: array for row, array in enumerate(arrays) if len(array)}
        width = _common_width(filled)
        lines = np.concatenate([np.empty((0, width), np.float32), *filled.values()])
        return cls.checked(Parts(lines, np.array([len(array) for array in arrays], np.intp)))

    @classmethod
    def checked(cls, parts: Parts) -> "GivenParts":
        lines = parts.proba
        if not -ROUNDING <= lines.min(initial=0) <= lines.max(initial=0) <= 1 + ROUNDING:
            line, column = np.argwhere(~(abs(lines - 0.5) <= 0.5 + ROUNDING))[0]
            raise MetaalError(
                f"`proba` holds {lines[line, column]:g} for row {parts.owners[line]}, but a probability "
                "lies between 0 and 1. Apply a softmax or a sigmoid to logits."
            )
        return cls(Parts(lines.clip(0, 1), parts.lengths), lines.shape[1], NO_ROWS, reads_originals=True)

    def parts(self, data: Data, rows: Rows) -> Parts:
        return self.estimator.take(rows)

    def proba(self, data: Data, rows: Rows) -> Array:
        return self.parts(data, rows).presence()


def has_lines(proba: Any) -> bool:
    """Whether `proba` holds a table for each row, where a classifier's holds one line."""
    if isinstance(proba, list | tuple) or getattr(proba, "ndim", 0) in (1, 3):
        first = from_tensor(next(iter(proba), None))
        return np.ndim(first) == 2 or np.size(first) == 0
    return False


def fixed_order(n_rows: int) -> Rows:
    """The random order in which a large pool's rows come to be scored. It is the same in every round."""
    return np.random.default_rng(0).permutation(n_rows)


def _lines(row: int, values: Any) -> Array:
    try:
        array = np.asarray(from_tensor(values), np.float32)
    except (TypeError, ValueError) as error:
        raise MetaalError(f"`proba` for row {row} is not an array of numbers ({error}).") from error
    if array.ndim not in (1, 2) or (len(array) and not array.size):
        raise MetaalError(
            f"`proba` for row {row} has shape {array.shape}. "
            "It needs a line for each word or box, and a column for each class."
        )
    return array[:, None] if array.ndim == 1 else array


def _common_width(arrays: dict[int, Array]) -> int:
    first = next(iter(arrays), None)
    width = 1 if first is None else arrays[first].shape[1]
    for row, array in arrays.items():
        if array.shape[1] != width:
            raise MetaalError(
                f"`proba` has {array.shape[1]} columns for row {row}, but {width} for row {first}. "
                "Give every row one column for each class."
            )
    return width
