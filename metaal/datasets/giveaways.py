"""Finding the columns that give the label away, and so were perhaps filled in after it."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.tables import cell_text

SAMPLE_ROWS = 3000
PREDICTS = 0.9
"""The share of the label's variation that a column must explain, to be named."""
ROWS_PER_CLASS = 5


def labels_by_another_name(frame: pd.DataFrame, labels: Array) -> list[str]:
    """The columns that have one value for each label and one label for each value, as a class's name has."""
    if len(np.unique(labels)) > len(labels) / ROWS_PER_CLASS:
        return []
    # Few columns pass on a few rows of each label, which saves reading all of a wide table.
    few = pd.Series(labels).groupby(labels).head(ROWS_PER_CLASS).index[:100]
    return [
        name
        for name, cells in frame.items()
        if _is_one_to_one(cells.iloc[few], labels[few]) and _is_one_to_one(cells, labels)
    ]


def sole_predictors(frame: pd.DataFrame, labels: Array) -> list[str]:
    """The columns in whose order neighboring rows nearly always have the same label.

    This is the idea of Chatterjee's (2021) coefficient. It suits numbers, categories and codes alike,
    and a column that merely has a different value in each row gets no credit.
    """
    rows = np.random.default_rng(0).permutation(len(labels))[:SAMPLE_ROWS]
    shuffled = labels[rows]
    by_chance, at_best = _roughness(shuffled), _roughness(np.sort(shuffled))
    limit = by_chance - PREDICTS * (by_chance - at_best)
    return [
        name
        for name, values in frame.iloc[rows].items()
        if _roughness(shuffled[np.argsort(values.to_numpy(), kind="stable")]) < limit
    ]


def disagreement(first: Array, second: Array) -> float:
    """The share of pairs whose classes differ or, for measurements, their mean squared difference."""
    return float(np.mean((first - second) ** 2 if first.dtype.kind == "f" else first != second))


def _roughness(labels: Array) -> float:
    return disagreement(labels[1:], labels[:-1])


def _is_one_to_one(cells: pd.Series, labels: Array) -> bool:
    values = [cell_text(cell) for cell in cells.array]
    return len(set(zip(values, labels, strict=True))) == len(set(values)) == len(set(labels))
