"""Features of text that need no download and no dictionary, so they suit any language, and codes."""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import Array, Matrix
from metaal.storage import storable
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.forms import Forms
from metaal.tables.featurizers.scaling import Projection
from metaal.tables.parsing import as_texts

HASHED_GRAMS = 2**20
MAX_GRAMS = 30_000
CHARACTERS_AT_ONCE = 3_000_000


@storable("encoder.letters")
class Letters:
    """Latent semantic analysis of the TF-IDF of character n-grams: runs of 2 to 5 letters inside words."""

    kind: BlockKind = "letters"

    def __init__(self, frame: pd.DataFrame, name: str, spread: float, width: int, max_length: int) -> None:
        self.sources, self.max_length = [name], max_length
        texts = self._texts(frame)
        word_counts, word_grams = _words_and_grams(texts[:: _n_portions(texts)])
        frequency = np.bincount((word_counts @ word_grams).indices, minlength=HASHED_GRAMS)
        seen = np.flatnonzero(frequency)
        self.grams = seen[np.argsort(-frequency[seen], kind="stable")[:MAX_GRAMS]]
        self.idf = (1 + np.log((1 + word_counts.shape[0]) / (1 + frequency[self.grams]))).astype(np.float32)
        self.projection = Projection(self._tfidf(word_counts, word_grams), width, spread)
        self.width = self.projection.width

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Array:
        texts = self._texts(frame)
        step = max(len(texts) // _n_portions(texts), 1)
        portions = (texts[start : start + step] for start in range(0, len(texts), step))
        return np.vstack([self.projection(self._tfidf(*_words_and_grams(part))) for part in portions])

    def _texts(self, frame: pd.DataFrame) -> list[str]:
        """A gap becomes a word of its own."""
        return [text[: self.max_length] or "_" for text in as_texts(frame[self.sources[0]]).to_pylist()]

    def _tfidf(self, word_counts: Matrix, word_grams: Matrix) -> Matrix:
        from sklearn.preprocessing import normalize

        counts = word_counts @ self._kept(word_grams)
        counts.data = 1 + np.log(counts.data)
        return normalize(counts @ self._idf_matrix, copy=False)

    def _kept(self, word_grams: Matrix) -> Matrix:
        """Equals `word_grams[:, self.grams]`, which takes milliseconds for even one word."""
        positions = self._positions[word_grams.indices]
        kept = positions >= 0
        row_starts = np.append(0, kept.cumsum(dtype=np.int32))[word_grams.indptr]
        shape = word_grams.shape[0], len(self.grams)
        return sparse.csr_matrix((word_grams.data[kept], positions[kept], row_starts), shape)

    @cached_property
    def _positions(self) -> Array:
        """Where each hashed gram is among the kept ones, or -1."""
        positions = np.full(HASHED_GRAMS, -1, np.int32)
        positions[self.grams] = np.arange(len(self.grams))
        return positions

    @cached_property
    def _idf_matrix(self) -> Matrix:
        return sparse.diags(self.idf, format="csr")


def _n_portions(texts: list[str]) -> int:
    return 1 + sum(map(len, texts)) // CHARACTERS_AT_ONCE


def _words_and_grams(texts: list[str]) -> tuple[Matrix, Matrix]:
    """Counts of words in texts, and of grams in words. Splitting each word only once is far faster."""
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

    words = CountVectorizer(token_pattern=r"\w+|[^\w\s]", dtype=np.float32)
    grams = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=(2, 5),
        n_features=HASHED_GRAMS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return words.fit_transform(texts), grams.transform(words.get_feature_names_out())
