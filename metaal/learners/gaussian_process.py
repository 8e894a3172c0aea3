"""The algebra of Gaussian process regression, for the learners and for the meta-features.

Equation numbers are those of Rasmussen and Williams (2006), "Gaussian Processes for Machine Learning".
The prior mean is zero, so subtract yours from the targets first.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack

from metaal.arrays import Array

JITTER = 1e-4
"""The share of each prior variance that is added to the noise, to cover the rounding of float32 kernels."""


@dataclass(frozen=True, eq=False)
class GaussianProcess:
    """A process that has been observed at some rows. The targets may have any number of columns.

    A `cross` kernel has a row for each observed row, and a column for each row that is asked about.
    """

    whitener: Array
    """The inverse of L, the Cholesky factor of the observed rows' kernel plus their noise."""

    @classmethod
    def observed(cls, kernel: Array, noise: Array | float) -> Self:
        """From the kernel among the observed rows, and each one's noise variance. It keeps the dtype."""
        noisy = kernel.astype(np.float64)
        noisy.flat[:: len(noisy) + 1] += noise + JITTER * kernel.diagonal()
        return cls(inverse_cholesky(noisy).astype(kernel.dtype, copy=False))

    def first(self, n: int) -> Self:
        """The process had only the first `n` rows been observed, whose factor is a corner of this one."""
        return type(self)(self.whitener[:n, :n])

    def coefficients(self, targets: Array) -> Array:
        """The weight of each observed row's kernel in the posterior mean: alpha in equation 2.27."""
        return self.whitener.T @ (self.whitener @ targets)

    def mean(self, cross: Array, targets: Array) -> Array:
        """The posterior mean (equation 2.25)."""
        return cross.T @ self.coefficients(targets)

    def whiten(self, cross: Array) -> Array:
        """v in algorithm 2.1. Its columns' dot products are the covariance that the observations explain."""
        return self.whitener @ cross

    def variance(self, prior: Array | float, cross: Array) -> Array:
        """The posterior variance, from the prior variance of each row asked about (equation 2.26)."""
        whitened = self.whiten(cross)
        return prior - np.einsum("ij,ij->j", whitened, whitened)

    def covariance(self, prior: Array, cross: Array) -> Array:
        """The posterior covariance between the first rows asked about and all of them (equation 2.24).

        `prior` is the kernel between the same two sets of rows, and so need not be square.
        """
        whitened = self.whiten(cross)
        return prior - whitened[:, : len(prior)].T @ whitened

    def precision(self) -> Array:
        """The inverse of the observed rows' kernel plus their noise."""
        return self.whitener.T @ self.whitener

    def left_out_variance(self) -> Array:
        """The variance of each observation given all the others, its noise included (equation 5.12)."""
        return 1 / np.einsum("ij,ij->j", self.whitener, self.whitener)

    def left_out_mean(self, targets: Array) -> Array:
        """The leave-one-out prediction of each observed row's targets (equation 5.12)."""
        errors = (self.coefficients(targets).T * self.left_out_variance()).T
        return targets - errors


def inverse_cholesky(matrix: Array) -> Array:
    """The lower triangular W for which `W.T @ W` is the inverse of a positive definite matrix."""
    if not len(matrix):
        return matrix
    return lapack.dtrtri(np.linalg.cholesky(matrix), lower=True)[0]
