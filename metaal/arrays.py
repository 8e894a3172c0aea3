"""Array types and the small numeric routines that every layer shares."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rows: TypeAlias = NDArray[np.intp]
"""Row numbers of the user's whole table, counted from 0."""
Matrix: TypeAlias = Any
"""A 2-D numpy array or a scipy CSR matrix."""
TaskKind: TypeAlias = str
"""The name of a kind of label, such as "classification"."""

NO_ROWS: Rows = np.empty(0, np.intp)


def from_tensor(values: Any) -> Any:
    """A torch tensor as a numpy array, on whatever device and of whatever precision. All else stays."""
    if not hasattr(values, "detach"):
        return values
    is_half = values.is_floating_point() and values.element_size() < 4
    return (values.float() if is_half else values).detach().cpu().numpy()


def at_most(size: int, n: int, rng: np.random.Generator) -> Array:
    """The positions below `n`, or a random `size` of them."""
    return np.arange(n) if n <= size else np.sort(rng.choice(n, size, replace=False))


def in_columns(table: Array, columns: Array) -> Array:
    """From each row of `table`, the value in its own column."""
    return table[np.arange(len(table)), columns]


def column_scales(X: Array) -> Array:
    """What to divide the columns of a dense sample by, so that distances mean something.

    Columns in mixed units (age beside income) get unit variance. Pixels, embeddings, principal
    components and indicators are left alone, because there the differences in spread carry meaning.
    """
    low, high, spread = X.min(0), X.max(0), X.std(0)
    measured = ((low < X) & (high > X)).any(0)
    if not measured.any() or spread.max() < 10 * np.sort(spread[measured])[(measured.sum() - 1) // 2]:
        return np.ones_like(spread)
    scales = np.where(measured, spread, high - low)
    # The spread is also 0 where the squares underflow, as in a sentence model's unused dimensions.
    return np.where(scales > 0, scales, 1)


def top_two(proba: Array) -> tuple[Array, Array]:
    """The largest and the second largest value of each row."""
    first, second = proba[:, 0].copy(), np.full(len(proba), -np.inf, proba.dtype)
    # Column by column, since numpy reduces over a short last axis slowly.
    for column in proba.T[1:]:
        np.maximum(second, np.minimum(first, column), out=second)
        np.maximum(first, column, out=first)
    return first, second


def top_two_columns(proba: Array) -> Array:
    """Shape (2, rows): each row's likeliest column, and its runner-up. Ties go to the earlier."""
    first = proba.argmax(1)
    return np.stack([first, np.where(first[:, None] == np.arange(proba.shape[1]), -1, proba).argmax(1)])


def row_softmax(scores: Array) -> Array:
    """The softmax of each row. It works class by class, since numpy reduces over a short last axis slowly."""
    odds = np.array(scores.T, order="C")
    odds -= odds.max(0)
    np.exp(odds, out=odds)
    odds /= odds.sum(0)
    return odds.T
