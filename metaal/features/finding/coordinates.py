"""All rows as dense points of few columns, which the quick rankers measure distances between."""

from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Matrix, column_scales
from metaal.data import Data
from metaal.points import Points

SAMPLED_ROWS = 2000
MAX_KEPT_COLUMNS = 256
"""Up to so many columns stay as they are, since trees split best on the columns themselves."""
PROJECTED_COLUMNS, COMPONENTS = 416, 32

_COORDINATES: WeakKeyDictionary[Data, Points] = WeakKeyDictionary()


def coordinates(data: Data) -> Points:
    """Centered, with a mean squared length of 1. They follow from the rows alone, so they are made once."""
    if data not in _COORDINATES:
        _COORDINATES[data] = _measured(data)
    return _COORDINATES[data]


def _measured(data: Data) -> Points:
    rows = np.arange(len(data))
    step = -(-len(rows) // SAMPLED_ROWS)
    sample = data.numbers(rows[::step])
    blocks = (data.numbers(chunk) for chunk in data.chunks(rows))
    if sample.shape[1] <= MAX_KEPT_COLUMNS:
        scales = column_scales(_dense(sample))
        X = np.vstack([_dense(block) / scales for block in blocks])
    else:
        columns, directions = _principal_directions(sample)
        X = np.vstack([block[:, columns] @ directions for block in blocks])
    X -= X[::step].mean(0)
    X /= np.sqrt(X[::step].var(0).sum()) or 1
    return Points.of(X)


def _principal_directions(sample: Matrix) -> tuple[Array, Array]:
    """The columns that vary most, and the principal components among them."""
    if sparse.issparse(sample):
        variances = np.ravel(sample.power(2).mean(0)) - np.ravel(sample.mean(0)) ** 2
    else:
        variances = sample.var(0)
    columns = np.argsort(-variances, kind="stable")[:PROJECTED_COLUMNS]
    centered = _dense(sample[:, columns])
    centered -= centered.mean(0)
    _, directions = np.linalg.eigh(centered.T @ centered)
    return columns, directions[:, -COMPONENTS:]


def _dense(X: Matrix) -> Array:
    return X.toarray() if sparse.issparse(X) else X
