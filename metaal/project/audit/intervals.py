"""95% intervals from a random sample."""

from collections.abc import Callable
from math import ceil, floor, log

import numpy as np
from scipy.special import betaincinv, betaln, stdtrit, xlog1py, xlogy

from metaal.arrays import Array

RISK = 0.05
# Any prior gives a valid sequence. This one makes it narrowest near the accuracies that people aim for.
PRIOR = 5.0, 1.0
JACKKNIFE_GROUPS = 50


def share_interval(
    right: int, wrong: int, unknown: int, *, left: float, watched: bool
) -> tuple[float, float]:
    """The share that is right among `left` rows, from others that were drawn at random from among them.

    People skip the rows that are hard, so the unknown ones count as wrong for the lower end and as right
    for the upper (Manski's worst-case bounds).

    Args:
        watched: Whether labeling stops once the interval looks good, which breaks an ordinary interval.
    """
    size, left = right + wrong + unknown, max(ceil(left), 1)
    if not size:
        return 0.0, 1.0
    # The rows that are left are a sample too, and when they are few their share strays as well.
    weight = left / (size + left)
    interval = anytime_interval if watched else exact_interval
    low, _ = interval(right * weight, (wrong + unknown) * weight)
    _, high = interval((right + unknown) * weight, wrong * weight)
    return floor(low * left) / left, ceil(high * left) / left


def without_part(low: float, high: float, part: float) -> tuple[float, float]:
    """The interval for what remains when a part of the rows, which may be any, is taken away."""
    return max((low - part) / (1 - part), 0.0), min(high / (1 - part), 1.0)


def with_part(low: float, high: float, part: float) -> tuple[float, float]:
    """The interval for a whole, of a part of which nothing is known."""
    return (1 - part) * low, (1 - part) * high + part


def exact_interval(right: float, wrong: float) -> tuple[float, float]:
    """Clopper and Pearson's interval, which holds for one look at the sample."""
    low = betaincinv(right, wrong + 1, RISK / 2) if right else 0
    high = betaincinv(right + 1, wrong, 1 - RISK / 2) if wrong else 1
    return float(low), float(high)


def anytime_interval(right: float, wrong: float) -> tuple[float, float]:
    """Robbins's confidence sequence, which holds at every size of a growing sample at once.

    It keeps each accuracy that a beta mixture of accuracies doesn't outdo 20 to 1 in likelihood. By Ville's
    inequality, the chance that the true one is ever so outdone is at most 1 in 20.
    """
    from scipy.optimize import brentq

    bar = betaln(PRIOR[0] + right, PRIOR[1] + wrong) - betaln(*PRIOR) + log(RISK)

    def lead(accuracy: float) -> float:
        return float(xlogy(right, accuracy) + xlog1py(wrong, -accuracy) - bar)

    best, tiny = right / (right + wrong), 1e-12
    low = brentq(lead, tiny, best) if lead(tiny) < 0 else 0.0
    high = brentq(lead, best, 1 - tiny) if lead(1 - tiny) < 0 else 1.0
    return low, high


def jackknife_interval(
    metric: Callable[[Array, Array], float], truth: Array, predicted: Array
) -> tuple[float, float, float]:
    """A metric with the ends of Tukey's jackknife interval.

    The interval is made for the logarithm of the gap to a perfect score, as that gap is skewed and never
    negative. A metric on which more is better is taken to be at least 0.
    """
    score, perfect = metric(truth, predicted), metric(truth, truth)
    n_groups = min(len(truth), JACKKNIFE_GROUPS)
    group = np.arange(len(truth)) % n_groups
    left_out = np.array([metric(truth[group != it], predicted[group != it]) for it in range(n_groups)])
    standard_error = np.sqrt((n_groups - 1) * left_out.var())
    if score == perfect:
        # With no error to go by, as many rows may be wrong as the sample could have missed.
        return score, perfect * exact_interval(len(truth), 0)[0], perfect
    factor = np.exp(stdtrit(n_groups - 1, 1 - RISK / 2) * standard_error / abs(score - perfect))
    low, high = sorted(perfect + (score - perfect) * it for it in (1 / factor, factor))
    return score, float(max(low, 0)), float(high)
