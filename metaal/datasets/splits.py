"""One simulated labeling job: a pool with hidden answers, a test set, and what may be wrong with the pool."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metaal.arrays import Array, TaskKind
from metaal.datasets.dataset import Dataset
from metaal.errors import MetaalError, unknown


@dataclass(frozen=True, eq=False)
class Split:
    X: Array
    y: Array
    """What the simulated labeler answers."""
    junk: Array
    """A mask of the rows that the labeler rejects."""
    X_test: Array
    y_test: Array

    def batch_sizes(self, budget: int, batch_size: int) -> list[int]:
        """Of each round, until the budget or the pool is spent."""
        budget = min(budget, len(self.y))
        return [min(batch_size, budget - spent) for spent in range(0, budget, batch_size)]


def split_dataset(
    task: Dataset,
    seed: int,
    pool_size: int = 2000,
    test_size: int = 1000,
    flaw: str = "none",
    test_share: float = 1 / 3,
) -> Split:
    """Hold out a share of the rows, or `test_size` if that is fewer. A flaw leaves the test set as it is."""
    if flaw not in FLAWS:
        raise unknown("flaw", flaw, FLAWS)
    check_flaw(flaw, task.kind)
    rng = np.random.default_rng(seed)
    order, n_test = rng.permutation(len(task.y)), min(test_size, int(len(task.y) * test_share + 1e-6))
    test, pool = order[:n_test], order[n_test : n_test + pool_size]
    sound = Split(task.X[pool], task.y[pool], np.zeros(len(pool), bool), task.X[test], task.y[test])
    return FLAWS[flaw](sound, rng)


def check_flaw(flaw: str, task: TaskKind) -> None:
    if task == "regression" and flaw not in ("none", "junk", "copies"):
        raise MetaalError(f"The flaw {flaw!r} is about classes. For regression, choose junk or copies.")


def with_junk(split: Split, rng: np.random.Generator) -> Split:
    """10 to 40% of the rows come from one to three foreign sources, each scrambled and moved."""
    X, center, spread = split.X.copy(), split.X.mean(0), split.X.std(0)
    junk = rng.random(len(X)) < rng.uniform(0.1, 0.4)
    for rows in np.array_split(np.flatnonzero(junk), rng.integers(1, 4)):
        shift = rng.uniform(0.5, 1.5) * spread * rng.normal(size=len(spread))
        X[rows] = center + shift + rng.uniform(0.5, 1.5) * rng.permuted(split.X - center, axis=0)[rows]
    return replace(split, X=X, junk=junk)


def with_copies(split: Split, rng: np.random.Generator) -> Split:
    """Each row is a slightly changed copy of one of a few originals, which has 3 to 8 on average."""
    originals = rng.integers(max(2, len(split.y) // int(rng.integers(3, 9))), size=len(split.y))
    jitter = rng.uniform(0.005, 0.05) * split.X.std(0) * rng.normal(size=split.X.shape)
    return replace(split, X=(split.X[originals] + jitter).astype(split.X.dtype), y=split.y[originals])


def with_wrong_answers(split: Split, rng: np.random.Generator) -> Split:
    """5 to 25% of the answers name another class."""
    classes, numbers = np.unique(split.y, return_inverse=True)
    wrong = rng.random(len(numbers)) < rng.uniform(0.05, 0.25)
    offsets = rng.integers(1, max(2, len(classes)), len(numbers))
    return replace(split, y=classes[(numbers + wrong * offsets) % len(classes)])


def with_rare_classes(split: Split, rng: np.random.Generator) -> Split:
    """Half of the classes keep only 5 to 20% of their rows."""
    classes = np.unique(split.y)
    thinned = np.isin(split.y, rng.choice(classes, len(classes) // 2, replace=False))
    kept = ~thinned | (rng.random(len(split.y)) < rng.uniform(0.05, 0.2))
    return replace(split, X=split.X[kept], y=split.y[kept], junk=split.junk[kept])


FLAWS: dict[str, Callable[[Split, np.random.Generator], Split]] = {
    "none": lambda split, rng: split,
    "junk": with_junk,
    "copies": with_copies,
    "noisy": with_wrong_answers,
    "rare": with_rare_classes,
}
