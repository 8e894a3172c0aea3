"""What the adapters share: `select`, in the terms that other libraries use."""

from typing import Any

import numpy as np

from metaal.arrays import Matrix, Rows
from metaal.loop import select


def select_among(X: Any, n: int, candidates: Rows, labeled: Rows, proba: Any = None, **options: Any) -> Rows:
    """Rows that are neither candidates nor labeled are left out, as if X didn't have them."""
    rows = np.union1d(candidates, labeled).astype(np.intp)
    if len(rows) < X.shape[0]:
        X, proba = X[rows], None if proba is None else proba[rows]
    return rows[select(X, n, labeled=np.searchsorted(rows, labeled), proba=proba, **options)]


def tag_lists(indicators: Matrix) -> list[list[int]]:
    """For each row of a matrix of 0 and 1, dense or sparse, the columns that hold a 1."""
    return [row.nonzero()[-1].tolist() for row in indicators]
