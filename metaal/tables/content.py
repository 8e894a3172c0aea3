"""Encodings of free text and images that need no download: plain features, then their main directions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from metaal.arrays import Array
from metaal.tables.encodings import Sphere, evenly
from metaal.tables.images import open_images
from metaal.tables.parsing import as_texts

MAX_TEXT_LENGTH = 10_000
HASHED_GRAMS = 2**20
MAX_GRAMS = 30_000
CHARACTERS_AT_ONCE = 3_000_000
TEXT_WIDTH, NAME_WIDTH, IMAGE_WIDTH = 192, 32, 64

SIDE = 32
ORIENTATIONS = 12
COLOR_WEIGHT = 0.07
FITTED_IMAGES = 2000
# Six overlapping windows across the image, so that a small shift changes little.
WINDOWS = np.exp(-0.5 * ((np.arange(SIDE) - np.linspace(2, SIDE - 3, 6)[:, None]) / 2.5) ** 2, dtype="f4")


class Directions:
    """Projects rows on their leading singular vectors."""

    def __init__(self, features: Any, width: int, spread: float) -> None:
        self.width: int = min(width, *features.shape)
        self.vectors = randomized_svd(features, self.width, n_iter=2, random_state=0)[2].T.copy()
        self.sphere = Sphere(features @ self.vectors, spread)

    def __call__(self, features: Any) -> Array:
        return self.sphere(features @ self.vectors)


class Text:
    """Tf-idf of the runs of letters inside words, which needs no dictionary and forgives typos."""

    def __init__(self, frame: pd.DataFrame, name: str, spread: float, brief: bool) -> None:
        self.name = name
        texts = self._texts(frame)
        counts = _gram_counts(texts[:: _portions(texts)])
        frequency = np.bincount(counts.indices, minlength=HASHED_GRAMS)
        seen = np.flatnonzero(frequency)
        self.grams = seen[np.argsort(-frequency[seen], kind="stable")[:MAX_GRAMS]]
        rarity = 1 + np.log((1 + counts.shape[0]) / (1 + frequency[self.grams]))
        self.weights = sparse.diags(rarity.astype(np.float32))
        self.directions = Directions(self._weighted(counts), NAME_WIDTH if brief else TEXT_WIDTH, spread)
        self.width = self.directions.width

    def __call__(self, frame: pd.DataFrame) -> Array:
        texts = self._texts(frame)
        step = max(len(texts) // _portions(texts), 1)
        parts = (texts[start : start + step] for start in range(0, len(texts), step))
        return np.vstack([self.directions(self._weighted(_gram_counts(part))) for part in parts])

    def _texts(self, frame: pd.DataFrame) -> list[str]:
        """A gap becomes a word of its own."""
        return [text[:MAX_TEXT_LENGTH] or "_" for text in as_texts(frame[self.name]).to_pylist()]

    def _weighted(self, counts: Any) -> Any:
        kept = counts[:, self.grams]
        kept.data = 1 + np.log(kept.data)
        return normalize(kept @ self.weights)


class Pictures:
    """Which way the edges run in each part of an image, and its coarse colors."""

    def __init__(self, frame: pd.DataFrame, name: str, spread: float) -> None:
        self.name = name
        features = self._features(evenly(frame, FITTED_IMAGES))
        self.mean = features.mean(0)
        self.directions = Directions(features - self.mean, IMAGE_WIDTH, spread)
        self.width = self.directions.width

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self.directions(self._features(frame) - self.mean)

    def _features(self, frame: pd.DataFrame) -> Array:
        return np.array([_image_features(image) for image in open_images(frame[self.name], 4 * SIDE)])


def _portions(texts: list[str]) -> int:
    return 1 + sum(map(len, texts)) // CHARACTERS_AT_ONCE


def _gram_counts(texts: list[str]) -> Any:
    """Splitting each distinct word once is several times faster than splitting each text."""
    words = CountVectorizer(token_pattern=r"\w+|[^\w\s]", dtype=np.float32)
    grams = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(2, 5),
        n_features=HASHED_GRAMS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return words.fit_transform(texts) @ grams.transform(words.get_feature_names_out())


def _image_features(image: Any) -> Array:
    small = image.resize((SIDE, SIDE))
    colors = np.asarray(small.reduce(4).convert("RGB"), np.float32).ravel() / 255
    down, right = np.gradient(np.asarray(small.convert("L"), np.float32))
    angle = np.arctan2(down, right) * (ORIENTATIONS / 2 / np.pi)
    # Each pixel's edge is shared between the two nearest orientations.
    apart = abs(angle - np.arange(ORIENTATIONS, dtype=np.float32)[:, None, None] + ORIENTATIONS / 2)
    share = np.maximum(1 - np.minimum(apart, ORIENTATIONS - apart), 0)
    edges = (WINDOWS @ (share * np.hypot(down, right)) @ WINDOWS.T).ravel()
    return np.concatenate([np.sqrt(edges / max(edges.sum(), 1e-6)), COLOR_WEIGHT * colors])
