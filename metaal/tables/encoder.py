"""Turning a table of mixed columns into a matrix."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError, require, unknown
from metaal.names import one_or_more
from metaal.tables.columns import Column, describe, understand
from metaal.tables.encodings import EMBEDDING_SPREAD, Categories, Dates, Encoding, Numbers, Vectors
from metaal.tables.header import column_names
from metaal.tables.parsing import as_texts, words_per_cell

if TYPE_CHECKING:
    from metaal.tables.pretrained import Network

SAMPLE_ROWS = 20_000
WIDE_SAMPLE_ROWS = 5_000
WIDE = 200
CELLS_AT_ONCE = 5_000_000
BRIEF_WORDS = 3
"""Shorter texts, such as names and places, get fewer features."""


class Encoder:
    """Learns what each column holds, and gives rows as finite, well scaled float32 features.

    Cells may be typed or all text. The same table always gives the same encoder, so none is ever saved.
    `embed` is a Hugging Face model, by name or folder, to use for the text or the images.
    """

    def __init__(self, ignore: Iterable[str] = (), embed: str | Path | None = None) -> None:
        self.ignore = [str(name) for name in one_or_more(ignore)]
        self.embed = embed
        self.columns: list[Column] = []
        self._encodings: list[Encoding] = []

    @property
    def width(self) -> int:
        """The number of features. A table of constants has one, which is zero."""
        return max(sum(encoding.width for encoding in self._encodings), 1)

    def fit(self, frame: pd.DataFrame) -> Self:
        if not len(frame):
            raise MetaalError("The table has no rows. Add the rows to label under its header.")
        sample = _named(sample_rows([frame]))
        for name in self.ignore:
            if name not in sample:
                raise unknown("column", name, list(sample.columns))
        columns = understand(sample, self.ignore)
        if not any(column.used or column.kind == "constant" for column in columns):
            raise MetaalError(
                f"No column is left to learn from. Add one that describes the rows.\n{describe(columns)}"
            )
        self._encodings, self.columns = self._fit_encodings(sample, columns), columns
        return self

    def transform(self, frame: pd.DataFrame) -> Array:
        """Columns go by name, and only those that are used must be there."""
        if not self.columns:
            raise MetaalError("This Encoder has seen no table yet. Call `fit` first.")
        frame = _named(frame)
        if missing := [column.name for column in self.columns if column.used and column.name not in frame]:
            raise MetaalError(
                f"The new rows lack the column {', '.join(map(repr, missing[:10]))}. "
                "Give them the columns of the original table."
            )
        X = np.zeros((len(frame), self.width), np.float32)
        step = min(max(CELLS_AT_ONCE // self.width, 1000), SAMPLE_ROWS)
        for start in range(0, len(frame) if self._encodings else 0, step):
            rows = slice(start, start + step)
            part = frame.iloc[rows]
            np.concatenate([encode(part) for encode in self._encodings], axis=1, out=X[rows])
        return X

    def fit_transform(self, frame: pd.DataFrame) -> Array:
        return self.fit(frame).transform(frame)

    def _fit_encodings(self, sample: pd.DataFrame, columns: list[Column]) -> list[Encoding]:
        numbers = [column.name for column in columns if column.kind == "number"]
        encodings: list[Encoding] = [Numbers(sample, numbers)] if numbers else []
        plain: dict[str, Callable[[pd.DataFrame, str], Encoding]] = {
            "category": Categories,
            "date": Dates,
            "vector": Vectors,
        }
        encodings += [plain[column.kind](sample, column.name) for column in columns if column.kind in plain]
        content = [column for column in columns if column.kind in ("text", "image")]
        # Beside other columns, which may matter more, text and images must not drown them out.
        spread = EMBEDDING_SPREAD / (2 if encodings else 1)
        network = self._network(content)
        return encodings + [
            _content(sample, column, spread, network, len(content) + len(encodings) == 1)
            for column in content
        ]

    def _network(self, content: list[Column]) -> "Network | None":
        if self.embed is None:
            return None
        for module in ("torch", "transformers"):
            require(module, extra="embed", purpose="Encoding with a pretrained model")
        from metaal.tables.pretrained import Network

        network = Network(self.embed)
        if not any(column.kind in network.towers for column in content):
            raise MetaalError(
                f"The model {str(self.embed)!r} takes {' or '.join(network.towers)} input, but the table has "
                "no such column. Choose a model that suits the data, or leave out `embed` (--embed)."
            )
        return network


def _content(
    sample: pd.DataFrame, column: Column, spread: float, network: "Network | None", alone: bool
) -> Encoding:
    from metaal.tables.content import Pictures, Text

    brief = (
        column.kind == "text" and not alone and words_per_cell(as_texts(sample[column.name])) < BRIEF_WORDS
    )
    if network is not None and column.kind in network.towers:
        from metaal.tables.pretrained import Embedded

        return Embedded(sample, column.name, spread, column.kind, network)
    if column.kind == "image":
        return Pictures(sample, column.name, spread)
    return Text(sample, column.name, spread, brief)


def sample_rows(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A bounded, uniform sample in the table's order, the same however the table is cut into chunks."""
    rng = np.random.default_rng(0)
    sample, tickets = pd.DataFrame(), np.empty(0)
    for chunk in chunks:
        size = SAMPLE_ROWS if chunk.shape[1] <= WIDE else WIDE_SAMPLE_ROWS
        tickets = np.concatenate([tickets, rng.random(len(chunk))])
        kept = np.sort(np.argsort(tickets)[:size])
        old, new = kept[kept < len(sample)], kept[kept >= len(sample)] - len(sample)
        sample = pd.concat([sample.iloc[old], chunk.iloc[new]]) if len(sample) else chunk.iloc[new]
        tickets = tickets[kept]
    return sample


def _named(frame: pd.DataFrame) -> pd.DataFrame:
    names = column_names(frame.columns, "The table")
    return frame if names == list(frame.columns) else frame.set_axis(names, axis=1)
