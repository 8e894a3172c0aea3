"""Texts as words, each with a pretrained vector and hashes of its spelling."""

import threading
import zlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.learners.entities.texts import texts_of
from metaal.words import word_spans

N_HASHES = 2**20
WORD, SHAPE, PREFIX, SUFFIXES = 0, 1, 2, (3, 4, 5)
TEMPLATES = [
    (0, WORD, 0.4),
    (0, SHAPE, 0.5),
    *((0, affix, 0.25) for affix in (PREFIX, *SUFFIXES)),
    *((step, WORD, 0.3 / abs(step)) for step in (-2, -1, 1, 2)),
    *((step, SHAPE, 0.3) for step in (-1, 1)),
]
"""A word's spelling features: how many words away to look, at what, and with what weight."""
TEMPLATE_WEIGHTS = np.array([weight for _, _, weight in TEMPLATES], np.float32)
VECTOR_STEP = np.float32(1 / 512)
"""Vectors are kept as 16-bit multiples of this, which halves their memory."""
REMEMBERED_BYTES = 800_000_000
"""About a million words with the default model's vectors."""


class _Sentence(NamedTuple):
    offsets: Array
    hashes: Array
    vectors: Array

    @property
    def n_bytes(self) -> int:
        """With about as much as Python's objects take."""
        return 1000 + sum(array.nbytes for array in self)


@dataclass(frozen=True, eq=False)
class Sentences:
    """Each array has a line for each word, one text after another."""

    sentences: list[_Sentence]

    @classmethod
    def of(cls, data: Data, rows: Rows) -> "Sentences":
        """If the encoder has no pretrained model, the vectors have no columns."""
        return cls(_MEMORY.sentences(texts_of(data)[rows].tolist(), data.encoder.word_model))

    @cached_property
    def lengths(self) -> Array:
        return np.array([len(sentence.offsets) for sentence in self.sentences], np.intp)

    @cached_property
    def bounds(self) -> Array:
        """The first word of each text, then the end."""
        return np.append(0, np.cumsum(self.lengths))

    @cached_property
    def offsets(self) -> Array:
        """The start and the end of each word in its text."""
        return np.concatenate([sentence.offsets for sentence in self.sentences])

    @cached_property
    def hashes(self) -> Array:
        """A number below `N_HASHES` for each of the `TEMPLATES`."""
        return np.concatenate([sentence.hashes for sentence in self.sentences])

    def offsets_by_text(self) -> list[Array]:
        return [sentence.offsets for sentence in self.sentences]

    def vectors(self, words: Array | slice = slice(None)) -> Array:
        return np.concatenate([sentence.vectors for sentence in self.sentences])[words] * VECTOR_STEP


class _Memory:
    """The texts that were used last. Encoding a text takes a hundred times as long as tagging it."""

    def __init__(self) -> None:
        self._recent: OrderedDict[tuple[str, str], _Sentence] = OrderedDict()
        self._n_bytes = 0
        self._lock = threading.Lock()

    def sentences(self, texts: Sequence[str], model: Any) -> list[_Sentence]:
        source = str(model)
        with self._lock:
            new = [text for text in dict.fromkeys(texts) if (text, source) not in self._recent]
            for text, sentence in zip(new, _encoded(new, model), strict=True):
                self._recent[text, source] = sentence
                self._n_bytes += sentence.n_bytes
            for text in texts:
                self._recent.move_to_end((text, source))
            sentences = [self._recent[text, source] for text in texts]
            while self._n_bytes > REMEMBERED_BYTES:
                self._n_bytes -= self._recent.popitem(last=False)[1].n_bytes
        return sentences


_MEMORY = _Memory()


def _encoded(texts: list[str], model: Any) -> list[_Sentence]:
    offsets = [word_spans(text) for text in texts]
    words = [[text[start:end] for start, end in spans] for text, spans in zip(texts, offsets, strict=True)]
    if model is not None and texts:
        vectors = model.word_vectors(words)
    else:
        vectors = [np.empty((len(spans), 0)) for spans in offsets]
    return [
        _Sentence(np.array(spans, np.intp).reshape(-1, 2), _template_hashes(own), _as_steps(matrix))
        for spans, own, matrix in zip(offsets, words, vectors, strict=True)
    ]


def _as_steps(vectors: Array) -> Array:
    return np.round(vectors / VECTOR_STEP).clip(-32767, 32767).astype(np.int16)


def _template_hashes(words: list[str]) -> Array:
    steps, kinds, _ = map(np.array, zip(*TEMPLATES, strict=True))
    reach = abs(steps).max()
    padded = np.array([_spelling_hashes(word) for word in [""] * reach + words + [""] * reach])
    hashes = padded[reach + np.arange(len(words))[:, None] + steps, kinds]
    return ((hashes + np.arange(len(TEMPLATES))) % N_HASHES).astype(np.int32)


@lru_cache(maxsize=100_000)
def _spelling_hashes(word: str) -> list[int]:
    lower = word.lower()
    spellings = [lower, _shape(word), lower[:3], lower[-2:], lower[-3:], lower[-4:]]
    return [zlib.crc32(spelling.encode(errors="replace")) for spelling in spellings]


def _shape(word: str) -> str:
    """The kinds of its characters, without repeats: "McCoy99" is "AaAa0"."""
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else c for c in word)
    return "".join(kind for kind, _ in groupby(kinds))
