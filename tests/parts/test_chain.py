"""The random field's algorithms, against sums over every path."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from metaal.learners.entities import bio
from metaal.learners.entities.chain import all_marginals, loss_gradients, viterbi
from metaal.words import count_words, word_spans


def random_field(seed, n_words):
    rng = np.random.default_rng(seed)
    transitions = bio.well_formed_transitions(2) + rng.normal(size=(5, 5))
    return 2 * rng.normal(size=(n_words, 5)).astype(np.float32), transitions


def every_path(scores, transitions):
    paths = list(product(range(5), repeat=len(scores)))
    emitted = [sum(scores[word, state] for word, state in enumerate(path)) for path in paths]
    moved = [sum(transitions[pair] for pair in pairwise((0, *path))) for path in paths]
    return np.array(paths, int), np.array(emitted, float) + moved


@given(st.integers(0, 1000), st.lists(st.integers(0, 3), min_size=1, max_size=3))
def test_inference_agrees_with_enumeration(seed, lengths):
    scores, transitions = random_field(seed, sum(lengths))
    bounds = np.cumsum([0, *lengths])
    marginals, log_partitions = all_marginals(scores, transitions, bounds)
    best, best_scores = viterbi(scores, transitions, bounds)
    for text, (start, stop) in enumerate(pairwise(bounds)):
        paths, totals = every_path(scores[start:stop], transitions)
        chances = np.exp(totals - logsumexp(totals))
        assert log_partitions[text] == pytest.approx(logsumexp(totals), abs=1e-4)
        assert np.allclose(marginals[start:stop], np.tensordot(chances, np.eye(5)[paths], 1), atol=1e-4)
        assert best[start:stop].tolist() == paths[totals.argmax()].tolist()
        assert best_scores[text] == pytest.approx(totals.max(), abs=1e-4)


def test_the_gradients_are_those_of_the_loss():
    (scores, transitions), states, margin = random_field(0, 3), np.array([1, 2, 0]), 1.5

    def loss(scores, transitions):
        paths, totals = every_path(scores, transitions)
        mistakes = (paths != states).sum(1)
        return logsumexp(totals + margin * mistakes) - totals[mistakes == 0][0]

    by_score, by_transition = loss_gradients(scores, transitions, states, margin)
    rng = np.random.default_rng(1)
    step, move = 1e-4 * rng.normal(size=scores.shape), 1e-4 * rng.normal(size=transitions.shape)
    change = (loss(scores + step, transitions + move) - loss(scores - step, transitions - move)) / 2
    assert np.vdot(by_score, step) + np.vdot(by_transition, move) == pytest.approx(change, rel=1e-3)


def test_spans_survive_being_turned_into_states():
    offsets = np.array(word_spans("Ann Lee Bob Ray left New York"))
    spans = np.array([[0, 7, 1], [8, 15, 1], [21, 29, 0]])
    states = bio.states_of(spans, offsets)
    assert states.tolist() == [3, 4, 3, 4, 0, 1, 2]
    assert bio.spans_of(states, offsets, np.array([0, 7]))[0].tolist() == spans.tolist()


def test_a_span_inside_a_word_marks_the_whole_word():
    offsets = np.array(word_spans("an antiaspirin drug"))
    assert bio.states_of(np.array([[7, 14, 0]]), offsets).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't stop, B-52!", ["Don", "'", "t", "stop", ",", "B", "-", "52", "!"]),
        ("cafe\u0301 noir", ["cafe\u0301", "noir"]),
        ("hi👩‍👩‍👧🇫🇷 x", ["hi", "👩‍👩‍👧", "🇫🇷", "x"]),
        ("在北京ok", ["在", "北", "京", "ok"]),
        ("नमस्ते दुनिया", ["नमस्ते", "दुनिया"]),
        (" \n", []),
    ],
)
def test_words_keep_their_marks_and_emoji_whole(text, words):
    assert [text[start:end] for start, end in word_spans(text)] == words
    assert count_words(text) == len(words)
