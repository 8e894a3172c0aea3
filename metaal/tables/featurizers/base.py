"""What featurizers have in common."""

from dataclasses import dataclass
from typing import Literal, Protocol, TypeAlias

import pandas as pd

from metaal.arrays import Matrix
from metaal.tables.featurizers.forms import Forms

BlockKind: TypeAlias = Literal["number", "category", "date", "vector", "letters", "words", "meaning", "image"]


@dataclass(frozen=True)
class Block:
    """Features that belong together, which a learner can weigh as one."""

    kind: BlockKind
    columns: slice
    """Where they are in the matrix."""
    sources: tuple[str, ...]
    """The columns of the table that they come from. Only the blocks of numbers and of words have several."""


class Featurizer(Protocol):
    """Maps the columns `sources` of a frame to `width` features."""

    sources: list[str]
    width: int

    @property
    def kind(self) -> BlockKind: ...

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Matrix: ...


def evenly(frame: pd.DataFrame, size: int) -> pd.DataFrame:
    """At most `size` rows, from all parts of the frame."""
    return frame.iloc[:: -(-len(frame) // size)]
