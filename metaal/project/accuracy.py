"""Accuracy, with a 95% interval, from a random sample that the model was not trained on."""

from dataclasses import dataclass
from math import ceil, floor, log

from scipy.optimize import brentq
from scipy.special import betaincinv, betaln, xlog1py, xlogy

RISK = 0.05
# Any prior gives a valid sequence. This one makes it narrowest near the accuracies that people aim for.
PRIOR = 5.0, 1.0


@dataclass(frozen=True)
class Accuracy:
    """How often the model is right on the rows that are left."""

    estimate: float
    low: float
    high: float
    audited: int
    """The size of the sample."""
    new_data_low: float
    new_data_high: float
    """The interval for new data from the same source, which has hard rows that are no longer left here."""


def estimate_accuracy(correct: int, audited: int, *, left: int, trained: int, watched: bool) -> Accuracy:
    """The accuracy on `left` rows, from `audited` others that were drawn at random from among them.

    Args:
        trained: How many rows the model was trained on. Its accuracy on their like is unknown.
        watched: Whether labeling stops once the interval looks good, which breaks an ordinary interval.
    """
    estimate = correct / audited
    # The rows that are left are a sample too, and when they are few their accuracy strays as well.
    worth = audited * left / (audited + left)
    low, high = (anytime_interval if watched else exact_interval)(estimate * worth, (1 - estimate) * worth)
    low, high = floor(low * left) / left, ceil(high * left) / left
    gone = trained / (trained + audited + left)
    return Accuracy(estimate, low, high, audited, (1 - gone) * low, (1 - gone) * high + gone)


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
    bar = betaln(PRIOR[0] + right, PRIOR[1] + wrong) - betaln(*PRIOR) + log(RISK)

    def lead(accuracy: float) -> float:
        return float(xlogy(right, accuracy) + xlog1py(wrong, -accuracy) - bar)

    best, tiny = right / (right + wrong), 1e-12
    low = brentq(lead, tiny, best) if lead(tiny) < 0 else 0.0
    high = brentq(lead, best, 1 - tiny) if lead(1 - tiny) < 0 else 1.0
    return low, high
