"""Gaussian processes over a context's points, given where its anchors are."""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array
from metaal.features import shared
from metaal.features.classes.context import ClassContext, Pairs
from metaal.learners.gaussian_process import GaussianProcess

NOISE = 0.2


class Process(NamedTuple):
    covariance: Array
    """The posterior's, between each candidate and each reference row."""
    noise: Array
    """Of each candidate's label."""
    observed: GaussianProcess
    anchors: Array
    """The kernel from each anchor to each point."""


@shared
def smooth_process(context: ClassContext) -> Process:
    noise = np.full(len(context.points), NOISE, np.float32)
    return _conditioned(context, context.focused_distances.similarities(), noise)


@shared
def linear_process(context: ClassContext) -> Process:
    """As in logistic regression's Laplace approximation, a label says more where the model is torn."""
    curvature = np.maximum(context.first * context.second, 0.01)
    noise = 1 / (2 * min(context.points.shape[1], 64) * curvature)
    return _conditioned(context, context.linear_kernel, noise)


def _conditioned(context: ClassContext, kernel: Pairs, noise: Array) -> Process:
    observed = GaussianProcess.observed(kernel.anchors[:, context.anchors], noise[context.anchors])
    covariance = observed.covariance(kernel.between, kernel.anchors[:, context.references])
    return Process(covariance, noise[context.candidates], observed, kernel.anchors)
