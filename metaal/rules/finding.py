"""The usual ways to find the rows of one class. Each takes that class first, and is then a strategy."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from metaal.arrays import Matrix, Rows
from metaal.data import Data
from metaal.objectives.finding import is_class_of
from metaal.objectives.relevance import presumed_examples, relevance
from metaal.points import squared_norms
from metaal.pool import Pool
from metaal.rules.choosing import highest, scores_of_open

_ASREVIEW_FEATURES: WeakKeyDictionary[Data, Matrix] = WeakKeyDictionary()


def highest_probability(find: Any, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """Relevance feedback: the rows that the learner thinks likeliest to be relevant."""
    scores = relevance(find, pool, rng)
    return pool.sample(n, rng) if scores is None else pool.open[highest(scores, n, rng)]


def asreview(find: Any, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The default of ASReview 3 (`elas_u4`): a linear SVM on the TF-IDF of words and pairs of words.

    It has its own learner. The relevant rows weigh 9.8 times as much as the others, all together.
    """
    from sklearn.svm import LinearSVC

    relevant = is_class_of(find, pool.y, pool.evidence.classes)
    if relevant.all() or not relevant.any():
        return pool.sample(n, rng)
    if pool.data not in _ASREVIEW_FEATURES:
        _ASREVIEW_FEATURES[pool.data] = _asreview_features(pool.data)
    X = _ASREVIEW_FEATURES[pool.data]
    weights = np.where(relevant, 9.8 / relevant.sum(), 1 / (~relevant).sum())
    svm = LinearSVC(C=0.11, random_state=0).fit(X[pool.labeled], relevant, weights / weights.mean())
    return pool.open[highest(svm.decision_function(X)[pool.open], n, rng)]


def autotar(find: Any, pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """AutoTAR (Cormack and Grossman 2015): an SVM that takes 100 new random rows as irrelevant in each round.

    It has its own learner, and can start from a description. Its growing batches are up to the caller.
    """
    from sklearn.svm import LinearSVC

    examples = presumed_examples(find, pool, rng)
    if examples is None:
        return pool.sample(n, rng)
    X, relevant = examples
    length = _typical_length(X)
    svm = LinearSVC(random_state=0).fit(X / length, relevant)
    scores = scores_of_open(pool, lambda rows: svm.decision_function(pool.numbers(rows) / length))
    return pool.open[highest(scores, n, rng)]


def _asreview_features(data: Data) -> Matrix:
    """Where the rows have no text, or it is not at hand, their usual numbers stand in."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    from metaal.tables.parsing import as_texts

    names = data.encoder.text_columns if data.is_table and not sparse.issparse(data.original) else []
    if not names:
        X = data.numbers(np.arange(len(data)))
        return X / _typical_length(X)
    table = data.table().set_axis([column.name for column in data.encoder.columns], axis=1)
    columns = [as_texts(table[name]).to_pylist() for name in names]
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, max_df=0.95)
    return tfidf.fit_transform(map(" ".join, zip(*columns, strict=True)))


def _typical_length(X: Matrix) -> float:
    """Both methods' settings are meant for rows of length 1."""
    return float(np.sqrt(squared_norms(X).mean())) or 1.0
