"""Rules that judge a row by what its label would do to a linear last layer."""

import numpy as np

from metaal.arrays import Array, Rows, top_two
from metaal.points import Points, dots, narrowed
from metaal.pool import Pool
from metaal.rules.choosing import best, draw, model_of, needs_model, taken_rows
from metaal.rules.geometry import input_points


@needs_model
def badge(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """k-means++ seeding among the loss gradients for the predicted labels, starting from the largest."""
    rows = np.concatenate([pool.open, pool.pending])
    residuals = pool.proba(rows).astype(np.float32)
    residuals[np.arange(len(rows)), residuals.argmax(1)] -= 1
    errors, features = Points.of(residuals), _last_layer(pool, rows)
    norms, gaps = errors.norms * features.norms, np.full(len(rows), np.inf, np.float32)

    def take(position: int) -> None:
        # A gradient is the outer product of error and features, so its dot products need no gradient.
        products = dots(errors.X[[position]], errors.X)[0] * dots(features.X[[position]], features.X)[0]
        np.minimum(gaps, np.abs(norms + norms[position] - 2 * products), out=gaps)

    for position in range(pool.n_open, len(rows)):
        take(position)
    picked = [draw(gaps[: pool.n_open], [], rng) if len(pool.pending) else best(norms.copy(), [], rng)]
    while len(picked) < n:
        take(picked[-1])
        picked.append(draw(gaps[: pool.n_open], picked, rng))
    return pool.open[picked]


@needs_model
def bait(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """The batch that most lowers the Fisher bound on the pool's error: add twice too many, then drop half.

    The information is that of the predicted class against the rest, which for two classes is exact.
    """
    rows = np.concatenate([pool.open, taken_rows(pool)])
    confidence = top_two(pool.proba(rows))[0].clip(0, 1)
    vectors = narrowed(_last_layer(pool, rows).X).astype(float)
    vectors *= np.sqrt(2 * confidence * (1 - confidence))[:, None]
    candidates, taken = np.split(vectors, [pool.n_open])
    known = np.eye(vectors.shape[1]) + taken.T @ taken / (len(taken) + n)
    fisher = vectors.T @ vectors / len(vectors)
    design = _Design(candidates * np.sqrt(n / (len(taken) + n)), np.linalg.inv(known), fisher)
    picked: list[int] = []
    while len(picked) < min(2 * n, pool.n_open):
        picked.append(best(design.gains(+1), picked, rng))
        design.change(picked[-1], +1)
    design, dropped = _Design(design.vectors[picked], design.inverse, fisher), list[int]()
    while len(picked) - len(dropped) > n:
        dropped.append(best(design.gains(-1), dropped, rng))
        design.change(dropped[-1], -1)
    return pool.open[np.delete(picked, dropped)]


class _Design:
    """Tracks how adding or removing each vector v changes trace(inverse @ fisher), by rank-one updates."""

    def __init__(self, vectors: Array, inverse: Array, fisher: Array) -> None:
        self.vectors, self.inverse, self.fisher = vectors, inverse, fisher
        solved = vectors @ inverse
        self.leverage = np.einsum("ij,ij->i", solved, vectors)
        self.influence = np.einsum("ij,ij->i", solved @ fisher, solved)

    def gains(self, sign: int) -> Array:
        return self.influence / (sign + self.leverage)

    def change(self, position: int, sign: int) -> None:
        u, weight = self.inverse @ self.vectors[position], 1 / (sign + self.leverage[position])
        along, across = self.vectors @ u, self.vectors @ (self.inverse @ (self.fisher @ u))
        self.influence += weight * along * (weight * along * (u @ self.fisher @ u) - 2 * across)
        self.leverage -= weight * along**2
        self.inverse = self.inverse - weight * np.outer(u, u)


def _last_layer(pool: Pool, rows: Rows) -> Points:
    """What a network feeds its last layer. For any other model, the rows themselves."""
    model = model_of(pool)
    if not hasattr(model.estimator, "embed"):
        return input_points(pool, rows, centered=False)[0]
    parts = [model.estimator.embed(model.inputs(pool.data, part)) for part in pool.data.chunks(rows)]
    return Points.of(np.concatenate(parts))
