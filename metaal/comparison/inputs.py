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
from metaal.errors import MetaalError
from metaal.learners.classes import class_numbers, plain_labels, sorted_classes
from metaal.names import split_names
from metaal.policies import make_strategy
from metaal.policies.rules import RULE_TO_BEAT
from metaal.pool import Strategy
from metaal.tasks import Task
from metaal.tasks.sources import features_of, load_tasks

T = TypeVar("T")
MIN_ROWS = 15
MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Contender:
    strategy: Strategy
    digest: str | None
    """Recognizes the strategy in a later comparison. None for the user's own code."""

    def was_trained_on(self, task: Task) -> bool:
        trained_on = getattr(getattr(self.strategy, "provenance", None), "datasets", {})
        # The fingerprint misses a shuffled or shortened copy, so the name counts too.
        return bool(trained_on) and (task.name in trained_on or task.fingerprint in trained_on.values())


def gather_tasks(data: Any, label: str, kind: TaskKind, ignore: Sequence[str] = ()) -> list[Task]:
    entries = _entries([data] if _is_pair(data) else data)
    if all(name is None and isinstance(source, str | PathLike) for name, source in entries):
        # Loaded together, files of the same name are told apart by their folders.
        loaded = load_tasks([source for _, source in entries], label, kind, ignore)
    else:
        loaded = [
            task for name, source in entries for task in _named(name, _load(source, label, kind, ignore))
        ]
    if not loaded:
        raise MetaalError("There is no dataset. Give a file, a folder, a name or (X, y).")
    tasks: dict[str, Task] = {}
    seen: dict[str, str] = {}
    for task in loaded:
        name = _add(tasks, task.name, _checked(task))
        # Counted twice, a dataset would make the intervals too narrow.
        if (twin := seen.setdefault(data_digest(task), name)) != name:
            raise MetaalError(f"{twin!r} and {name!r} hold the same data. Leave one of them out.")
    return [replace(task, name=name) for name, task in tasks.items()]


def gather_contenders(strategies: Any, baseline: str, kind: TaskKind) -> dict[str, Contender]:
    """The strategies in the order given, and the baseline after them unless it is among them."""
    if strategies is None:
        strategies = ["learned", RULE_TO_BEAT[kind]]
    if isinstance(strategies, str):
        strategies = split_names(strategies)
    contenders: dict[str, Contender] = {}
    for given_name, given in _entries(strategies):
        name, contender = given_name or _name_of(given), _contender(given, kind)
        if contenders.get(name) != contender:
            _add(contenders, name, contender)
    if baseline not in contenders:
        contenders[baseline] = _contender(baseline, kind)
    if len(contenders) < 2:
        raise MetaalError(f"There is nothing to compare {baseline} with. Name at least one more strategy.")
    return contenders


def _contender(given: Any, kind: TaskKind) -> Contender:
    strategy = make_strategy(given, kind)
    if hasattr(strategy, "to_json"):
        return Contender(
            strategy, digest([type(strategy), strategy.to_json(), source_digest(POLICY_SOURCES)])
        )
    return Contender(strategy, given if isinstance(given, str) else None)


def _named(name: str | None, tasks: list[Task]) -> list[Task]:
    return [replace(tasks[0], name=name)] if name and len(tasks) == 1 else tasks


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
        isinstance(data, tuple) and len(data) == 2 and not isinstance(data[0], str | PathLike | Task | tuple)
    )


def _load(source: Any, label: str, kind: TaskKind, ignore: Sequence[str]) -> list[Task]:
    if isinstance(source, str | PathLike):
        return load_tasks(str(source), label, kind, ignore)
    if isinstance(source, Task) and source.kind == kind:
        return [source]
    if _is_pair(source):
        return [_in_memory(source[0], source[1], kind, ignore)]
    if hasattr(source, "iloc") and label in getattr(source, "columns", ()):
        return [_in_memory(source.drop(columns=label), source[label], kind, ignore)]
    raise MetaalError(
        f"A {type(source).__name__} is no {kind} dataset. Give a file, a folder, a name, "
        f"a tuple (X, y), or a DataFrame with the target in {label!r}."
    )


def _in_memory(X: Any, y: Any, kind: TaskKind, ignore: Sequence[str]) -> Task:
    labels = plain_labels(y, kind)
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
        np.array(labels, float) if kind == "regression" else class_numbers(labels, sorted_classes(labels))
    )
    return Task("data", numbers.toarray() if sparse.issparse(numbers) else numbers, targets, kind)


def _checked(task: Task) -> Task:
    rows, distinct = len(task.y), len(np.unique(task.y))
    if rows < MIN_ROWS or distinct < 2:
        raise MetaalError(
            f"{task.name} has {rows} rows and {distinct} different labels. "
            f"A dataset needs at least {MIN_ROWS} rows and two different labels."
        )
    task.check_classes()
    return task
