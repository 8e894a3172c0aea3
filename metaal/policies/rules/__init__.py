"""The hand-written strategies."""

from metaal.arrays import TaskKind
from metaal.pool import Strategy


def random(pool, n, rng):  # type: ignore[no-untyped-def]
    return pool.sample(n, rng)


RULES: dict[TaskKind, dict[str, Strategy]] = {
    "classification": {"random": random},
    "regression": {"random": random},
}
REGRESSION_DEFAULT = "random"
