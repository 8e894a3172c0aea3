"""What a row's labels would teach about the rest of the pool, and how new its parts are.

The variance that labeling part i takes from part j is `covariance_ij ** 2 / (variance_i + noise)`, as in
Cohn (1996), "Neural Network Exploration Using Optimal Experiment Design".
"""

import numpy as np

from metaal.arrays import Array
from metaal.features import Group, shared
from metaal.features.parts.context import PartContext
from metaal.features.parts.process import NOISE, part_process

VARIANCE = Group("variance", "would teach much about similar rows")
NOVELTY = Group("novelty", "unlike what is labeled")


@VARIANCE.feature(follows_picks=True)
def variance_reduction(context: PartContext) -> Array:
    """The variance that the row's parts would take from the pool's doubtful parts, per cost."""
    process = part_process(context)
    covariance = process.to_references(process.covariance)
    gains = np.einsum("ij,ij->i", covariance, covariance) / (process.variance + NOISE)
    return context.per_cost(process.probes.sums(gains))


@VARIANCE.feature(follows_picks=True)
def matched_reduction(context: PartContext) -> Array:
    """The same, as far as the two parts are in doubt about the same classes, and those are scarce."""
    process = part_process(context)
    covariance = process.to_references(process.covariance)
    gains = np.einsum("ij,ij,ij->i", covariance, covariance, _shared_doubt(context))
    return context.per_cost(process.probes.sums(gains / (process.variance + NOISE)))


@VARIANCE.feature()
def density(context: PartContext) -> Array:
    """The log of the similarity of the row's doubtful parts to the pool's, relative to the mean."""
    process = part_process(context)
    densities = np.square(process.to_references(process.prior)).sum(1)
    return np.log(_by_doubt(context, densities) / (densities.sum() / max(len(densities), 1) + 1e-9) + 0.05)


@NOVELTY.feature(follows_picks=True)
def variance(context: PartContext) -> Array:
    """The log of the process's variance at the row's doubtful parts."""
    return np.log(_by_doubt(context, part_process(context).variance) + 0.02) + 1


@NOVELTY.feature(follows_picks=True)
def redundancy(context: PartContext) -> Array:
    """The root of the share of that variance which the picks of this batch have already taken."""
    process = part_process(context)
    return 2 * np.sqrt(_by_doubt(context, 1 - process.variance / process.first_variance).clip(0))


@shared
def _shared_doubt(context: PartContext) -> Array:
    """Shape (probes, references). A reference's own doubt is already in its chance of being drawn."""
    process = part_process(context)
    shares = process.references.variances * context.survey.scarcity
    shares /= shares.sum(1, keepdims=True) + 1e-9
    return (process.probes.variances * context.survey.scarcity) @ shares.T


def _by_doubt(context: PartContext, values: Array) -> Array:
    """Each candidate's mean of a value of its probes, weighted by their doubt; without any, the usual one."""
    probes = part_process(context).probes
    doubts = probes.variances.sum(1) + 1e-6
    means = probes.sums(doubts * values) / (probes.sums(doubts) + 1e-12)
    return np.where(probes.lengths > 0, means, values.sum() / max(len(values), 1))
