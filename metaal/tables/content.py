"""Encodings of free text and images that need no download: plain features, then their main directions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables import parsing
from metaal.tables.encodings import EMBEDDING_SPREAD
from metaal.tables.images import is_image, open_image

MAX_TEXT_LENGTH = 5000
HASHED_GRAMS = 2**20
MAX_GRAMS = 30_000
SIDE = 32
ORIENTATIONS = 8
FITTED_IMAGES = 2000


class Directions:
    """Projects rows on their principal components, with one common scale."""

    def __init__(self, features: Any, width: int) -> None:
        from sklearn.utils.extmath import randomized_svd

        _, _, components = randomized_svd(features, min(width, *features.shape), n_iter=2, random_state=0)
        self.components, self.width = np.ascontiguousarray(components.T), len(components)
        projected = self._project(features)
        self.center = projected.mean(0)
        self.scale = EMBEDDING_SPREAD / max(np.sqrt(projected.var(0).mean()), 1e-3)

    def __call__(self, features: Any) -> Array:
        return (self._project(features) - self.center) * self.scale

    def _project(self, features: Any) -> Array:
        projected = features @ self.components
        return projected / np.maximum(np.linalg.norm(projected, axis=1, keepdims=True), 1e-6)


class Text:
    """Tf-idf of the runs of letters inside words, which suits any language and forgives typos."""

    def __init__(self, frame: pd.DataFrame, name: str, width: int) -> None:
        self.name = name
        counts = self._counts(frame)
        frequency = np.bincount(counts.indices, minlength=HASHED_GRAMS)
        self.grams = np.argsort(-frequency, kind="stable")[: min(MAX_GRAMS, max((frequency > 0).sum(), 1))]
        self.weights = (1 + np.log((1 + len(frame)) / (1 + frequency[self.grams]))).astype(np.float32)
        self.directions = Directions(self._weighted(counts), width)
        self.width = self.directions.width

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.directions(self._weighted(self._counts(frame)))

    def _counts(self, frame: pd.DataFrame) -> Any:
        from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

        texts = [text[:MAX_TEXT_LENGTH] or "_" for text in parsing.as_texts(frame[self.name]).to_pylist()]
        words = CountVectorizer(token_pattern=r"\w+|[^\w\s]", dtype=np.float32)
        counts = words.fit_transform([*texts, "_"])[:-1]
        grams = HashingVectorizer(
            analyzer="char_wb",
            ngram_range=(3, 5),
            n_features=HASHED_GRAMS,
            alternate_sign=False,
            norm=None,
            dtype=np.float32,
        )
        # Splitting each distinct word once is several times faster than splitting each text.
        return counts @ grams.transform(words.get_feature_names_out())

    def _weighted(self, counts: Any) -> Any:
        from sklearn.preprocessing import normalize

        kept = counts[:, self.grams]
        kept.data = 1 + np.log(kept.data)
        return normalize(kept @ sparse.diags(self.weights))


class Pictures:
    """Coarse colors, and which way the edges run in each part of the image."""

    def __init__(self, frame: pd.DataFrame, name: str, width: int) -> None:
        self.name = name
        features = self._features(frame.iloc[:: -(-len(frame) // FITTED_IMAGES)])
        self.mean = features.mean(0)
        self.directions = Directions(features - self.mean, width)
        self.width = self.directions.width

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.directions(self._features(frame) - self.mean)

    def _features(self, frame: pd.DataFrame) -> Array:
        images = (image.resize((SIDE, SIDE)).convert("RGB") for image in opened(frame[self.name], 4 * SIDE))
        pixels = np.array([np.asarray(image) for image in images], np.float32) / 255
        colors = pixels.reshape(len(pixels), 8, SIDE // 8, 8, SIDE // 8, 3).mean((2, 4))
        return np.hstack([_edges(pixels.mean(3)), 0.1 * colors.reshape(len(pixels), -1)])


def opened(cells: pd.Series, side: int) -> Any:
    """Each cell's image, or a blank one for a gap."""
    from PIL import Image

    for position, cell in enumerate(cells.array):
        try:
            yield open_image(cell, side) if is_image(cell) else Image.new("L", (SIDE, SIDE), 128)
        except MetaalError as error:
            raise MetaalError(f"In {parsing.place(cells, position)}: {error}") from error


def _edges(gray: Array) -> Array:
    down, right = np.gradient(gray, axis=(1, 2))
    strength, angle = np.hypot(down, right), np.arctan2(down, right) * (ORIENTATIONS / np.pi)
    pooling = np.exp(-0.5 * ((np.arange(SIDE) - np.linspace(2, SIDE - 3, 6)[:, None]) / 2.5) ** 2)
    maps = []
    for k in range(ORIENTATIONS):
        away = abs((angle - k + ORIENTATIONS / 2) % ORIENTATIONS - ORIENTATIONS / 2)
        maps.append(pooling @ (strength * np.maximum(1 - away, 0)) @ pooling.T)
    edges = np.sqrt(np.stack(maps, 1).reshape(len(gray), -1))
    return (edges / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-6)).astype(np.float32)
