"""The pool's rows as points, for the rules that measure distances."""

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Rows, column_scales
from metaal.errors import MetaalError
from metaal.points import Points, blocks
from metaal.pool import Pool


def check_paired_rows(rule: str, n_rows: int, limit: int, which: str, instead: str) -> None:
    """For a rule that by its definition compares each of some rows with every other."""
    if n_rows > limit:
        raise MetaalError(
            f"The strategy {rule} compares all {which} in pairs. Its limit is {limit:,} of them, and here "
            f'are {n_rows:,}. Use the strategy "learned" or "{instead}", or a random sample of the rows.'
        )


def input_points(pool: Pool, *row_sets: Rows, centered: bool = True) -> list[Points]:
    """Each set of rows as points, with columns in mixed units brought to one scale."""
    sample = pool.numbers(np.arange(0, len(pool.data), 1 + len(pool.data) // 512))
    if sparse.issparse(sample):
        # Cluster centers are dense, and hashed text has millions of columns, nearly all of them empty.
        used = np.flatnonzero(np.bincount(np.r_[pool.data.matrix.indices, 0]))
        return [Points.of(pool.numbers(rows)[:, used]) for rows in row_sets]
    # Centering changes no distance, but far from the origin float32 would lose them.
    shift, scales = sample.mean(0) * centered, column_scales(sample)
    return [Points.of(_standardized(pool, rows, shift, scales)) for rows in row_sets]


def _standardized(pool: Pool, rows: Rows, shift: Array, scales: Array) -> Array:
    X = np.empty((len(rows), len(scales)), np.float32)
    for block in blocks(len(rows), 4 * len(scales)):
        np.subtract(pool.numbers(rows[block]), shift, out=X[block])
    if (scales != 1).any():
        X /= scales.astype(np.float32)
    return X
