"""New tasks from old, so that a few dozen datasets give endless practice."""

from dataclasses import replace

import numpy as np

from metaal.arrays import Array, Rows
from metaal.datasets.dataset import Dataset
from metaal.points import Points

MAX_COLUMNS = 128


def varied_classes(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Up to `n_rows` rows, perhaps with columns dropped, another question, or classes merged or thinned."""
    dataset = _with_another_question(dataset, rng, n_rows) if rng.random() < 0.2 else dataset
    rows, y = _with_other_classes(dataset.y, rng, n_rows)
    return with_fewer_columns(replace(_bare(dataset).take(rows), y=y, classes=None), rng)


def varied_rows(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Up to `n_rows` rows, perhaps with columns dropped."""
    return with_fewer_columns(_bare(dataset).take(rng.permutation(len(dataset))[:n_rows]), rng)


def with_fewer_columns(dataset: Dataset, rng: np.random.Generator) -> Dataset:
    width = dataset.X.shape[1]
    n_columns = width if width < 4 or rng.random() < 0.6 else rng.integers(width // 2, width)
    X = dataset.X[:, np.sort(rng.choice(width, min(n_columns, MAX_COLUMNS), replace=False))]
    # A wide task gives up columns for speed; the rest make up its length, which a penalized learner feels.
    scale = np.float32(np.sqrt(max(1, n_columns / MAX_COLUMNS)))
    return replace(_bare(dataset), X=np.ascontiguousarray(X * scale))


def _bare(dataset: Dataset) -> Dataset:
    """Without what no longer fits once the columns change."""
    return replace(dataset, originals=None, encoder=None)


def _with_another_question(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Some columns are hidden, and their cluster is the class: a new task on the geometry of real data."""
    sample = _bare(dataset).take(rng.permutation(len(dataset))[:n_rows])
    X, columns = sample.X, rng.permutation(dataset.X.shape[1])
    is_wide = len(columns) >= 48
    shown, hidden = np.split(columns, [-min(len(columns) // 3, MAX_COLUMNS) if is_wide else -1])
    n_classes = int(np.exp(rng.uniform(np.log(2), np.log(80 if is_wide else 6))))
    points = Points.of(X[:, hidden])
    centers = points[rng.integers(len(X), size=n_classes)]
    for _ in range(4):
        y = np.unique(points.nearest(centers), return_inverse=True)[1]
        members = y == np.arange(y.max() + 1)[:, None]
        centers = Points.of(members / members.sum(1, keepdims=True) @ points.X)
    if len(shown) < 2 or np.bincount(y).max() > 0.9 * len(y):
        return dataset
    return replace(sample, X=X[:, shown], y=y, classes=None, suggestions=None)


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
