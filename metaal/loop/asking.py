"""The checks on what goes into a strategy, and on what comes out."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from metaal.arrays import NO_ROWS, Rows, from_tensor
from metaal.data import Data
from metaal.errors import MetaalError, whole_number
from metaal.pool import Pool, Strategy
from metaal.targets import Target


def next_batch(strategy: Strategy, pool: Pool, n: Any, seed: int) -> Rows:
    """`n` open rows, or all that are left."""
    n = min(whole_number(n, "The batch size"), pool.n_open)
    if n == 0:
        return NO_ROWS.copy()
    rows = np.asarray(strategy(pool, n, pool.generator(seed)))
    valid = rows.shape == (n,) and rows.dtype.kind in "iu" and rows.min() >= 0 and rows.max() < len(pool.data)
    if not valid or len(set(rows.tolist()).difference(pool.closed.tolist())) != n:
        raise MetaalError(f"The strategy must return {n} distinct rows of `pool.open`, but returned {rows}.")
    return rows.astype(np.intp)


def settled_seed(seed: int | None) -> int:
    return int(np.random.default_rng().integers(2**31)) if seed is None else whole_number(seed, "The seed")


def row_numbers(rows: Any, n_rows: int) -> Rows:
    """Row numbers from one number, several, or a boolean mask over all rows."""
    listed = list(rows) if isinstance(rows, Iterable) and not hasattr(rows, "shape") else rows
    numbers = np.atleast_1d(from_tensor(listed))
    if numbers.size == 0:
        return NO_ROWS
    if numbers.dtype == bool:
        if numbers.shape != (n_rows,):
            raise MetaalError(f"A mask needs one value for each of the {n_rows} rows, not {numbers.size}.")
        return np.flatnonzero(numbers)
    if numbers.ndim != 1 or numbers.dtype.kind not in "iu":
        raise MetaalError(f"Rows must be a flat list of whole numbers, not {numbers[:5].tolist()}.")
    outside = numbers[(numbers < 0) | (numbers >= n_rows)]
    if len(outside):
        raise MetaalError(
            f"There is no row {outside[0]}. Rows go by position, from 0 to {n_rows - 1}, whatever the index."
        )
    return numbers.astype(np.intp)


def paired_answers(rows: Any, labels: Any, data: Data, target: Target) -> dict[int, Any]:
    """Each row with its label. The labels are in the order of the rows, or in a dict by row."""
    numbers = row_numbers(rows, len(data)).tolist()
    if isinstance(labels, set | frozenset):
        raise MetaalError("The labels are a set, which has no order. Give a list in the order of the rows.")
    if isinstance(labels, Mapping):
        if absent := [row for row in numbers if row not in labels]:
            raise MetaalError(f"The dict of labels has no key {absent[0]}. Give it a label for each row.")
        labels = [labels[row] for row in numbers]
    elif isinstance(rows, Integral) and _is_one_list(labels, target):
        labels = [labels]
    values = target.check(labels, numbers, data)
    if len(numbers) != len(values):
        raise MetaalError(f"There are {len(numbers)} rows but {len(values)} labels. Give one label per row.")
    answers: dict[int, Any] = {}
    for row, label in zip(numbers, values, strict=True):
        if answers.setdefault(row, label) != label:
            raise MetaalError(f"Row {row} is labeled both {answers[row]!r} and {label!r}. Give it one label.")
    return answers


def _is_one_list(labels: Any, target: Target) -> bool:
    """Whether a single row's tags or spans were given without a list of labels around them."""
    is_list = target.empty_label is not None and isinstance(labels, list | tuple)
    return is_list and all(np.isscalar(item) or isinstance(item, Mapping) for item in labels)
