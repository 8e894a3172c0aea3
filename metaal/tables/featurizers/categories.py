"""One-hot features of categories."""

import hashlib

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.storage import storable
from metaal.tables import parsing
from metaal.tables.featurizers.base import BlockKind


@storable("encoder.categories")
class Categories:
    """A 0/1 indicator for each value, or one for a pair. A gap is a value like any other."""

    kind: BlockKind = "category"

    def __init__(self, frame: pd.DataFrame, name: str) -> None:
        self.sources = [name]
        # In order of appearance, so that how the values are spelled doesn't change the matrix.
        hashes = pd.unique(self._read(frame))
        self.hashes = hashes[1:] if len(hashes) == 2 else hashes
        self.width = len(self.hashes)

    def __call__(self, frame: pd.DataFrame) -> Array:
        return self._read(frame)[:, None] == self.hashes

    def _read(self, frame: pd.DataFrame) -> Array:
        coded = pc.dictionary_encode(parsing.as_categories(parsing.as_texts(frame[self.sources[0]])))
        hashes = np.array([_hash(value) for value in coded.dictionary.to_pylist()], np.uint64)
        return hashes[np.asarray(coded.indices)]


def _hash(value: str) -> int:
    """A saved model holds this in place of the value."""
    return int.from_bytes(hashlib.blake2b(value.encode(), digest_size=8).digest())
