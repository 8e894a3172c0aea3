"""Logistic regression that fits a few hundred rows in well under a millisecond, for simulations."""

from typing import Any, Self

import numpy as np

from metaal.arrays import Array
from metaal.compiled import compiled
from metaal.storage import storable

MEMORY, MAX_STEPS, TOLERANCE = 6, 100, 2e-3


@storable("quick_logistic")
class QuickLogistic:
    """The model of scikit-learn's `LogisticRegression(C)`, to a looser tolerance, for dense rows."""

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: Array, y: Any) -> Self:
        self.classes_, numbers = np.unique(y, return_inverse=True)
        center = X.mean(0)
        rows = np.ones((len(X), X.shape[1] + 1), np.float32)
        rows[:, :-1] = X - center
        # Two softmax rows split one weight vector in halves, which would halve its penalty.
        penalty = (2 if len(self.classes_) == 2 else 1) / self.C
        weights = _minimize(rows, numbers, len(self.classes_), penalty)
        self.coef_ = weights[:, :-1]
        self.intercept_ = weights[:, -1] - self.coef_ @ center.astype(np.float32)
        return self

    def predict_proba(self, X: Array) -> Array:
        logits = self._logits(X)
        odds = np.exp(np.maximum(logits - logits.max(0), -60))
        return (odds / odds.sum(0)).T

    def predict(self, X: Array) -> Array:
        return self.classes_[self._logits(X).argmax(0)]

    def _logits(self, X: Array) -> Array:
        """Shape (classes, rows), since numpy reduces over a short last axis slowly."""
        return self.coef_ @ X.T + self.intercept_[:, None]


@compiled(fastmath=True)
def _loss_and_gradient(flat: Array, X: Array, y: Array, penalty: float) -> tuple[float, Array]:
    weights = flat.reshape(-1, X.shape[1])
    errors, loss = X @ weights.T, 0.0
    for i in range(len(X)):
        row, total = errors[i], np.float32(0)
        top = row.max()
        loss += top - row[y[i]]
        for c in range(len(row)):
            row[c] = np.exp(max(row[c] - top, np.float32(-30)))
            total += row[c]
        loss += np.log(total)
        row /= total
        row[y[i]] -= 1
    gradient = errors.T @ X
    for c in range(len(weights)):
        for j in range(X.shape[1] - 1):
            loss += 0.5 * penalty * weights[c, j] ** 2
            gradient[c, j] += penalty * weights[c, j]
    return loss, gradient.ravel()


@compiled(fastmath=True)
def _descent(gradient: Array, moves: Array, changes: Array, step: int) -> Array:
    """The L-BFGS direction, from the last few moves and the changes of gradient that they caused."""
    direction, shares = -gradient, np.zeros(MEMORY, np.float32)
    if step == 0:
        return direction / np.sqrt(gradient @ gradient)
    first, last = max(0, step - MEMORY), (step - 1) % MEMORY
    for past in range(step - 1, first - 1, -1):
        k = past % MEMORY
        shares[k] = moves[k] @ direction / (moves[k] @ changes[k])
        direction -= shares[k] * changes[k]
    direction *= moves[last] @ changes[last] / (changes[last] @ changes[last])
    for past in range(first, step):
        k = past % MEMORY
        direction += (shares[k] - changes[k] @ direction / (moves[k] @ changes[k])) * moves[k]
    return direction


@compiled(fastmath=True)
def _minimize(X: Array, y: Array, n_classes: int, penalty: float) -> Array:
    weights = np.zeros(n_classes * X.shape[1], np.float32)
    moves = np.zeros((MEMORY, len(weights)), np.float32)
    changes = np.zeros_like(moves)
    loss, gradient = _loss_and_gradient(weights, X, y, penalty)
    for step in range(MAX_STEPS):
        if gradient @ gradient < TOLERANCE**2 * len(X) ** 2:
            break
        move = _descent(gradient, moves, changes, step)
        for _ in range(30):
            new_loss, new_gradient = _loss_and_gradient(weights + move, X, y, penalty)
            if new_loss < loss:
                break
            move *= np.float32(0.3)
        if new_loss >= loss or move @ (new_gradient - gradient) < 1e-12:
            break
        moves[step % MEMORY], changes[step % MEMORY] = move, new_gradient - gradient
        weights, loss, gradient = weights + move, new_loss, new_gradient
    return weights.reshape(n_classes, -1)
