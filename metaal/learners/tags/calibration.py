"""From scores to probabilities, and from those to decisions, for tags that may have few examples."""

import numpy as np
from scipy.special import expit, logit

from metaal.arrays import Array

USUAL_SLOPE, SLOPE_PRECISION = 1.3, 3.0
USUAL_TAGS_PER_ROW = 1.5
NEWTON_STEPS = 8


def fit_platt(scores: Array, Y: Array, is_telling: Array) -> tuple[float, Array]:
    """Platt scaling of standardized scores, with one slope for all tags and an intercept for each.

    The slope is fitted to the tags that are `is_telling`. Each intercept has a standard normal prior around
    the value that gives the tag its share of the labels.
    """
    rates = _smoothed_rates(Y)
    slope, intercepts = USUAL_SLOPE, logit(rates)
    for _ in range(NEWTON_STEPS):
        # A wider spread of logits raises a rare tag's mean probability, so its intercept must be lower.
        expected = logit(rates) - 0.4 * slope * (1 - 2 * rates)
        proba = expit(slope * scores + intercepts)
        gradients = (Y - proba).sum(0) - (intercepts - expected)
        intercepts = intercepts + (gradients / ((proba * (1 - proba)).sum(0) + 1)).clip(-1, 1)

        proba, telling = expit(slope * scores + intercepts), scores * is_telling
        gradient = np.vdot(Y - proba, telling) - SLOPE_PRECISION * (slope - USUAL_SLOPE)
        curvature = np.vdot(proba * (1 - proba), telling**2) + SLOPE_PRECISION
        slope = max(slope + float(np.clip(gradient / curvature, -1, 1)), 0.1)
    return slope, intercepts


def f1_thresholds(proba: Array) -> Array:
    """For each tag, the probability above which to predict it, given those of a sample of the pool.

    The threshold that maximizes F1 is half of that F1 (Lipton et al. 2014). A common tag counts most for
    the micro average, and takes the F1 of all tags together; a rare one takes its own.
    """
    sizes = proba.sum(0) / proba.sum(0).mean()
    micro_share = sizes / (sizes + 1)
    micro, own = _best_expected_f1(proba.reshape(-1, 1)), _best_expected_f1(proba)
    return (micro_share * micro + (1 - micro_share) * own) / 2


def _best_expected_f1(proba: Array) -> Array:
    """Of each column, over the number of its likeliest rows that are predicted."""
    hits = np.sort(proba, axis=0)[::-1].cumsum(0)
    predicted = np.arange(1, len(proba) + 1)[:, None]
    return (2 * hits / (predicted + hits[-1])).max(0)


def _smoothed_rates(Y: Array) -> Array:
    """Each tag's share of the rows, as if it had been seen once more at the rate of all tags."""
    n_rows, n_tags = Y.shape
    overall = (Y.sum() + min(USUAL_TAGS_PER_ROW, n_tags / 2)) / (Y.size + n_tags)
    return (Y.sum(0) + 1) / (n_rows + 1 / overall)
