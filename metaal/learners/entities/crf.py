"""A conditional random field, trained by a few passes of stochastic gradient descent.

A word's score for each state is linear in its pretrained vector and its spelling features. Stopping early
takes the place of a penalty, and is eight times as quick as running L-BFGS to the same accuracy.
"""

from typing import Any, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from metaal.arrays import Array, Rows
from metaal.compiled import compiled
from metaal.data import Data
from metaal.learners.entities import bio
from metaal.learners.entities.chain import loss_gradients
from metaal.learners.entities.sentences import N_HASHES, TEMPLATE_WEIGHTS, Sentences
from metaal.learners.entities.texts import texts_of
from metaal.learners.evidence import Evidence
from metaal.learners.parts import fixed_order
from metaal.storage import storable
from metaal.words import count_words

EPOCHS = 6
STEP, TRANSITION_STEP = 0.3, 0.1
MARGIN = 4.0
VECTOR_LENGTH = 1.5
"""The typical length of a whitened word vector, beside spelling features of length 1."""
SPELLING_ALONE = 2.0
"""Without word vectors, the spelling features count for this much more."""
WORDS_PER_STEP = 48
WORDS_TO_WHITEN = 4000


@storable("crf")
class ConditionalRandomField:
    """Of the words that it has seen, it holds only hashes."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, evidence: Evidence) -> Self:
        self.center_, self.whitener_ = _whitening(evidence.data)
        sentences = Sentences.of(evidence.data, evidence.rows)
        self.hashes_, numbers = np.unique(sentences.hashes, return_inverse=True)
        states = bio.states_of_texts(evidence.y, sentences.offsets_by_text())
        values = TEMPLATE_WEIGHTS * np.float32(1 if len(self.center_) else SPELLING_ALONE)
        vectors = np.column_stack([self.whitened(sentences.vectors()), np.ones(len(states), np.float32)])
        examples = _Examples(vectors, numbers.reshape(len(states), len(values)), values, states)

        n_classes = len(evidence.classes)
        self.transitions_ = bio.well_formed_transitions(n_classes)
        steps = _steps(sentences, states, np.random.default_rng(self.random_state))
        dense, spelling = _descend(examples, steps, self.transitions_, bio.state_similarity(n_classes))
        self.vector_weights_ = self.whitener_ @ dense[:-1]
        self.intercepts_ = dense[-1] - self.center_ @ self.vector_weights_
        self.spelling_weights_, self.spelling_values_ = spelling, values
        return self

    def whitened(self, vectors: Array) -> Array:
        return (vectors - self.center_) @ self.whitener_

    def scores(self, sentences: Sentences) -> Array:
        """Shape (words, states)."""
        by_vector = sentences.vectors() @ self.vector_weights_ + self.intercepts_
        return by_vector + self._known_spellings(sentences) @ self.spelling_weights_

    def _known_spellings(self, sentences: Sentences) -> sparse.csr_array:
        """Shape (words, hashes seen in training)."""
        number_of = np.zeros(N_HASHES, np.int32)
        number_of[self.hashes_] = np.arange(1, len(self.hashes_) + 1)
        numbers = number_of[sentences.hashes]
        values = (numbers > 0) * self.spelling_values_
        bounds = np.arange(len(numbers) + 1) * numbers.shape[1]
        entries = values.ravel(), np.maximum(numbers - 1, 0).ravel(), bounds
        return sparse.csr_array(entries, shape=(len(numbers), len(self.hashes_)))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "transitions_" in state and self.transitions_.shape != (self.spelling_weights_.shape[1],) * 2:
            raise ValueError("the transitions don't fit the states")


class _Examples(NamedTuple):
    """The labeled words."""

    vectors: Array
    spellings: Array
    """The number of each word's feature under each template."""
    spelling_values: Array
    states: Array


@compiled(fastmath=True)
def _descend(examples: _Examples, steps: Array, transitions: Array, similarity: Array) -> tuple[Array, Array]:
    """Returns the weights of the vectors and of the spellings, and changes `transitions` in place.

    Each step learns from the words between a start and a stop. The step size falls to zero.
    """
    n_states = len(transitions)
    dense = np.zeros((examples.vectors.shape[1], n_states), np.float32)
    spelling = np.zeros((examples.spellings.max() + 1, n_states), np.float32)
    for step, (start, stop) in enumerate(steps):
        vectors, spellings = examples.vectors[start:stop], examples.spellings[start:stop]
        scores = vectors @ dense
        for (word, template), feature in np.ndenumerate(spellings):
            for state in range(n_states):
                scores[word, state] += examples.spelling_values[template] * spelling[feature, state]

        by_score, by_transition = loss_gradients(scores, transitions, examples.states[start:stop], MARGIN)
        remaining = 1 - step / len(steps)
        moves = (by_score @ similarity) * np.float32(STEP * remaining)
        transitions -= TRANSITION_STEP * remaining * by_transition
        dense -= vectors.T @ moves
        for (word, template), feature in np.ndenumerate(spellings):
            for state in range(n_states):
                spelling[feature, state] -= examples.spelling_values[template] * moves[word, state]
    return dense, spelling


def _steps(sentences: Sentences, states: Array, rng: np.random.Generator) -> Array:
    """The start and the stop of each step's words. A long text is cut, but never inside an entity."""
    positions = np.arange(len(states)) - np.repeat(sentences.bounds[:-1], sentences.lengths)
    starts = np.flatnonzero((positions % WORDS_PER_STEP == 0) & ~bio.goes_on(states))
    pieces = np.column_stack([starts, np.append(starts[1:], len(states))])
    # Shuffled by their content, so that one more label leaves the order of the others as it was.
    keys = np.add.reduceat(sentences.hashes.sum(1, dtype=np.uint64), starts)
    multipliers = rng.integers(2**64, size=EPOCHS, dtype=np.uint64)
    return pieces[np.argsort(multipliers[:, None] * keys, axis=1, kind="stable").ravel()]


# Every refit in a loop sees the same pool.
_whitenings: "WeakKeyDictionary[Data, tuple[Array, Array]]" = WeakKeyDictionary()


def _whitening(data: Data) -> tuple[Array, Array]:
    """The center of the pool's word vectors, and a matrix that damps their strongest directions.

    The columns are the principal directions, from the strongest to the weakest.
    """
    if data not in _whitenings:
        vectors = Sentences.of(data, _typical_rows(data)).vectors()
        centered = (vectors - vectors.mean(0)).astype(float)
        variances, directions = np.linalg.eigh(centered.T @ centered / len(vectors))
        variances += 1e-6
        damping = 1 / (variances + variances.sum() / max(len(variances), 1))
        whitener = directions * np.sqrt(damping / (damping @ variances)) * VECTOR_LENGTH
        _whitenings[data] = vectors.mean(0), whitener[:, ::-1].astype(np.float32, order="C")
    return _whitenings[data]


def _typical_rows(data: Data) -> Rows:
    """Random rows that have `WORDS_TO_WHITEN` words between them, if all rows do."""
    rows, texts, n_words = fixed_order(len(data)), texts_of(data), 0
    for position, row in enumerate(rows):
        n_words += count_words(texts[row])
        if n_words >= WORDS_TO_WHITEN:
            return rows[: position + 1]
    return rows
