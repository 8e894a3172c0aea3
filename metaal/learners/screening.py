"""The default learner for finding rows: a linear support vector machine that refits in milliseconds."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from metaal.arrays import Array, Matrix, column_scales
from metaal.compiled import compiled
from metaal.errors import MetaalError
from metaal.storage import storable

MAX_EPOCHS = 50
TOLERANCE = 0.02
"""Of the largest error in a row's margin."""
MIN_SLOPE, MAX_SLOPE = 2.0, 20.0
"""Of the log odds against the margin. The floor keeps the ranking where the labels show no signal yet."""


@storable("screening_svm")
@dataclass(eq=False)
class ScreeningSVM:
    """A linear SVM with the squared hinge loss, which sets one rare class against all others.

    It doesn't tell the others apart: they share the rest of the probability by how common they are.

    Args:
        C: The cost of a wrong margin, for rows of length 1. Longer rows are scaled down to that.
        ratio: How many times as much the relevant rows weigh, all together, as the others.
        relevant: The rare class. By default, the last.
    """

    C: float = 0.11
    ratio: float = 9.8
    relevant: Any = None

    seeks_one_class = True

    def fit(self, X: Matrix, y: Any) -> Self:
        self.classes_, numbers, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.is_relevant_ = self.classes_ == (self.classes_[-1] if self.relevant is None else self.relevant)
        if len(self.classes_) < 2 or not self.is_relevant_.any():
            raise MetaalError("ScreeningSVM needs a relevant row and another one.")
        relevant = self.is_relevant_[numbers]
        self.shares_ = np.where(self.is_relevant_, 0, counts / (~relevant).sum())
        if sparse.issparse(X):
            self.coef_, self.intercept_, left_out_margins = self._solve(X.tocsr(), relevant)
        else:
            center, scales = X.mean(0), column_scales(X)
            weights, intercept, left_out_margins = self._solve(_as_sparse((X - center) / scales), relevant)
            self.coef_ = weights / scales
            self.intercept_ = intercept - float(self.coef_ @ center)
        self.slope_, self.offset_ = _log_odds_line(left_out_margins, relevant)
        return self

    def decision_function(self, X: Matrix) -> Array:
        """The margin of each row: the higher, the likelier it is relevant."""
        return X @ self.coef_ + self.intercept_

    def predict_proba(self, X: Matrix) -> Array:
        log_odds = self.slope_ * self.decision_function(X).astype(np.float64)[:, None] + self.offset_
        return expit(log_odds) * self.is_relevant_ + expit(-log_odds) * self.shares_

    def predict(self, X: Matrix) -> Array:
        return self.classes_[self.predict_proba(X).argmax(1)]

    def _solve(self, rows: Matrix, relevant: Array) -> tuple[Array, float, Array]:
        """The weights, the intercept, and about what each row's margin would be had it been left out."""
        values, signs = rows.data.astype(np.float32, copy=False), np.where(relevant, 1.0, -1.0)
        norms = sparse.csr_array((values**2, rows.indices, rows.indptr), rows.shape).sum(1)
        typical_norm = float(norms.mean()) or 1.0
        shares = np.where(relevant, self.ratio / relevant.sum(), 1 / (~relevant).sum())
        costs = self.C * shares / shares.mean() / typical_norm
        weights = np.zeros(rows.shape[1], np.float32)
        duals = _dual_descent(values, rows.indices, rows.indptr, norms, typical_norm, signs, costs, weights)
        intercept = typical_norm * float(duals @ signs)
        # Taking away a row's own pull is the estimate of Jaakkola and Haussler (1999).
        return weights, intercept, rows @ weights + intercept - duals * signs * norms


def _as_sparse(X: Array) -> Matrix:
    """With the zeros stored too, which is much quicker than finding them."""
    n_rows, width = X.shape
    columns, starts = np.tile(np.arange(width, dtype=np.int32), n_rows), np.arange(n_rows + 1, dtype=np.int32)
    return sparse.csr_matrix((X.ravel(), columns, width * starts), X.shape)


def _log_odds_line(margins: Array, relevant: Array) -> tuple[float, float]:
    """The slope and offset that turn a margin into log odds, as in Platt's scaling.

    The slope is that of linear discriminant analysis. The offset makes the odds of the irrelevant rows add
    up to the number of relevant ones, as true odds do.
    """
    high, low = margins[relevant].mean(), margins[~relevant].mean()
    variance = np.var(margins - np.where(relevant, high, low)) + 1e-9
    slope = np.clip((high - low) / variance, MIN_SLOPE, MAX_SLOPE)
    offset = np.log(relevant.sum()) - np.logaddexp.reduce(slope * margins[~relevant])
    return float(slope), float(offset)


@compiled(fastmath=True)
def _dual_descent(
    values: Array,
    columns: Array,
    starts: Array,
    norms: Array,
    bias_norm: float,
    signs: Array,
    costs: Array,
    weights: Array,
) -> Array:
    """Fills `weights` and returns the dual variables, by algorithm 1 of Hsieh et al. (2008).

    The rows are in CSR form. The intercept is the weight of a constant column whose square is `bias_norm`.
    """
    n = len(signs)
    duals, intercept = np.zeros(n), 0.0
    for epoch in range(MAX_EPOCHS):
        largest_error = 0.0
        for i in _scrambled(n, epoch):
            row_values, row_columns = values[starts[i] : starts[i + 1]], columns[starts[i] : starts[i + 1]]
            margin = np.float32(intercept)
            for place in range(len(row_values)):
                margin += row_values[place] * weights[np.uint32(row_columns[place])]
            gradient = signs[i] * margin - 1 + duals[i] / (2 * costs[i])
            curvature = norms[i] + bias_norm + 1 / (2 * costs[i])
            step = max(-gradient / curvature, -duals[i])
            if step == 0:
                continue
            largest_error = max(largest_error, abs(step) * curvature)
            duals[i] += step
            intercept += step * signs[i] * bias_norm
            pull = np.float32(step * signs[i])
            for place in range(len(row_values)):
                weights[np.uint32(row_columns[place])] += pull * row_values[place]
        if largest_error < TOLERANCE:
            break
    return duals


@compiled()
def _scrambled(n: int, epoch: int) -> Array:
    """The numbers below `n`, in another order for each epoch, which speeds up the descent."""
    stride = (1_000_000_007, 1_000_000_009, 1_000_000_021, 1_000_000_033)[epoch % 4]
    return (np.arange(n) + epoch) * stride % n
