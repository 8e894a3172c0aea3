"""One simulated labeling job: a pool with hidden answers, a test set, and what may be wrong with the pool."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from metaal.arrays import Array, Rows
from metaal.datasets.dataset import Dataset


@dataclass(frozen=True, eq=False)
class Split:
    pool: Dataset
    """Its labels are what the simulated labeler answers."""
    test: Dataset
    junk: Array
    """A mask of the rows of the pool that the labeler rejects."""


def split_dataset(
    dataset: Dataset,
    seed: int,
    pool_size: int = 2000,
    test_size: int = 1000,
    flaw: str = "none",
    test_share: float = 1 / 3,
) -> Split:
    """Hold out a share of the rows, or `test_size` if that is fewer. A flaw leaves the test set as it is."""
    rng = np.random.default_rng(seed)
    test, pool = two_parts(dataset, min(test_size, int(len(dataset) * test_share + 1e-6)), rng)
    pool = pool[:pool_size]
    sound = Split(dataset.take(pool), dataset.take(test), np.zeros(len(pool), bool))
    return FLAWS[flaw](sound, rng)


def two_parts(dataset: Dataset, size: int, rng: np.random.Generator) -> tuple[Rows, Rows]:
    """About `size` rows and the rest, each in random order, with no group in both."""
    order = rng.permutation(len(dataset))
    if dataset.groups is None or size == 0:
        return order[:size], order[size:]
    _, groups, sizes = np.unique(dataset.groups, return_inverse=True, return_counts=True)
    shuffled = rng.permutation(len(sizes))
    n_first = 1 + np.abs(np.cumsum(sizes[shuffled])[:-1] - size).argmin()
    is_first = np.isin(groups[order], shuffled[:n_first])
    return order[is_first], order[~is_first]


def with_junk(split: Split, rng: np.random.Generator) -> Split:
    """10 to 40% of the rows come from one to three foreign sources, each scrambled and moved."""
    sound = split.pool.X
    X, center, spread = sound.copy(), sound.mean(0), sound.std(0)
    junk = rng.random(len(X)) < rng.uniform(0.1, 0.4)
    for rows in np.array_split(np.flatnonzero(junk), rng.integers(1, 4)):
        shift = rng.uniform(0.5, 1.5) * spread * rng.normal(size=len(spread))
        X[rows] = center + shift + rng.uniform(0.5, 1.5) * rng.permuted(sound - center, axis=0)[rows]
    return replace(split, pool=replace(split.pool, X=X), junk=junk)


def with_copies(split: Split, rng: np.random.Generator) -> Split:
    """Each row is a slightly changed copy of one of a few originals, which has 3 to 8 on average."""
    X = split.pool.X
    copies = split.pool.take(rng.integers(max(2, len(X) // int(rng.integers(3, 9))), size=len(X)))
    jitter = rng.uniform(0.005, 0.05) * X.std(0) * rng.normal(size=X.shape)
    return replace(split, pool=replace(copies, X=(copies.X + jitter).astype(X.dtype)))


def with_wrong_answers(split: Split, rng: np.random.Generator) -> Split:
    """5 to 25% of the answers name another class."""
    classes, numbers = np.unique(split.pool.y, return_inverse=True)
    wrong = rng.random(len(numbers)) < rng.uniform(0.05, 0.25)
    offsets = rng.integers(1, max(2, len(classes)), len(numbers))
    return replace(split, pool=replace(split.pool, y=classes[(numbers + wrong * offsets) % len(classes)]))


def with_rare_classes(split: Split, rng: np.random.Generator) -> Split:
    """Half of the classes keep only 5 to 20% of their rows."""
    y = split.pool.y
    classes = np.unique(y)
    thinned = np.isin(y, rng.choice(classes, len(classes) // 2, replace=False))
    kept = np.flatnonzero(~thinned | (rng.random(len(y)) < rng.uniform(0.05, 0.2)))
    return replace(split, pool=split.pool.take(kept), junk=split.junk[kept])


FLAWS: dict[str, Callable[[Split, np.random.Generator], Split]] = {
    "none": lambda split, rng: split,
    "junk": with_junk,
    "copies": with_copies,
    "noisy": with_wrong_answers,
    "rare": with_rare_classes,
}
