"""Encodings of numbers, categories and dates. Each is fitted when made, and maps a frame to a block."""

from typing import Protocol

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables import parsing

CLIP = 5.0
"""No value lies more standard deviations than this from the mean."""
EMBEDDING_SPREAD = 0.5
EMBEDDING_WIDTH = 50
PERIODS_IN_DAYS = (365.2425, 7, 1)


class Encoding(Protocol):
    width: int

    def __call__(self, frame: pd.DataFrame) -> Array: ...


class Scale:
    """Centers columns and gives each unit variance. Those of an embedding share one scale instead."""

    def __init__(self, X: Array, embedding: bool = False) -> None:
        X = np.where(np.isnan(X), np.nanmean(X, 0), X)
        low, high = X.min(0), X.max(0)
        flags = ~((low < X) & (high > X)).any(0)
        # Measured without the extremes, or one sentinel like 999999 would flatten all other values.
        tamed = X.clip(*np.quantile(X, [0.005, 0.995], axis=0, method="nearest"))
        tamed = np.where(np.ptp(tamed, axis=0) > 0, tamed, X)
        spread = np.where(flags, high - low, tamed.std(0))
        shared = np.full(len(spread), True) if embedding else _like_scaled(spread, ~flags)
        if shared.any():
            spread[shared] = np.sqrt(np.mean(spread[shared] ** 2)) / EMBEDDING_SPREAD
        self.fill = tamed.mean(0)
        self.center = np.where(flags, low, self.fill)
        self.spread = np.where(spread > 0, spread, 1)

    def __call__(self, X: Array) -> Array:
        return ((np.where(np.isnan(X), self.fill, X) - self.center) / self.spread).clip(-CLIP, CLIP)


class Sphere:
    """Gives vectors one length, then centers them and brings their columns to a typical `spread`."""

    def __init__(self, vectors: Array, spread: float) -> None:
        directions = _unit_length(vectors)
        self.center = directions.mean(0)
        self.scale = spread / max(np.sqrt(directions.var(0).mean()), 1e-3)

    def __call__(self, vectors: Array) -> Array:
        return ((_unit_length(vectors) - self.center) * self.scale).clip(-2 * CLIP, 2 * CLIP)


class Numbers:
    """All the number columns together, since they share a decimal mark and perhaps a scale."""

    def __init__(self, frame: pd.DataFrame, names: list[str]) -> None:
        self.names, self.width = names, len(names)
        self.mark = parsing.decimal_mark(frame[name] for name in names)
        self.scale = Scale(self._read(frame))

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.scale(self._read(frame))

    def _read(self, frame: pd.DataFrame) -> Array:
        columns = [frame[name] for name in self.names]
        mark = parsing.decimal_mark(columns, self.mark)
        return np.array([_numbers(cells, mark) for cells in columns]).T


class Vectors:
    """A column whose cells each hold an embedding."""

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        vectors = _finite(parsing.as_vectors(frame[name]), frame[name])
        self.name, self.width = name, vectors.shape[1]
        self.scale = Scale(vectors, embedding=self.width >= EMBEDDING_WIDTH)

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.scale(_finite(parsing.as_vectors(frame[self.name], self.width), frame[self.name]))


class Categories:
    """A 0/1 indicator for each value, or one for a pair. A gap is a value like any other."""

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.name = name
        # In order of appearance, so that how the values are spelled doesn't change the matrix.
        values = pc.unique(self._read(frame))
        self.values = values[1:] if len(values) == 2 else values
        self.width = len(self.values)

    def __call__(self, frame: pd.DataFrame) -> Array:
        positions = np.asarray(pc.index_in(self._read(frame), self.values).fill_null(-1))
        return positions[:, None] == np.arange(self.width)

    def _read(self, frame: pd.DataFrame) -> parsing.Texts:
        return parsing.as_categories(parsing.as_texts(frame[self.name]))


class Dates:
    """The point in time, and its place on the circles of the year, the week and the day."""

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.name = name
        self.day_first = _settled_order(frame[name])
        days = self._read(frame)
        self.scale = Scale(days)
        known = days[~np.isnan(days)]
        self.periods = np.array([p for p in PERIODS_IN_DAYS if np.ptp(known) > p and np.ptp(known % p) > 0])
        self.width = 1 + 2 * len(self.periods)

    def __call__(self, frame: pd.DataFrame) -> Array:
        days = self._read(frame)
        angles = 2 * np.pi * days / self.periods
        return np.hstack([self.scale(days), np.nan_to_num(np.hstack([np.sin(angles), np.cos(angles)]))])

    def _read(self, frame: pd.DataFrame) -> Array:
        texts = parsing.as_texts(frame[self.name])
        day_first = parsing.day_comes_first(texts)
        return parsing.as_days(texts, self.day_first if day_first is None else day_first)[:, None]


def evenly(frame: pd.DataFrame, size: int) -> pd.DataFrame:
    """At most `size` rows, from all parts of the frame."""
    return frame.iloc[:: -(-len(frame) // size)]


def _settled_order(cells: pd.Series) -> bool:
    texts = parsing.as_texts(cells)
    day_first = parsing.day_comes_first(texts)
    if day_first is None:
        position = int(np.nanargmax(abs(parsing.as_days(texts, False) - parsing.as_days(texts, True))))
        raise MetaalError(
            f"The date {texts[position].as_py()!r} in {parsing.place(cells, position)} may have the day or "
            "the month first, and no other row settles it. Write dates as 2024-12-31, or ignore the column."
        )
    return day_first


def _unit_length(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def _like_scaled(spread: Array, measured: Array) -> Array:
    """The columns of an embedding or of pixels: many, and of similar spread."""
    if measured.sum() < EMBEDDING_WIDTH:
        return np.zeros_like(measured)
    low, typical, high = np.quantile(spread[measured], [0.3, 0.5, 0.95])
    return measured & (spread < 10 * typical) & (high < 5 * low)


def _numbers(cells: pd.Series, mark: str) -> Array:
    numbers = parsing.as_numbers(cells, mark)
    if np.isnan(numbers).all() and parsing.matches(parsing.as_texts(cells), parsing.DATE_SHAPES).any():
        raise MetaalError(
            f"Column {cells.name!r} holds dates in these rows, and numbers in the others. "
            "Save it in the same way in both."
        )
    return _finite(numbers, cells)


def _finite(values: Array, cells: pd.Series) -> Array:
    huge = (abs(values) > 1e150).nonzero()[0]  # its square, and so the variance, would be infinite
    if len(huge):
        raise MetaalError(
            f"There is an infinite value in {parsing.place(cells, huge[0])}. "
            "Replace it with a number, or leave it empty if it is unknown."
        )
    return values
