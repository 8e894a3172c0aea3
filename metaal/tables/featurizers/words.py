"""Sparse features of text, for finding rows. There a rare word can decide, which a projection would lose."""

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import Array, Matrix
from metaal.storage import storable
from metaal.tables.featurizers.base import BlockKind
from metaal.tables.featurizers.forms import Forms
from metaal.tables.parsing import as_texts

UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
"""Thai, Japanese and Chinese put no spaces between words, so each of their characters counts as one."""
WORD = f"[{UNSPACED}]|[^\\W{UNSPACED}]{{2,}}"
HASHED_WORDS = 2**17
STEM_LETTERS = 5
MAX_LENGTH = 200_000
TOPICS, TOPIC_STEMS, TOPIC_TEXTS = 32, 8000, 5000
LEAST_TEXTS = 3
"""A stem of fewer texts tells nothing of a topic."""
TOPIC_SHARE = 0.1
"""Of a row's squared length. The words and the stems have equal parts of the rest."""
LENGTH = 14.0
"""Of a row, for a spread of 1. It gives the words as much weight as other featurizers give a text."""


@storable("encoder.words")
class Words:
    """The TF-IDF of words and of their stems, then topics, for several text columns read as one text.

    A stem is a word's first letters, which needs no dictionary. The topics come from latent semantic
    analysis, and let a text pass on its label to others that use related words.
    """

    kind: BlockKind = "words"
    width = 2 * HASHED_WORDS + TOPICS

    def __init__(self, frame: pd.DataFrame, names: list[str], spread: float) -> None:
        self.sources, self.length = names, LENGTH * spread
        words, stems = _count(self._texts(frame))
        self.word_idf, self.stem_idf = _idf(words), _idf(stems)
        n_shared = np.count_nonzero(_frequency(stems) >= LEAST_TEXTS)
        self.topic_stems = np.argsort(self.stem_idf, kind="stable")[: np.clip(n_shared, TOPICS, TOPIC_STEMS)]
        step = -(-len(frame) // TOPIC_TEXTS)
        self.center, self.directions = _main_directions(
            _tfidf(stems[::step], self.stem_idf)[:, self.topic_stems]
        )

    def __call__(self, frame: pd.DataFrame, forms: Forms) -> Matrix:
        from sklearn.preprocessing import normalize

        word_counts, stem_counts = _count(self._texts(frame))
        words, stems = _tfidf(word_counts, self.word_idf), _tfidf(stem_counts, self.stem_idf)
        topics = normalize(normalize(stems[:, self.topic_stems]) @ self.directions - self.center)
        term_weight, topic_weight = self.length * np.sqrt([(1 - TOPIC_SHARE) / 2, TOPIC_SHARE])
        parts = [term_weight * words, term_weight * stems, sparse.csr_matrix(topic_weight * topics)]
        return sparse.hstack(parts, format="csr", dtype=np.float32)

    def _texts(self, frame: pd.DataFrame) -> list[str]:
        columns = [as_texts(frame[name]).to_pylist() for name in self.sources]
        return [" ".join(cells)[:MAX_LENGTH] for cells in zip(*columns, strict=True)]


def _count(texts: list[str]) -> tuple[Matrix, Matrix]:
    """Counts of hashed words and of hashed stems. Hashing each distinct word only once is far faster."""
    from sklearn.feature_extraction import FeatureHasher
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(token_pattern=WORD, dtype=np.float32)
    counts = counter.fit_transform([*texts, "empty"])[:-1]  # It refuses texts that have no word at all.
    words = counter.get_feature_names_out()
    hasher = FeatureHasher(HASHED_WORDS, input_type="string", dtype=np.float32, alternate_sign=False)
    word_columns = hasher.transform([word] for word in words)
    stem_columns = hasher.transform([word[:STEM_LETTERS]] for word in words)
    return counts @ word_columns, counts @ stem_columns


def _frequency(counts: Matrix) -> Array:
    """How many texts have each hashed word."""
    return np.bincount(counts.indices, minlength=HASHED_WORDS)


def _idf(counts: Matrix) -> Array:
    """The smoothed inverse document frequency, as in scikit-learn."""
    return (1 + np.log((1 + counts.shape[0]) / (1 + _frequency(counts)))).astype(np.float32)


def _tfidf(counts: Matrix, idf: Array) -> Matrix:
    from sklearn.preprocessing import normalize

    weighted = counts.copy()
    weighted.data = (1 + np.log(counts.data)) * idf[counts.indices]
    return normalize(weighted, copy=False)


def _main_directions(X: Matrix) -> tuple[Array, Array]:
    """Where the mean row lies along the principal directions, and those. Few rows leave some at zero."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    X = normalize(X)
    # Centering would make X dense, so it waits until X is projected on a few more directions than are kept.
    _, _, span = randomized_svd(X, min(2 * TOPICS, *X.shape), n_iter=2, random_state=0)
    projected = X @ span.T
    _, _, rotation = np.linalg.svd(projected - projected.mean(0), full_matrices=False)
    found = rotation[:TOPICS] @ span
    directions = np.zeros((X.shape[1], TOPICS), np.float32)
    directions[:, : len(found)] = found.T
    return (X @ directions).mean(0), directions
