"""From trials to a policy: the one that training started from, plus what it misses of the measured gains."""

from collections.abc import Callable

import numpy as np

from metaal.arrays import Array
from metaal.policies import Policy
from metaal.policies.terms import Linear, Term

TRUST = 16.0
"""Trials don't show how later picks would react, so a policy that follows them alone does worse."""
CHECKED_SHARE, CHUNK = 0.1, 256
Regression = Callable[[Array, Array, Array], list[Term]]
"""Given the parts of stacked trials, returns terms whose `group_sums` predict the gains."""


def corrected(start: Policy, regression: Regression, trials: list[Array]) -> list[Term]:
    features, members, gains = trials
    scores = _scores(start, features)
    known = group_sums(scores, members)
    missed = gains - _slope(known, gains) * known
    n = int(len(gains) * CHECKED_SHARE) + 1
    terms = regression(features[n:], members[n:], missed[n:]) if len(gains) > n else []
    if not terms:
        return start.terms
    # After few trials most of a fit is noise, and fresh trials bear little of it out.
    predicted = group_sums(_scores(Policy(terms=terms), features[:n]), members[:n])
    borne_out = np.clip(_slope(predicted, missed[:n]), 0, 1)
    factor = float(TRUST * scores.std(1).mean() * borne_out)
    return _with_one_linear([*start.terms, *(term.scaled(factor) for term in terms if factor)])


def group_sums(scores: Array, members: Array) -> Array:
    """From a score for each contender to each group's sum, centered as the gains are."""
    sums = np.einsum("tgc,tc->tg", members, scores)
    return sums - sums.mean(1, keepdims=True)


def _scores(policy: Policy, features: Array) -> Array:
    chunks = (features[at : at + CHUNK].astype(np.float32) for at in range(0, len(features), CHUNK))
    parts = [policy.score(chunk.reshape(-1, chunk.shape[2])) for chunk in chunks]
    return np.hstack(parts, dtype=np.float32).reshape(features.shape[:2])


def _slope(predicted: Array, measured: Array) -> float:
    return float(np.vdot(predicted, measured) / (np.vdot(predicted, predicted) + 1e-9))


def _with_one_linear(terms: list[Term]) -> list[Term]:
    weights = [term.weights for term in terms if isinstance(term, Linear)]
    others: list[Term] = [term for term in terms if not isinstance(term, Linear)]
    return [Linear(weights=np.sum(weights, 0).tolist()), *others] if weights else others
