"""Turning a table of mixed columns into a matrix."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import Array, Matrix
from metaal.errors import MetaalError, unknown
from metaal.names import one_or_more
from metaal.storage import storable
from metaal.tables.columns import Column, describe, understand
from metaal.tables.featurizers.base import Block, Featurizer
from metaal.tables.featurizers.choice import fit_featurizers
from metaal.tables.featurizers.forms import Forms
from metaal.tables.featurizers.pictures import Pictures
from metaal.tables.featurizers.pretrained import Embedding, Meaning
from metaal.tables.frames import as_frame, in_parts, sample_rows, with_names_of
from metaal.tables.hub_model import HubModel
from metaal.tables.options import ReadOptions
from metaal.tables.sentence_model import SentenceModel, load_sentence_model

ROWS_AT_ONCE = 20_000
CELLS_AT_ONCE = 5_000_000
PARAMETERS = ("ignore", "embed", "date_order", "decimal", "text", "words", "new_values")
TEXT_BLOCKS = ("letters", "words", "meaning")
PHOTO_ADVICE = "For photos, a pretrained model usually needs far fewer labels: --embed facebook/dinov2-small"


@storable("encoder")
class Encoder:
    """Learns what each column holds, and gives rows as finite, well scaled float32 features.

    Cells may be typed or all text. It is a scikit-learn transformer, without inheriting from one, since
    importing scikit-learn would double the time that a command takes to start.

    Args:
        ignore: Columns to leave out.
        embed: By default, a text is encoded by a small sentence model beside its runs of letters. "none"
            leaves the model out, and needs no download. Anything else is a Hugging Face model, by name or
            folder, to use for the texts or the images.
        date_order: "dmy" or "mdy", for dates like 07/11/2024 where no other date shows the order.
        decimal: "." or ",", for numbers like 1,234 where no other number shows the decimal mark.
        text: Columns to read as free text, even if they look like categories or ids.
        words: Encode texts for finding rows: by their words, in a sparse matrix, and with the default
            sentence model only if they are short. A table without text is encoded as ever.
        new_values: Columns in which later rows may have any values. Unknown ones count as none of the known.
    """

    def __init__(
        self,
        ignore: Iterable[str] = (),
        embed: str | Path | None = None,
        date_order: str | None = None,
        decimal: str | None = None,
        text: Iterable[str] = (),
        words: bool = False,
        new_values: Iterable[str] = (),
    ) -> None:
        self.ignore = ignore
        self.embed = embed
        self.date_order = date_order
        self.decimal = decimal
        self.text = text
        self.words = words
        self.new_values = new_values
        self.columns: list[Column] = []
        self.featurizers: list[Featurizer] = []

    @property
    def width(self) -> int:
        """The number of features. A table of constants has one, which is zero."""
        return max(sum(featurizer.width for featurizer in self.featurizers), 1)

    @property
    def blocks(self) -> list[Block]:
        """What the features are, from left to right."""
        ends = accumulate(featurizer.width for featurizer in self.featurizers)
        return [
            Block(featurizer.kind, slice(end - featurizer.width, end), tuple(featurizer.sources))
            for featurizer, end in zip(self.featurizers, ends, strict=True)
        ]

    @property
    def text_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.kind == "text"]

    @property
    def pretrained(self) -> str | None:
        """The pretrained model behind the features, as name@revision."""
        models = (str(each.model) for each in self.featurizers if isinstance(each, Meaning | Embedding))
        return next(models, None)

    @property
    def sentence_model(self) -> SentenceModel | None:
        """The default sentence model, if the features come from it."""
        is_used = any(isinstance(featurizer, Meaning) for featurizer in self.featurizers)
        return load_sentence_model() if is_used else None

    @property
    def word_model(self) -> SentenceModel | HubModel | None:
        """What gives vectors for the words of a text; None with `embed="none"`."""
        chosen = [each.model for each in self.featurizers if isinstance(each, Embedding)]
        default = load_sentence_model() if self.embed is None else self.sentence_model
        return next((model for model in chosen if "text" in model.contents), default)

    @property
    def advice(self) -> str | None:
        """A line on how these rows could be encoded better."""
        has_plain_images = any(isinstance(featurizer, Pictures) for featurizer in self.featurizers)
        return PHOTO_ADVICE if has_plain_images and self.embed is None else None

    def fit(self, frame: Any, y: Any = None) -> Self:
        """Learn the columns of a DataFrame, an array or a list of texts. `y` is not used."""
        frame = as_frame(frame)
        if not len(frame):
            raise MetaalError("The table has no rows. Add the rows to label under its header.")
        sample, ignore, text = sample_rows([frame]), _names(self.ignore), _names(self.text)
        for name in ignore + text:
            if name not in sample:
                raise unknown("column", name, list(sample.columns))
        columns = understand(sample, ignore, text, self.decimal)
        if not any(column.used or column.kind == "constant" for column in columns):
            raise MetaalError(
                f"No column is left to learn from. Add one that describes the rows.\n{describe(columns)}"
            )
        self.featurizers = fit_featurizers(sample, columns, self._forms(), self.embed, self.words)
        self.columns = columns
        return self

    def transform(self, frame: Any, own_rows: bool = False) -> Matrix:
        """The features of rows. Columns go by name, in any letter case, and unused ones may be missing.

        A column that is written in another form than it was in `fit` is refused, where it can't be read as
        before. That check is left out for `own_rows`: those of the table that the encoder was fitted to.
        """
        self._require_fitted()
        frame, forms = with_names_of(self.columns, as_frame(frame)), self._forms(own_rows)
        if any(featurizer.kind == "words" for featurizer in self.featurizers):
            return self._sparse_features(frame, forms)
        X = np.zeros((len(frame), self.width), np.float32)
        step = min(max(CELLS_AT_ONCE // self.width, 1000), ROWS_AT_ONCE)
        for rows, part in in_parts(frame, step) if self.featurizers else ():
            np.concatenate([featurize(part, forms) for featurize in self.featurizers], axis=1, out=X[rows])
        return X

    def fit_transform(self, frame: Any, y: Any = None) -> Matrix:
        return self.fit(frame).transform(frame, own_rows=True)

    @cached_property
    def known_texts(self) -> dict[str, Array]:
        """Results of `transform_texts` that the caller has kept, which save loading a pretrained model."""
        return {}

    def transform_texts(self, texts: Sequence[str]) -> Array:
        """The features of bare texts, such as class names or a search query.

        Each text stands in every text column. The other features are zero.
        """
        self._require_fitted()
        if len(texts) and self.known_texts.keys() >= set(texts):
            return np.array([self.known_texts[text] for text in texts])
        X = np.zeros((len(texts), self.width), np.float32)
        for featurize, block in zip(self.featurizers, self.blocks, strict=True):
            if block.kind in TEXT_BLOCKS and len(texts):
                frame = pd.DataFrame({name: list(texts) for name in block.sources}, dtype=object)
                features = featurize(frame, Forms())
                X[:, block.columns] = features.toarray() if sparse.issparse(features) else features
        return X

    def encode_query(self, text: str) -> tuple[Array, slice] | None:
        """A search query's features, and the columns to compare them with. None if there is no text."""
        blocks = [block for block in self.blocks if block.kind in TEXT_BLOCKS]
        if not blocks:
            return None
        columns = slice(blocks[0].columns.start, blocks[-1].columns.stop)
        return self.transform_texts([text])[0, columns], columns

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PARAMETERS}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            if name not in PARAMETERS:
                raise unknown("parameter", name, PARAMETERS)
            setattr(self, name, value)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return bool(self.columns)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(categorical=True, string=True, allow_nan=True)
        return Tags(None, TargetTags(required=False), TransformerTags([]), input_tags=inputs)

    def __getstate__(self) -> dict[str, Any]:
        lists = {name: _names(getattr(self, name)) for name in ("ignore", "text", "new_values")}
        return vars(self) | lists | {"embed": self.embed and str(self.embed)}

    def _forms(self, own_rows: bool = False) -> Forms:
        checked = ReadOptions(date_order=self.date_order, decimal=self.decimal)
        allowed = [column.name for column in self.columns] if own_rows else _names(self.new_values)
        return Forms(checked.date_order, checked.decimal, allowed)

    def _sparse_features(self, frame: pd.DataFrame, forms: Forms) -> Matrix:
        parts = [sparse.csr_matrix((0, self.width), dtype=np.float32)]
        for _, part in in_parts(frame, ROWS_AT_ONCE):
            blocks = [sparse.csr_matrix(featurize(part, forms)) for featurize in self.featurizers]
            parts.append(sparse.hstack(blocks, format="csr", dtype=np.float32))
        return sparse.vstack(parts, format="csr")

    def _require_fitted(self) -> None:
        if not self.columns:
            raise MetaalError("This Encoder has seen no table yet. Call `fit` first.")


def _names(columns: Iterable[str]) -> list[str]:
    return [str(name) for name in one_or_more(columns)]
