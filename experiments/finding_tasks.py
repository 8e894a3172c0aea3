"""The finding jobs that the other finding_*.py scripts share, and how they are read."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import metaal
from metaal.data import Data

MAX_ROWS = 3000
"""Of a table's other classes."""
MAX_TEXTS = 2400
LEAST_OTHER_ROWS = 990
"""So that a class of 1% has ten rows."""


@dataclass(frozen=True)
class Task:
    kind: str
    name: str
    seed: int
    data: Data
    y: np.ndarray
    """1 for the relevant rows."""


def reviews(folder, seeds, kept=(None,)):
    """Each review whole or, for each number in `kept`, with only so many of its relevant records."""
    for name, data, labels in _encoded(Path(folder) / "screening", max_rows=None):
        y = labels.astype(int)
        for n_relevant in kept:
            for seed in range(seeds):
                dropped = np.random.default_rng(seed).permutation(np.flatnonzero(y))[n_relevant or len(y) :]
                yield _task("reviews", name, seed, data, y, np.delete(np.arange(len(y)), dropped))


def rare_classes(folder, kind, seeds, shares=(0.01,)):
    """For each seed a random class of each table or set of texts, thinned to one of `shares`."""
    subfolder, max_rows = {"tables": ("tabular", 2 * MAX_ROWS), "texts": ("text", MAX_TEXTS)}[kind]
    for name, data, labels in _encoded(Path(folder) / subfolder, max_rows):
        classes, counts = np.unique(labels, return_counts=True)
        usable = classes[(counts >= 15) & (len(labels) - counts >= LEAST_OTHER_ROWS)]
        for seed in range(seeds if len(usable) else 0):
            rng = np.random.default_rng([seed, *name.encode()])
            share = rng.choice(shares)
            y = (labels == rng.choice(usable)).astype(int)
            others = rng.permutation(np.flatnonzero(y == 0))[:MAX_ROWS]
            relevant = rng.permutation(np.flatnonzero(y))[: round(len(others) * share / (1 - share))]
            yield _task(kind, name, seed, data, y, rng.permutation(np.append(others, relevant)))


def read(task, known_start, batch_size, budget=None, **options):
    """The rows in the order read, until the budget is spent or all relevant ones are found.

    With `known_start`, the first two are a random relevant and a random irrelevant row.
    """
    loop = metaal.Loop(task.data, find=1, seed=task.seed, **options)
    rng, budget = np.random.default_rng(task.seed), budget or len(task.y)
    order = [rng.choice(np.flatnonzero(task.y == label)) for label in (1, 0)] if known_start else []
    loop.tell(order, task.y[order])
    while len(order) < budget and task.y[order].sum() < task.y.sum():
        rows = loop.ask(min(batch_size(len(order)), budget - len(order)))
        loop.tell(rows, task.y[rows])
        order += rows.tolist()
    return np.array(order)


def _encoded(folder, max_rows):
    for path in sorted(folder.glob("*.parquet")):
        table = pd.read_parquet(path)
        if max_rows and len(table) > max_rows:
            table = table.sample(max_rows, random_state=0)
        if len(table) > LEAST_OTHER_ROWS:
            labels = table.pop("label").astype(str).to_numpy(object)
            yield path.stem, metaal.Loop(table, find=1).data, labels


def _task(kind, name, seed, data, y, rows):
    subset = Data.encoded(data.matrix[rows], data.encoder, data.originals(rows))
    return Task(kind, name, seed, subset, y[rows])
