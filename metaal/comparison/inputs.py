"""From what the user names to datasets and strategies, each under a name of its own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from metaal.arrays import TaskKind
from metaal.comparison.journal import POLICY_SOURCES, data_digest, digest, source_digest
from metaal.data import Data
from metaal.datasets import Dataset
from metaal.datasets.sources import features_of, load_datasets
from metaal.errors import MetaalError
from metaal.jobs import make_job
from metaal.learners.classes import class_numbers, sorted_classes
from metaal.names import split_names
from metaal.pool import Strategy

T = TypeVar("T")
MIN_ROWS = 15
MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Contender:
    strategy: Strategy
    digest: str | None
    """Recognizes the strategy in a later comparison. None for the user's own code."""

    def was_trained_on(self, dataset: Dataset) -> bool:
        trained_on = getattr(getattr(self.strategy, "provenance", None), "datasets", {})
        # The fingerprint misses a shuffled or shortened copy, so the name counts too.
        return bool(trained_on) and (dataset.name in trained_on or dataset.fingerprint in trained_on.values())


def gather_datasets(data: Any, label: str, task: TaskKind, ignore: Sequence[str] = ()) -> list[Dataset]:
    entries = _entries([data] if _is_pair(data) else data)
    if all(name is None and isinstance(source, str | PathLike) for name, source in entries):
        # Loaded together, files of the same name are told apart by their folders.
        loaded = load_datasets([source for _, source in entries], label, task, ignore)
    else:
        loaded = [
            dataset
            for name, source in entries
            for dataset in _named(name, _load(source, label, task, ignore))
        ]
    if not loaded:
        raise MetaalError("There is no dataset. Give a file, a folder, a name or (X, y).")
    datasets: dict[str, Dataset] = {}
    seen: dict[str, str] = {}
    for dataset in loaded:
        name = _add(datasets, dataset.name, _checked(dataset))
        # Counted twice, a dataset would make the intervals too narrow.
        if (twin := seen.setdefault(data_digest(dataset), name)) != name:
            raise MetaalError(f"{twin!r} and {name!r} hold the same data. Leave one of them out.")
    return [replace(dataset, name=name) for name, dataset in datasets.items()]


def gather_contenders(strategies: Any, baseline: str, task: TaskKind) -> dict[str, Contender]:
    """The strategies in the order given, and the baseline after them unless it is among them."""
    if strategies is None:
        strategies = ["learned", make_job(task).rule_to_beat]
    if isinstance(strategies, str):
        strategies = split_names(strategies)
    contenders: dict[str, Contender] = {}
    for given_name, given in _entries(strategies):
        name, contender = given_name or _name_of(given), _contender(given, task)
        if contenders.get(name) != contender:
            _add(contenders, name, contender)
    if baseline not in contenders:
        contenders[baseline] = _contender(baseline, task)
    if len(contenders) < 2:
        raise MetaalError(f"There is nothing to compare {baseline} with. Name at least one more strategy.")
    return contenders


def _contender(given: Any, task: TaskKind) -> Contender:
    strategy = make_job(task).make_strategy(given)
    if hasattr(strategy, "to_json"):
        return Contender(
            strategy, digest([type(strategy), strategy.to_json(), source_digest(POLICY_SOURCES)])
        )
    return Contender(strategy, given if isinstance(given, str) else None)


def _named(name: str | None, datasets: list[Dataset]) -> list[Dataset]:
    return [replace(datasets[0], name=name)] if name and len(datasets) == 1 else datasets


def _name_of(strategy: Any) -> str:
    if isinstance(strategy, str | PathLike):
        return str(strategy) if len(str(strategy)) < 30 else Path(strategy).name
    return str(getattr(strategy, "__name__", type(strategy).__name__))


def _entries(given: Any) -> list[tuple[str | None, Any]]:
    """One thing, several, or several by name."""
    if isinstance(given, Mapping):
        return [(str(name), thing) for name, thing in given.items()]
    is_many = isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "shape")
    return [(None, thing) for thing in (given if is_many else [given])]


def _add(named: dict[str, T], name: str, thing: T) -> str:
    candidates = [name, *(f"{name} ({number})" for number in range(2, len(named) + 2))]
    free = next(candidate for candidate in candidates if candidate not in named)
    named[free] = thing
    return free


def _is_pair(data: Any) -> bool:
    return (
        isinstance(data, tuple)
        and len(data) == 2
        and not isinstance(data[0], str | PathLike | Dataset | tuple)
    )


def _load(source: Any, label: str, task: TaskKind, ignore: Sequence[str]) -> list[Dataset]:
    if isinstance(source, str | PathLike):
        return load_datasets(str(source), label, task, ignore)
    if isinstance(source, Dataset) and source.kind == task:
        return [source]
    if _is_pair(source):
        return [_in_memory(source[0], source[1], task, ignore)]
    if hasattr(source, "iloc") and label in getattr(source, "columns", ()):
        return [_in_memory(source.drop(columns=label), source[label], task, ignore)]
    raise MetaalError(
        f"A {type(source).__name__} is no {task} dataset. Give a file, a folder, a name, "
        f"a tuple (X, y), or a DataFrame with the target in {label!r}."
    )


def _in_memory(X: Any, y: Any, task: TaskKind, ignore: Sequence[str]) -> Dataset:
    labels = make_job(task).target.check(y)
    if isinstance(X, pd.DataFrame) and len(X) == len(labels):
        X = features_of(X, pd.Series(labels), ignore)
    elif ignore and not isinstance(X, pd.DataFrame):
        raise MetaalError("`ignore` names columns of a table, and X is none. Drop them from X instead.")
    data = Data(X)
    if len(data) != len(labels):
        raise MetaalError(f"X has {len(data)} rows but y has {len(labels)}. Give one label per row.")
    if np.prod(data.matrix.shape, dtype=float) > MAX_CELLS:
        raise MetaalError(
            f"X has shape {data.matrix.shape}, and the limit is {MAX_CELLS:,} cells. "
            "Give a random sample of the rows: a run uses a few thousand."
        )
    numbers = data.numbers(np.arange(len(data)))
    targets = (
        np.array(labels, float) if task == "regression" else class_numbers(labels, sorted_classes(labels))
    )
    return Dataset("data", numbers.toarray() if sparse.issparse(numbers) else numbers, targets, task)


def _checked(dataset: Dataset) -> Dataset:
    rows, distinct = len(dataset.y), len(np.unique(dataset.y))
    if rows < MIN_ROWS or distinct < 2:
        raise MetaalError(
            f"{dataset.name} has {rows} rows and {distinct} different labels. "
            f"A dataset needs at least {MIN_ROWS} rows and two different labels."
        )
    dataset.check_classes()
    return dataset
