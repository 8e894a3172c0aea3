"""Paired runs: every strategy labels the same split of each dataset, once for each seed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import product
from math import nan
from time import perf_counter
from typing import Any

import pandas as pd
import sklearn
from joblib import parallel_config
from sklearn.pipeline import Pipeline
from tqdm.auto import tqdm

from metaal.comparison.contenders import Contender
from metaal.comparison.journal import Curve, Journal, protocol_digest
from metaal.comparison.settings import Protocol
from metaal.datasets import Dataset, Split, split_dataset
from metaal.errors import MetaalError
from metaal.pool import Strategy
from metaal.simulation import Simulation, pool_flaw
from metaal.workers import Workers

RunId = tuple[str, int, str]
"""The dataset, the seed and the strategy."""
TEST_SIZE = 1000


def run_all(
    datasets: Sequence[Dataset],
    contenders: Mapping[str, Contender],
    seeds: int,
    protocol: Protocol,
    journal: Journal,
    workers: Workers,
    progress: bool,
) -> pd.DataFrame:
    """The tidy table: a row for each dataset, strategy, seed and round. Finished runs are not repeated."""
    keys = _keys(datasets, contenders, seeds, protocol)
    curves = {run: curve for run, key in keys.items() if (curve := journal.get(key))}
    missing = [run for run in keys if run not in curves]
    by_name = {dataset.name: dataset for dataset in datasets}
    calls = (
        (_split(by_name[dataset], seed, protocol), name, contenders[name].strategy, seed, protocol)
        for dataset, seed, name in missing
    )
    hidden = None if progress else True
    with workers, tqdm(total=len(keys), initial=len(curves), unit="run", leave=False, disable=hidden) as bar:
        for number, curve in workers.as_completed(_named_in_errors, calls):
            run = missing[number]
            journal.add(keys[run], curve)
            curves[run] = curve
            bar.update()
    return _tidy({run: curves[run] for run in keys})


def simulate(split: Split, strategy: Strategy, seed: int, protocol: Protocol) -> Curve:
    """Spend the budget, or the whole pool if that is smaller, and take the scores after each batch."""
    # A strategy that keeps state must start each run afresh, as it would in a process of its own.
    own, learner = deepcopy(strategy), _seeded(protocol.learner, seed)
    simulation = Simulation(
        split,
        learner,
        own,
        seed,
        protocol.job,
        protocol.flaw,
        protocol.declares_classes,
        protocol.descriptions,
    )
    with _without_overhead(protocol.learner):
        rounds = list(_rounds(simulation, protocol))
    return {column: [values[column] for values in rounds] for column in rounds[-1]}


def _rounds(simulation: Simulation, protocol: Protocol) -> Iterator[dict[str, float]]:
    labels, search = 0, protocol.search
    if protocol.axis.column != "labels":
        # Rounds end at other points of such an axis in each run, so a curve must be known from the start.
        yield _scores(simulation, protocol, labels) | {"query_seconds": nan, "fit_seconds": nan}
    while True:
        wanted = search.batch_size(protocol.batch_size, labels) if search else protocol.batch_size
        if not (size := simulation.next_batch_size(protocol.budget, wanted)):
            return
        start = perf_counter()
        rows = simulation.loop.ask(size)
        asked = perf_counter()
        simulation.answer(rows)
        labels += len(rows)
        scores = _scores(simulation, protocol, labels)
        yield scores | {"query_seconds": asked - start, "fit_seconds": perf_counter() - asked}


def _scores(simulation: Simulation, protocol: Protocol, labels: int) -> dict[str, float]:
    columns: dict[str, float] = {"labels": labels}
    if simulation.cost is not None:
        columns["cost"] = simulation.loop.spent
    if protocol.search is not None:
        columns |= protocol.search.columns(simulation.loop.progress)
    outcome, objective = simulation.outcome(), protocol.job.objective
    return columns | {measure.name: objective.score(outcome, measure.metric) for measure in protocol.measures}


def _split(dataset: Dataset, seed: int, protocol: Protocol) -> Split:
    if isinstance(protocol.learner, Pipeline):
        # In a `Loop` it would get the raw cells, which a flaw doesn't change and a CSV file gives as text.
        dataset = replace(dataset, originals=None, encoder=None)
    test_size = TEST_SIZE if protocol.has_test_set else 0
    return split_dataset(dataset, seed, protocol.pool_size, test_size, pool_flaw(protocol.flaw, protocol.job))


@contextmanager
def _without_overhead(learner: Any) -> Iterator[None]:
    """Runs are the parallel unit. Rows are already checked, and so are a named learner's parameters."""
    named = isinstance(learner, str)
    unchecked = sklearn.config_context(assume_finite=named, skip_parameter_validation=named)
    with parallel_config("sequential"), unchecked:
        yield


def _named_in_errors(split: Split, name: str, strategy: Strategy, seed: int, protocol: Protocol) -> Curve:
    try:
        return simulate(split, strategy, seed, protocol)
    except MetaalError as error:
        raise MetaalError(f"{name} on {split.pool.name}, seed {seed}: {error}") from error


def _seeded(learner: Any, seed: int) -> Any:
    """An estimator left without a seed would give other numbers on every run."""
    if not hasattr(learner, "get_params"):
        return learner
    unset = [name for name, value in learner.get_params().items() if value is None]
    seeds = {name: seed for name in unset if name.endswith("random_state")}
    return sklearn.clone(learner).set_params(**seeds)


def _keys(
    datasets: Sequence[Dataset], contenders: Mapping[str, Contender], seeds: int, protocol: Protocol
) -> dict[RunId, str | None]:
    """Each run, with the key that it is kept under, or None if it must not be kept."""
    shared = protocol_digest(protocol)
    return {
        (dataset.name, seed, name): shared and its.digest and f"{shared} {dataset.digest} {its.digest} {seed}"
        for dataset, seed, (name, its) in product(datasets, range(seeds), contenders.items())
    }


def _tidy(curves: Mapping[RunId, Curve]) -> pd.DataFrame:
    rows = [
        (dataset, strategy, seed, number, *values)
        for (dataset, seed, strategy), curve in curves.items()
        for number, values in enumerate(zip(*curve.values(), strict=True), int(curve["labels"][0] > 0))
    ]
    return pd.DataFrame(rows, columns=["dataset", "strategy", "seed", "round", *next(iter(curves.values()))])
