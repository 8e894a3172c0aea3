"""Which featurizers each column gets."""

from pathlib import Path

import pandas as pd

from metaal.errors import MetaalError
from metaal.tables import sentence_model
from metaal.tables.columns import Column
from metaal.tables.featurizers.base import Featurizer
from metaal.tables.featurizers.categories import Categories
from metaal.tables.featurizers.dates import Dates
from metaal.tables.featurizers.forms import Forms
from metaal.tables.featurizers.letters import Letters
from metaal.tables.featurizers.numbers import Numbers, Vectors
from metaal.tables.featurizers.pictures import Pictures
from metaal.tables.featurizers.pretrained import Embedding, Meaning
from metaal.tables.featurizers.scaling import EMBEDDING_SPREAD
from metaal.tables.featurizers.words import Words
from metaal.tables.hub_model import HubModel
from metaal.tables.parsing import as_texts, words_per_cell

BRIEF_WORDS = 3
"""Beside other columns, shorter texts are mostly names and places. They get only a few features."""
LETTERS_WIDTH, BRIEF_WIDTH = 192, 32
MAX_LENGTH, MAX_OFFLINE_LENGTH = 200_000, 10_000
"""How many characters of a text are read, by default and with `embed="none"`."""
SHORT_WORDS = 50
"""Longer texts have words enough to be found by, and the sentence model would be slow on them."""


def fit_featurizers(
    sample: pd.DataFrame, columns: list[Column], forms: Forms, embed: str | Path | None, words: bool = False
) -> list[Featurizer]:
    """In the order of the matrix: numbers, then the other plain columns, then texts and images."""
    plain = _fit_plain(sample, columns, forms)
    content = [column for column in columns if column.kind in ("text", "image")]
    # Beside other columns, which may matter more, text and images must not drown them out.
    spread = EMBEDDING_SPREAD / (2 if plain else 1)
    is_alone = len(plain) + len(content) == 1
    is_default = not embed or embed == sentence_model.NAME
    model = None if is_default or embed == "none" else _hub_model(str(embed), content)

    featurizers = list(plain)
    for column in content:
        if model and column.kind in model.contents:
            featurizers.append(Embedding(sample, column.name, spread, column.kind, model))
        elif column.kind == "image":
            featurizers.append(Pictures(sample, column.name, spread))
        elif not words:
            featurizers += _fit_text(sample, column.name, spread, is_alone, with_meaning=is_default)
    texts = [column.name for column in content if column.kind == "text"]
    if words and texts:
        featurizers += _fit_words(sample, texts, spread, with_meaning=is_default)
    return featurizers


def _fit_plain(sample: pd.DataFrame, columns: list[Column], forms: Forms) -> list[Featurizer]:
    numbers = [column.name for column in columns if column.kind == "number"]
    featurizers: list[Featurizer] = [Numbers(sample, numbers, forms)] if numbers else []
    for column in columns:
        if column.kind == "category":
            featurizers.append(Categories(sample, column.name))
        elif column.kind == "date":
            featurizers.append(Dates(sample, column.name, forms))
        elif column.kind == "vector":
            featurizers.append(Vectors(sample, column.name))
    return featurizers


def _fit_text(
    sample: pd.DataFrame, name: str, spread: float, is_alone: bool, with_meaning: bool
) -> list[Featurizer]:
    if not is_alone and words_per_cell(as_texts(sample[name])) < BRIEF_WORDS:
        return [Letters(sample, name, spread, BRIEF_WIDTH, MAX_OFFLINE_LENGTH)]
    if not with_meaning:
        return [Letters(sample, name, spread, LETTERS_WIDTH, MAX_OFFLINE_LENGTH)]
    meaning = Meaning(sample, name, spread, MAX_LENGTH)  # First, so that a failed download stops us early.
    return [Letters(sample, name, spread, LETTERS_WIDTH, MAX_LENGTH), meaning]


def _fit_words(sample: pd.DataFrame, names: list[str], spread: float, with_meaning: bool) -> list[Featurizer]:
    lengths = {name: words_per_cell(as_texts(sample[name])) for name in names}
    is_short = sum(lengths.values()) <= SHORT_WORDS
    sentences = [name for name in names if with_meaning and is_short and lengths[name] >= BRIEF_WORDS]
    meanings: list[Featurizer] = [Meaning(sample, name, spread, MAX_LENGTH) for name in sentences]
    return [*meanings, Words(sample, names, spread)]


def _hub_model(source: str, content: list[Column]) -> HubModel:
    model = HubModel(source)
    if not any(column.kind in model.contents for column in content):
        raise MetaalError(
            f"The model {source!r} takes {' or '.join(model.contents)} input, but the table has "
            "no such column. Choose a model that suits the data, or leave out `embed` (--embed)."
        )
    return model
