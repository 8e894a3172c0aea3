"""A fitted random field, as the rest of metaal sees it."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.learners.entities import bio
from metaal.learners.entities.chain import all_marginals, viterbi
from metaal.learners.entities.sentences import TEMPLATE_WEIGHTS, Sentences
from metaal.learners.entities.texts import texts_of
from metaal.learners.model import Model
from metaal.learners.parts import PartsModel, fixed_order
from metaal.parts import Parts
from metaal.storage import storable

TEMPERATURE = 2.0
"""Training with a margin widens the scores. Divided by this, they give honest probabilities."""
SHARPENING = 3
CHARACTERS_AT_ONCE = 20_000
ROWS_AHEAD = 500
VECTOR_COLUMNS, SPELLING_COLUMNS = 96, 64


@storable("entity_model")
class EntityModel(PartsModel):
    """Its parts are words, and their columns are the states of the BIO scheme."""

    rows_per_round = 2000

    def predict(self, data: Data, rows: Rows) -> Array:
        spans: list[Array] = []
        for sentences in _in_pieces(data, rows):
            states, _ = viterbi(self._scores_of(sentences), self._transitions, sentences.bounds)
            spans += bio.spans_of(states, sentences.offsets, sentences.bounds)
        return np.fromiter(spans, object, len(spans))

    def parts(self, data: Data, rows: Rows) -> Parts:
        marginals, lengths = [np.empty((0, len(self._transitions)), np.float32)], [np.empty(0, np.intp)]
        for sentences in _in_pieces(data, rows):
            marginals.append(
                all_marginals(self._scores_of(sentences), self._transitions, sentences.bounds)[0]
            )
            lengths.append(sentences.lengths)
        return Parts(np.concatenate(marginals).clip(0, 1), np.concatenate(lengths))

    def proba(self, data: Data, rows: Rows) -> Array:
        """The chance that a row has an entity of each class."""
        return self.parts(data, rows).presence()[:, 1::2]

    def log_confidence(self, data: Data, rows: Rows) -> Array:
        confidences = [np.empty(0)]
        for sentences in _in_pieces(data, rows):
            chain = self._scores_of(sentences), self._transitions, sentences.bounds
            log_probabilities = viterbi(*chain)[1] - all_marginals(*chain)[1]
            confidences.append(log_probabilities / np.maximum(sentences.lengths, 1))
        return np.concatenate(confidences)

    def likelihood(self, data: Data, y: Array) -> Array:
        """The probability of each row's whole label."""
        labels, likelihoods = iter(y), [np.empty(0)]
        for sentences in _in_pieces(data, np.arange(len(data))):
            states = bio.states_of_texts(islice(labels, len(sentences.lengths)), sentences.offsets_by_text())
            scores, chain = self._scores_of(sentences), (self._transitions, sentences.bounds)
            is_told = states[:, None] == np.arange(scores.shape[1])
            told_scores = viterbi(np.where(is_told, scores, np.float32(bio.FORBIDDEN)), *chain)[1]
            likelihoods.append(np.exp(told_scores - all_marginals(scores, *chain)[1]))
        return np.concatenate(likelihoods).clip(max=1)

    def hedged_counts(self, data: Data, y: Array) -> tuple[float, float]:
        """The entities of `y` that it finds, and all that it claims. A close call counts in part."""
        shares = self.parts(data, np.arange(len(data))).proba ** SHARPENING
        shares /= shares.sum(1, keepdims=True)
        states = bio.states_of_texts(y, Sentences.of(data, np.arange(len(data))).offsets_by_text())
        inside = np.flatnonzero(states)
        weakest_links = np.minimum.reduceat(
            shares[inside, states[inside]], np.flatnonzero(states[inside] % 2)
        )
        return float(weakest_links.sum()), float(shares[:, 1::2].sum())

    def line_vectors(self, data: Data, rows: Rows, lines: Array) -> Array:
        """The main directions of each word's vector, beside a count sketch of its spelling features."""
        distinct, positions = np.unique(rows, return_inverse=True)
        sentences = Sentences.of(data, distinct)
        words = sentences.bounds[positions] + lines
        halves, signs = np.divmod(sentences.hashes[words], 2)
        sketch = np.zeros((len(words), SPELLING_COLUMNS), np.float32)
        cells = np.arange(len(words))[:, None], halves % SPELLING_COLUMNS
        np.add.at(sketch, cells, (2 * signs - 1).astype(np.float32) * TEMPLATE_WEIGHTS)
        return np.hstack([self.estimator.whitened(sentences.vectors(words))[:, :VECTOR_COLUMNS], sketch])

    @property
    def _transitions(self) -> Array:
        return self.estimator.transitions_ / TEMPERATURE

    def _scores_of(self, sentences: Sentences) -> Array:
        return self.estimator.scores(sentences) / np.float32(TEMPERATURE)


@storable("no_entities")
class NoEntities(Model):
    """Stands in for a model until a labeled row has an entity."""

    def predict(self, data: Data, rows: Rows) -> Array:
        return np.fromiter((np.empty((0, 3), np.intp) for _ in rows), object, len(rows))

    def proba(self, data: Data, rows: Rows) -> Array:
        return np.zeros((len(rows), self.n_classes))

    def likelihood(self, data: Data, y: Array) -> Array:
        return np.array([float(len(spans) == 0) for spans in y])

    def hedged_counts(self, data: Data, y: Array) -> tuple[float, float]:
        return 0, 0


def read_ahead(data: Data) -> None:
    """Encode the words of the rows that the policy will score first."""
    rows = fixed_order(len(data))[: EntityModel.rows_per_round + ROWS_AHEAD]
    Sentences.of(data, rows)


def _in_pieces(data: Data, rows: Rows) -> Iterator[Sentences]:
    """Small pieces bound the memory, and stay in the processor's cache."""
    numbers = np.cumsum([len(text) + 1 for text in texts_of(data)[rows]]) // CHARACTERS_AT_ONCE
    pieces = np.split(rows, np.flatnonzero(np.diff(numbers)) + 1)
    return (Sentences.of(data, piece) for piece in pieces if len(piece))
