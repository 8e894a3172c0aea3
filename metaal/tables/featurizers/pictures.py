"""Features of images that need no download."""

from typing import Any

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.storage import storable
from metaal.tables.featurizers.base import BlockKind, evenly
from metaal.tables.featurizers.forms import Forms
from metaal.tables.featurizers.scaling import Projection
from metaal.tables.images import open_images

WIDTH = 64
SIDE = 32
ORIENTATIONS = 12
COLOR_WEIGHT = 0.07
FITTED_IMAGES = 2000
# Six overlapping windows across the image, so that a small shift changes little.
WINDOWS = np.exp(-0.5 * ((np.arange(SIDE) - np.linspace(2, SIDE - 3, 6)[:, None]) / 2.5) ** 2, dtype="f4")


@storable("encoder.pictures")
class Pictures:
    """The principal components of a histogram of oriented gradients, and of an image's coarse colors."""

    kind: BlockKind = "image"

    def __init__(self, frame: pd.DataFrame, name: str, spread: float) -> None:
        self.sources = [name]
        features = self._features(evenly(frame, FITTED_IMAGES))
        self.mean = features.mean(0)
        self.projection = Projection(features - self.mean, WIDTH, spread)
        self.width = self.projection.width

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        return self.projection(self._features(frame) - self.mean)

    def _features(self, frame: pd.DataFrame) -> Array:
        return np.array([_image_features(image) for image in open_images(frame[self.sources[0]], 4 * SIDE)])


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
