"""The BIO scheme (Ramshaw and Marcus 1995), which turns spans into one state for each word.

State 0 is outside all entities. An entity of class c begins with state 2c + 1, and goes on with 2c + 2.
Spans are integer arrays with a line (start, end, class) for each entity.
"""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from metaal.arrays import Array

FORBIDDEN = -1e4
"""The score of a transition that must not happen."""


def states_of(spans: Array, offsets: Array) -> Array:
    """The states of words at `offsets`. A word that an entity covers in part counts as inside it."""
    states = np.zeros(len(offsets), np.intp)
    if not len(spans):
        return states
    firsts = np.searchsorted(offsets[:, 1], spans[:, 0], side="right")
    stops = np.searchsorted(offsets[:, 0], spans[:, 1])
    for first, stop, number in zip(firsts, stops, spans[:, 2], strict=True):
        if first < stop:
            states[first] = 2 * number + 1
            states[first + 1 : stop] = 2 * number + 2
    return states


def states_of_texts(y: Iterable[Array], offsets: Iterable[Array]) -> Array:
    return np.concatenate([states_of(*text) for text in zip(y, offsets, strict=True)])


def spans_of(states: Array, offsets: Array, bounds: Array) -> list[Array]:
    """The spans of each text, where `bounds` holds the first word of each, then the end."""
    firsts = np.flatnonzero(states % 2 == 1)
    breaks = np.append(np.flatnonzero(~goes_on(states)), len(states))
    lasts = breaks[np.searchsorted(breaks, firsts, side="right")] - 1
    spans = np.column_stack([offsets[firsts, 0], offsets[lasts, 1], states[firsts] // 2])
    cuts = np.searchsorted(firsts, bounds).tolist()
    return [spans[start:stop] for start, stop in pairwise(cuts)]


def goes_on(states: Array) -> Array:
    """Whether each state continues an entity."""
    return (states > 0) & (states % 2 == 0)


def well_formed_transitions(n_classes: int) -> Array:
    """Scores that forbid going on with an entity that has not begun."""
    states = np.arange(2 * n_classes + 1)
    changes_class = _classes(states)[:, None] != _classes(states)
    return np.where(changes_class & goes_on(states), FORBIDDEN, 0.0)


def state_similarity(n_classes: int) -> Array:
    """How much a lesson about one state teaches about another.

    The states of one class are alike, and so are all that begin an entity and all that continue one.
    """
    states = np.arange(2 * n_classes + 1)
    roles = np.where(states == 0, 0, 1 + goes_on(states))
    same_class = _classes(states)[:, None] == _classes(states)
    same_role = roles[:, None] == roles
    return (same_class + 0.5 * same_role + 0.5 * np.eye(len(states))).astype(np.float32)


def _classes(states: Array) -> Array:
    return (states - 1) // 2
