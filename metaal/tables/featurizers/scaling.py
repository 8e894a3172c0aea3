"""Bringing features to a common scale, and many features to a few."""

import numpy as np

from metaal.arrays import Array, Matrix
from metaal.storage import storable

CLIP = 5.0
"""No value lies more standard deviations than this from the mean."""
EMBEDDING_SPREAD = 0.5
EMBEDDING_WIDTH = 50


@storable("encoder.column_scaler")
class ColumnScaler:
    """Centers columns and gives each unit variance. Those of an embedding share one scale instead."""

    def __init__(self, X: Array, embedding: bool = False) -> None:
        X = np.where(np.isnan(X), np.nanmean(X, 0), X)
        low, high = X.min(0), X.max(0)
        flags = ~((low < X) & (high > X)).any(0)
        # Measured without the extremes, or one sentinel like 999999 would flatten all other values.
        winsorized = X.clip(*np.quantile(X, [0.005, 0.995], axis=0, method="nearest"))
        winsorized = np.where(np.ptp(winsorized, axis=0) > 0, winsorized, X)
        spread = np.where(flags, high - low, winsorized.std(0))
        shared = np.full(len(spread), True) if embedding else _like_scaled(spread, ~flags)
        if shared.any():
            spread[shared] = np.sqrt(np.mean(spread[shared] ** 2)) / EMBEDDING_SPREAD
        self.fill = winsorized.mean(0)
        self.center = np.where(flags, low, self.fill)
        self.spread = np.where(spread > 0, spread, 1)

    def __call__(self, X: Array) -> Array:
        return ((np.where(np.isnan(X), self.fill, X) - self.center) / self.spread).clip(-CLIP, CLIP)


@storable("encoder.vector_scaler")
class VectorScaler:
    """Gives vectors one length, then centers them and brings their columns to a typical `spread`."""

    def __init__(self, vectors: Array, spread: float) -> None:
        directions = _unit_length(vectors)
        self.center = directions.mean(0)
        self.scale = spread / max(np.sqrt(directions.var(0).mean()), 1e-3)

    def __call__(self, vectors: Array) -> Array:
        return ((_unit_length(vectors) - self.center) * self.scale).clip(-2 * CLIP, 2 * CLIP)


@storable("encoder.projection")
class Projection:
    """Truncated singular value decomposition: projects rows on their leading directions."""

    def __init__(self, features: Matrix, width: int, spread: float) -> None:
        from sklearn.utils.extmath import randomized_svd

        self.width: int = min(width, *features.shape)
        _, _, directions = randomized_svd(features, self.width, n_iter=2, random_state=0)
        self.directions = directions.T.copy()
        self.scaler = VectorScaler(features @ self.directions, spread)

    def __call__(self, features: Matrix) -> Array:
        return self.scaler(features @ self.directions)


def _unit_length(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _like_scaled(spread: Array, measured: Array) -> Array:
    """The columns of an embedding or of pixels: many, and of similar spread."""
    if measured.sum() < EMBEDDING_WIDTH:
        return np.zeros_like(measured)
    low, typical, high = np.quantile(spread[measured], [0.3, 0.5, 0.95])
    return measured & (spread < 10 * typical) & (high < 5 * low)
