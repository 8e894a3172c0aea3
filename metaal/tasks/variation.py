"""New tasks from old, so that a few dozen datasets give endless practice."""

from dataclasses import replace

import numpy as np

from metaal.arrays import Array, Rows
from metaal.tasks.task import Task

MAX_COLUMNS = 128


def varied(task: Task, rng: np.random.Generator, n_rows: int) -> Task:
    """Up to `n_rows` rows, perhaps with columns dropped, or classes merged, dropped or thinned."""
    if task.kind == "regression":
        rows = rng.permutation(len(task.y))[:n_rows]
        y = task.y[rows]
    else:
        rows, y = _with_other_classes(task.y, rng, n_rows)
    width = task.X.shape[1]
    n_columns = width if width < 4 or rng.random() < 0.6 else rng.integers(width // 2, width)
    X = task.X[np.ix_(rows, np.sort(rng.choice(width, min(n_columns, MAX_COLUMNS), replace=False)))]
    # A wide task gives up columns for speed; the rest make up its length, which a penalized learner feels.
    return replace(task, X=X * np.float32(np.sqrt(max(1, n_columns / MAX_COLUMNS))), y=y)


def _with_other_classes(y: Array, rng: np.random.Generator, n_rows: int) -> tuple[Rows, Array]:
    n_classes = y.max() + 1
    keep = np.ones(n_classes)
    if n_classes > 3 and rng.random() < 0.25:
        keep[rng.choice(n_classes, rng.integers(n_classes - 2), replace=False)] = 0
    if rng.random() < 0.25:
        keep *= rng.uniform(0.15, 1, n_classes)
    elif rng.random() < 0.3:
        keep /= np.sqrt(np.maximum(np.bincount(y), 1))
    rows = rng.permutation(np.flatnonzero(rng.random(len(y)) * keep.max() < keep[y]))[:n_rows]
    if len(rows) < min(500, len(y)):
        rows = rng.permutation(len(y))[:n_rows]
    if n_classes > 2 and rng.random() < 0.25:
        y = rng.permutation(np.arange(n_classes) % rng.integers(2, n_classes))[y]
    return rows, np.unique(y[rows], return_inverse=True)[1]
