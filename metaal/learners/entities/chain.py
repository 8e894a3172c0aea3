"""Inference and training for a linear-chain conditional random field (Lafferty et al. 2001).

`scores` has a line for each word and a column for each state. `transitions[a, b]` is the score of state b
after state a. A text starts as if after state 0. `bounds` holds the first word of each text, then the end.
"""

import numpy as np

from metaal.arrays import Array
from metaal.compiled import compiled

LOWEST_SCORE = -30.0
"""Relative to a word's best state. It keeps a text's probability from rounding to zero."""


@compiled(fastmath=True)
def forward_backward(scores: Array, odds: Array, marginals: Array, pair_counts: Array) -> float:
    """Rabiner's (1989) scaled algorithm for one text, where `odds` is `exp(transitions)`.

    Writes each word's `marginals`, adds the expected number of each transition to `pair_counts`, and
    returns the log of the partition function.
    """
    n_words, n_states = scores.shape
    emissions, forward = np.empty((n_words, n_states)), np.zeros((n_words + 1, n_states))
    forward[0, 0], log_partition = 1, 0.0
    for word in range(n_words):
        best, total = scores[word].max(), 0.0
        for before in range(n_states):
            for state in range(n_states):
                forward[word + 1, state] += forward[word, before] * odds[before, state]
        for state in range(n_states):
            emissions[word, state] = np.exp(max(scores[word, state] - best, LOWEST_SCORE))
            total += forward[word + 1, state] * emissions[word, state]
        for state in range(n_states):
            emissions[word, state] /= total
            forward[word + 1, state] *= emissions[word, state]
        log_partition += best + np.log(total)

    backward, ahead = np.ones(n_states), np.empty(n_states)
    for word in range(n_words - 1, -1, -1):
        for state in range(n_states):
            marginals[word, state] = forward[word + 1, state] * backward[state]
            ahead[state] = emissions[word, state] * backward[state]
        for before in range(n_states):
            total = 0.0
            for state in range(n_states):
                onward = odds[before, state] * ahead[state]
                pair_counts[before, state] += forward[word, before] * onward
                total += onward
            backward[before] = total
    return log_partition


@compiled()
def all_marginals(scores: Array, transitions: Array, bounds: Array) -> tuple[Array, Array]:
    """The probability of each state at each word, and each text's log partition function."""
    odds, unused = np.exp(transitions), np.zeros_like(transitions)
    marginals, log_partitions = np.empty_like(scores), np.empty(len(bounds) - 1)
    for text in range(len(bounds) - 1):
        words = slice(bounds[text], bounds[text + 1])
        log_partitions[text] = forward_backward(scores[words], odds, marginals[words], unused)
    return marginals, log_partitions


@compiled()
def viterbi(scores: Array, transitions: Array, bounds: Array) -> tuple[Array, Array]:
    """Each word's state on the best path through its text, and the score of each text's path."""
    n_states = scores.shape[1]
    path, path_scores = np.empty(len(scores), np.intp), np.empty(len(bounds) - 1)
    came_from = np.zeros(scores.shape, np.int32)
    for text in range(len(bounds) - 1):
        best = np.full(n_states, -np.inf)
        best[0] = 0
        for word in range(bounds[text], bounds[text + 1]):
            earlier, best = best, np.full(n_states, -np.inf)
            for before in range(n_states):
                for state in range(n_states):
                    score = earlier[before] + transitions[before, state] + scores[word, state]
                    if score > best[state]:
                        best[state], came_from[word, state] = score, before
        state, path_scores[text] = int(best.argmax()), best.max()
        for word in range(bounds[text + 1] - 1, bounds[text] - 1, -1):
            path[word], state = state, came_from[word, state]
    return path, path_scores


@compiled(fastmath=True)
def loss_gradients(scores: Array, transitions: Array, states: Array, margin: float) -> tuple[Array, Array]:
    """Of one text's softmax-margin loss (Gimpel and Smith 2010), by its scores and by the transitions.

    That is the negative log likelihood after `margin` is taken from the score of each true state.
    """
    handicapped = scores.copy()
    for word, state in enumerate(states):
        handicapped[word, state] -= margin
    by_score, by_transition = np.empty_like(scores), np.zeros_like(transitions)
    forward_backward(handicapped, np.exp(transitions), by_score, by_transition)
    for word, state in enumerate(states):
        by_score[word, state] -= 1
        by_transition[states[word - 1] if word else 0, state] -= 1
    return by_score, by_transition
