"""Features from pretrained models. What is stored is the model's name and revision, not its weights."""

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.storage import storable
from metaal.tables import sentence_model
from metaal.tables.featurizers.base import BlockKind, evenly
from metaal.tables.featurizers.forms import Forms
from metaal.tables.featurizers.scaling import VectorScaler
from metaal.tables.hub_model import HubModel
from metaal.tables.parsing import as_texts

FITTED_TEXTS = 512
FITTED_HUB_ROWS = 64
CHARACTERS_PER_TOKEN, WEIGHTS = (1.5, 3.3), (0.15, 1.0)


@storable("encoder.meaning")
class Meaning:
    """One column of text, as the default sentence model understands it."""

    kind: BlockKind = "meaning"
    width = sentence_model.WIDTH

    def __init__(self, frame: pd.DataFrame, name: str, spread: float, max_length: int) -> None:
        self.sources, self.max_length = [name], max_length
        self.model = sentence_model.NAME_AND_REVISION
        texts = self._texts(evenly(frame, FITTED_TEXTS))
        model = sentence_model.load_sentence_model()
        # Of other languages and of codes the model understands little, so there it counts for less.
        weight = np.interp(model.characters_per_token(texts), CHARACTERS_PER_TOKEN, WEIGHTS)
        self.scaler = VectorScaler(model.text_vectors(texts), float(weight) * spread)

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        if self.model != sentence_model.NAME_AND_REVISION:
            raise MetaalError(
                f"The texts were encoded by {self.model}, which this version of metaal doesn't use. "
                "Install the version that encoded them."
            )
        return self.scaler(sentence_model.load_sentence_model().text_vectors(self._texts(frame)))

    def _texts(self, frame: pd.DataFrame) -> list[str]:
        return [text[: self.max_length] for text in as_texts(frame[self.sources[0]]).to_pylist()]


@storable("encoder.embedding")
class Embedding:
    """One column of text or images, as a model of the user's choice sees it."""

    def __init__(self, frame: pd.DataFrame, name: str, spread: float, content: str, model: HubModel) -> None:
        self.sources, self.content, self.model = [name], content, model
        vectors = model.vectors(content, evenly(frame, FITTED_HUB_ROWS)[name])
        self.scaler, self.width = VectorScaler(vectors, spread), vectors.shape[1]

    @property
    def kind(self) -> BlockKind:
        return "meaning" if self.content == "text" else "image"

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        return self.scaler(self.model.vectors(self.content, frame[self.sources[0]]))
