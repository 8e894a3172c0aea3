"""Made-up tasks with tags and with entities, and new tasks of those kinds from old."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from metaal.arrays import Array
from metaal.datasets.dataset import Dataset
from metaal.datasets.variation import with_fewer_columns

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
T = TypeVar("T")
ENCODER_ROWS = 64
"""A made-up text's own vector matters little, so its encoder is fitted to few rows."""


def made_up_tags(rng: np.random.Generator, n_rows: int = 1800) -> Dataset:
    """Rows come from topics, which make some tags likelier. Each tag moves its rows in its own direction."""
    n_tags, n_topics, width = rng.integers(4, 32), rng.integers(3, 30), rng.integers(16, 97)
    topics = rng.choice(n_topics, n_rows, p=rng.dirichlet(np.full(n_topics, 2)))
    leanings = np.exp(rng.uniform(0.3, 1.5) * rng.normal(size=(n_topics, n_tags)))[topics]
    chances = leanings / leanings.mean(0) * _zipf(int(n_tags), rng.uniform(0.2, 1.3)) * rng.uniform(1, 3)
    y = rng.random((n_rows, n_tags)) < chances.clip(0.005, 0.9)

    clarity = rng.uniform(1.8, 4) * rng.lognormal(0, 0.25, (n_tags, 1))
    directions = clarity * rng.normal(size=(n_tags, width)) / np.sqrt(width)
    centers = rng.uniform(0.1, 0.8) * rng.normal(size=(n_topics, width))
    noise = rng.normal(size=(n_rows, width)) * rng.lognormal(0, 0.2, (n_rows, 1))
    X = (y * rng.uniform(0.4, 1.6, y.shape)) @ directions + centers[topics] + noise
    return Dataset("synthetic", X.astype(np.float32), y, "multilabel")


def made_up_entities(rng: np.random.Generator, n_rows: int = 1800) -> Dataset:
    """Sentences of a made-up language, in which each class has its own names, endings and cue words."""
    from metaal.tables import Encoder
    from metaal.targets.entities import TARGET

    language = _Language.made_up(rng)
    texts, labels = zip(*(language.sentence(rng) for _ in range(n_rows)), strict=True)
    encoder = Encoder(embed="none", text=["0"]).fit(list(texts[:ENCODER_ROWS]))
    X, classes = encoder.transform(list(texts)), list(range(len(language.names)))
    y = TARGET.encode(labels, classes)
    return Dataset("synthetic", X, y, "entities", classes, originals=np.array(texts, object), encoder=encoder)


def varied_tags(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Up to `n_rows` rows, perhaps with fewer tags, and perhaps with fewer columns and so without names."""
    sample, kept = _some_rows_and_classes(dataset, rng, n_rows)
    sample = replace(sample, y=sample.y[:, kept], classes=[sample.class_names[tag] for tag in kept])
    return with_fewer_columns(sample, rng) if rng.random() < 0.6 else sample


def varied_entities(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Up to `n_rows` rows, in which perhaps only some of the classes count as entities."""
    sample, kept = _some_rows_and_classes(dataset, rng, n_rows)
    target, names = sample.target, [sample.class_names[number] for number in kept]
    labels = target.decode(sample.y, sample.class_names)
    fewer = [[span for span in label if span["label"] in names] for label in labels]
    return replace(sample, y=target.encode(fewer, names), classes=names) if any(fewer) else sample


def _some_rows_and_classes(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> tuple[Dataset, Array]:
    n_classes = len(dataset.class_names)
    n_kept = n_classes if rng.random() < 0.5 else rng.integers((n_classes + 1) // 2, n_classes + 1)
    rows = rng.permutation(len(dataset))[:n_rows]
    return dataset.take(rows), np.sort(rng.choice(n_classes, n_kept, replace=False))


@dataclass(frozen=True)
class _Language:
    words: list[str]
    names: list[list[str]]
    """For each class, from its commonest name to its rarest."""
    cues: list[list[str]]
    """For each class, the words that tend to come before its names."""
    mean_length: float
    entity_rate: float

    @classmethod
    def made_up(cls, rng: np.random.Generator) -> "_Language":
        n_classes, words = rng.integers(1, 7), [_word(rng) for _ in range(1000)]
        names = [_names(rng, words) for _ in range(n_classes)]
        cues = [[words[rank] for rank in rng.integers(10, 300, 4)] for _ in range(n_classes)]
        return cls(words, names, cues, rng.uniform(7, 20), rng.uniform(0.03, 0.15))

    def sentence(self, rng: np.random.Generator) -> tuple[str, list[dict[str, int]]]:
        text, spans = "", []
        n_words = 2 + int(rng.gamma(3, self.mean_length / 3))
        for draw, is_entity in zip(rng.random(n_words), rng.random(n_words) < self.entity_rate, strict=True):
            if is_entity:
                number = _by_rank(range(len(self.names)), rng.random())
                text += _by_rank(self.cues[number] if rng.random() < 0.6 else self.words, rng.random()) + " "
                name = _by_rank(self.names[number], draw)
                spans.append({"start": len(text), "end": len(text) + len(name), "label": number})
            text += (name if is_entity else _by_rank(self.words, draw)) + " "
        return text + ".", spans


def _names(rng: np.random.Generator, words: list[str]) -> list[str]:
    """Each is up to two ordinary words and then a new one."""
    ending, is_capitalized = rng.choice(SYLLABLES), rng.random() < 0.4
    names = []
    for _ in range(rng.integers(20, 300)):
        before = [words[rank] for rank in rng.integers(50, len(words), rng.binomial(2, 0.25))]
        name = " ".join([*before, _word(rng) + ending * bool(rng.random() < 0.4)])
        names.append(name.title() if is_capitalized and rng.random() < 0.8 else name)
    return names


def _word(rng: np.random.Generator) -> str:
    return "".join(SYLLABLES[number] for number in rng.integers(len(SYLLABLES), size=rng.integers(2, 5)))


def _by_rank(items: Sequence[T], uniform: float) -> T:
    """An item whose chance is about one over its rank, as with words."""
    return items[int((len(items) + 1) ** uniform) - 1]


def _zipf(n: int, exponent: float) -> Array:
    shares = np.arange(1, n + 1) ** -exponent
    return shares / shares.sum()
