"""Predictions that hedge where the model is torn. Their score moves smoothly as the model changes."""

import numpy as np
from numba import njit

from metaal.arrays import Array

TORN = 0.2
"""A row is hedged if its log odds are under this share of the mean."""


def hedged_predictions(proba: Array) -> tuple[Array, Array]:
    """The likeliest column of each row, then the runner-up of each, and the share that each gets."""
    columns, odds = _two_likeliest(proba)
    log_odds = np.log(odds)
    sureness = np.minimum(log_odds / (TORN * log_odds.mean() + 1e-9), 1)
    return columns.ravel(), np.concatenate([1 + sureness, 1 - sureness]) / 2


@njit(cache=True, nogil=True)
def _two_likeliest(proba: Array) -> tuple[Array, Array]:
    columns, odds = np.empty((2, len(proba)), np.int64), np.empty(len(proba), np.float32)
    for i in range(len(proba)):
        first, second = (0, 1) if proba[i, 0] >= proba[i, 1] else (1, 0)
        for column in range(2, proba.shape[1]):
            if proba[i, column] > proba[i, second]:
                first, second = (column, first) if proba[i, column] > proba[i, first] else (first, column)
        columns[0, i], columns[1, i] = first, second
        odds[i] = (proba[i, first] + 0.02) / (proba[i, second] + 0.02)
    return columns, odds
