"""`select`, for libraries that name the rows that may be chosen."""

from typing import Any

import numpy as np

from metaal.arrays import Rows
from metaal.loop import select


def select_among(X: Any, n: int, candidates: Rows, labeled: Rows, proba: Any = None, **options: Any) -> Rows:
    """Rows that are neither candidates nor labeled are left out, as if X didn't have them."""
    rows = np.union1d(candidates, labeled).astype(np.intp)
    if len(rows) < X.shape[0]:
        X, proba = X[rows], None if proba is None else proba[rows]
    return rows[select(X, n, labeled=np.searchsorted(rows, labeled), proba=proba, **options)]
