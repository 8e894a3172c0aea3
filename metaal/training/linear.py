"""A linear policy from trials, by ridge regression. It suits learners so slow that trials are few."""

import numpy as np

from metaal.arrays import Array
from metaal.policies import Policy
from metaal.policies.terms import Linear, Term
from metaal.training.trials import contender_scores, group_sums, with_one_linear

PENALTY = 600.0
"""One over the prior variance of a standardized weight: a feature usually explains very little of a gain."""


def linear_for_gains(start: Policy, trials: list[Array]) -> list[Term]:
    """A weight for each feature, and one for the score of `start`, which stays only as far as it helps."""
    features, members, gains = trials
    start_scores = contender_scores(start, features)
    columns = [start_scores, *np.moveaxis(features, 2, 0)]
    sums = np.column_stack([group_sums(column.astype(float), members).ravel() for column in columns])
    spreads = sums.std(0)
    varies = spreads > 1e-4
    if not varies.any() or not gains.any():
        return start.terms

    standardized, weights = sums[:, varies] / spreads[varies], np.zeros(len(columns))
    gram = standardized.T @ standardized + PENALTY * np.eye(varies.sum())
    weights[varies] = np.linalg.solve(gram, standardized.T @ gains.ravel()) / spreads[varies]
    # Only the order of the scores matters, but PPO, which may go on from here, samples by their size.
    weights *= max(spreads[0], 1) / (sums @ weights).std()
    kept = [term.scaled(float(weights[0])) for term in start.terms]
    return with_one_linear([*kept, Linear(weights=weights[1:].tolist())])
