"""A Hugging Face model that the user chose with `embed`."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from metaal.arrays import Array
from metaal.errors import MetaalError, require
from metaal.storage import storable
from metaal.tables.images import open_images
from metaal.tables.parsing import as_texts

if TYPE_CHECKING:
    from metaal.tables.torch_network import Network

BATCH_SIZE = 32
IMAGE_SIDE = 640


@storable("encoder.hub_model")
class HubModel:
    """A model by name or folder. It keeps to the revision that it first loaded, and loads on first use."""

    def __init__(self, source: str | Path) -> None:
        folder = Path(source).expanduser()
        self.source = str(folder.absolute()) if folder.is_dir() else str(source)
        self.revision: str | None = None
        self.revision = _weights_digest(folder) if folder.is_dir() else self._network.revision
        """The hub's commit, or a digest of a folder's weights."""
        self.contents = list(self._network.towers)
        """What it takes: text, image or both."""

    def __str__(self) -> str:
        return f"{self.source}@{self.revision}"

    def vectors(self, content: str, cells: pd.Series) -> Array:
        # Texts of like length go together, so that little time is spent on padding.
        order = np.argsort([len(cell) if isinstance(cell, str) else 0 for cell in cells.array], kind="stable")
        batches = []
        with tqdm(total=len(cells), desc="Embedding", unit="row", leave=False, delay=1, disable=None) as bar:
            for start in range(0, len(cells), BATCH_SIZE):
                batch = _read(content, cells.iloc[order[start : start + BATCH_SIZE]])
                batches.append(self._network(content, batch))
                bar.update(len(batch))
        return np.concatenate(batches)[np.argsort(order)]

    def word_vectors(self, texts: Sequence[Sequence[str]]) -> list[Array]:
        """For each text, given as a list of its words, a matrix with each word's vector in its context."""
        shown = tqdm(texts, "Embedding", unit="text", leave=False, delay=1, disable=None)
        return [self._network.word_vectors(words) for words in shown]

    @cached_property
    def _network(self) -> "Network":
        for module in ("torch", "transformers"):
            require(module, extra="embed", purpose="Encoding with a pretrained model")
        from metaal.tables.torch_network import Network

        folder = Path(self.source)
        if not folder.is_absolute():
            return Network(self.source, self.revision)
        if self.revision not in (None, _weights_digest(folder)):
            raise MetaalError(f"{folder} no longer holds the model that encoded the rows. Put that one back.")
        return Network(self.source, None)


def _weights_digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(folder.glob("*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


def _read(content: str, cells: pd.Series) -> list[Any]:
    if content == "image":
        return [image.convert("RGB") for image in open_images(cells, IMAGE_SIDE)]
    return as_texts(cells).to_pylist()
