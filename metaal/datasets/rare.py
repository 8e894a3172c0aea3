"""Tasks to practice finding on: any dataset of classes, with one of them made rare."""

from dataclasses import replace
from typing import Any

import numpy as np

from metaal.arrays import Array
from metaal.datasets.dataset import Dataset
from metaal.datasets.synthetic import synthetic_task
from metaal.jobs import Job
from metaal.learners.classes import sorted_classes
from metaal.spelling import class_key

RARE_SHARE = 0.15
"""The smaller of two classes is rare already if it has no more of the rows than this."""
LEAST_SHARE, MOST_SHARE = 0.005, 0.04
LEAST_ROWS = 8


def made_up_rare_task(rng: np.random.Generator, n_rows: int) -> Dataset:
    return with_rare_class(synthetic_task(rng, n_rows), rng)


def varied_rare_task(dataset: Dataset, rng: np.random.Generator, n_rows: int) -> Dataset:
    """Up to `n_rows` rows, with a rare class. One that is rare already is thinned half of the time."""
    sample = dataset.take(rng.permutation(len(dataset))[:n_rows])
    share = None if rng.random() < 0.5 else _random_share(rng)
    return with_rare_class(sample, rng, share)


def with_sought_class(dataset: Dataset, job: Job, rng: np.random.Generator) -> Dataset:
    """The class that the job seeks, and one for all other rows. A dataset that lacks it gets a rare one."""
    [find] = job.objective.classes
    keys = [class_key(str(name)) for name in dataset.class_names]
    if class_key(str(find)) in keys:
        return _two_classes(dataset, dataset.y == keys.index(class_key(str(find))), find)
    rare = with_rare_class(dataset, rng)
    return _two_classes(rare, rare.y == 1, find)


def with_rare_class(dataset: Dataset, rng: np.random.Generator, share: float | None = None) -> Dataset:
    """Two classes, of which number 1 is rare: the one that was already, or else any, thinned to `share`.

    Without a share, a class that was rare stays whole, and another gets 0.5 to 4% of the rows.
    """
    counts = np.bincount(dataset.y)
    if len(counts) == 2 and 0 < counts.min() <= RARE_SHARE * len(dataset):
        relevant, share = dataset.y == counts.argmin(), share or RARE_SHARE
    else:
        # By the root of its size, a class is seldom too small, and seldom leaves too few other rows.
        weights = np.sqrt(counts * (len(dataset) - counts)) + 1e-9
        relevant = dataset.y == rng.choice(len(counts), p=weights / weights.sum())
        share = share or _random_share(rng)
    n_kept = max(round(share / (1 - share) * (~relevant).sum()), LEAST_ROWS)
    dropped = rng.permutation(np.flatnonzero(relevant))[n_kept:]
    binary = replace(dataset, y=relevant.astype(np.intp), classes=["other", "rare"], suggestions=None)
    return binary.take(np.delete(np.arange(len(dataset)), dropped))


def _random_share(rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(LEAST_SHARE), np.log(MOST_SHARE))))


def _two_classes(dataset: Dataset, relevant: Array, find: Any) -> Dataset:
    other = f"not {find}" if isinstance(find, str) else type(find)(not find)
    classes = sorted_classes([find, other])
    y = np.where(relevant, classes.index(find), classes.index(other))
    return replace(dataset, y=y, classes=classes, suggestions=None)
