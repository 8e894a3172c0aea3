"""Paired runs: every strategy labels the same split of each dataset, once for each seed."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
import sklearn
from joblib import parallel_config
from tqdm.auto import tqdm

from metaal.comparison.inputs import Contender
from metaal.comparison.journal import RUN_SOURCES, Curve, Journal, data_digest, digest, source_digest
from metaal.comparison.settings import METRICS, Protocol
from metaal.datasets import Dataset, Split, split_dataset
from metaal.errors import MetaalError
from metaal.jobs import make_job
from metaal.pool import Strategy
from metaal.simulation import Simulation, pool_flaw
from metaal.workers import Workers

RunId = tuple[str, int, str]
"""The dataset, the seed and the strategy."""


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
    flaw = pool_flaw(protocol.flaw, make_job(protocol.task))

    def call(run: RunId) -> tuple[Any, ...]:
        split = split_dataset(by_name[run[0]], run[1], protocol.pool_size, flaw=flaw)
        return run, split, contenders[run[2]].strategy, protocol

    with tqdm(
        total=len(keys), initial=len(curves), unit="run", leave=False, disable=None if progress else True
    ) as bar:
        for _, (run, curve) in workers.as_completed(_identified, map(call, missing)):
            journal.add(keys[run], curve)
            curves[run] = curve
            bar.update()
    return _tidy({run: curves[run] for run in keys})


def simulate(split: Split, strategy: Strategy, seed: int, protocol: Protocol) -> Curve:
    """Spend the budget, or the whole pool if that is smaller, and score on the test set after each batch."""
    # A strategy that keeps state must start each run afresh, as it would in a process of its own.
    own = deepcopy(strategy)
    simulation = Simulation(split, _seeded(protocol.learner, seed), own, seed, protocol.task, protocol.flaw)
    spent, rounds = 0, []
    with _on_one_thread(protocol.learner):
        while size := simulation.next_batch_size(protocol.budget, protocol.batch_size):
            start = perf_counter()
            rows = simulation.loop.ask(size)
            asked = perf_counter()
            simulation.answer(rows)
            predicted = simulation.outcome().test_predictions
            seconds = {"query_seconds": asked - start, "fit_seconds": perf_counter() - asked}
            scores = {name: score(split.test.y, predicted) for name, score in METRICS[protocol.task].items()}
            spent += len(rows)
            rounds.append({"labels": spent, **scores, **seconds})
    return {measure: [values[measure] for values in rounds] for measure in rounds[0]}


@contextmanager
def _on_one_thread(learner: Any) -> Iterator[None]:
    """Runs are the parallel unit. Rows are already checked, and so are a named learner's parameters."""
    named = isinstance(learner, str)
    unchecked = sklearn.config_context(assume_finite=named, skip_parameter_validation=named)
    with parallel_config("sequential"), unchecked:
        yield


def _identified(run: RunId, split: Split, strategy: Strategy, protocol: Protocol) -> tuple[RunId, Curve]:
    try:
        return run, simulate(split, strategy, run[1], protocol)
    except MetaalError as error:
        raise MetaalError(f"{run[2]} on {run[0]}, seed {run[1]}: {error}") from error


def _seeded(learner: Any, seed: int) -> Any:
    """An estimator left without a seed would give other numbers on every run."""
    if not hasattr(learner, "get_params"):
        return learner
    unset = [name for name, value in learner.get_params().items() if value is None]
    return sklearn.clone(learner).set_params(
        **{name: seed for name in unset if name.endswith("random_state")}
    )


def _keys(
    datasets: Sequence[Dataset], contenders: Mapping[str, Contender], seeds: int, protocol: Protocol
) -> dict[RunId, str | None]:
    """Each run, with the key that it is kept under, or None if it must not be kept."""
    shared = digest([vars(protocol), source_digest(RUN_SOURCES), sklearn.__version__, np.__version__])
    data = {dataset.name: data_digest(dataset) for dataset in datasets}
    return {
        (dataset, seed, name): shared and its.digest and f"{shared} {data[dataset]} {its.digest} {seed}"
        for dataset, seed, (name, its) in product(data, range(seeds), contenders.items())
    }


def _tidy(curves: Mapping[RunId, Curve]) -> pd.DataFrame:
    rows = [
        (dataset, strategy, seed, number, *values)
        for (dataset, seed, strategy), curve in curves.items()
        for number, values in enumerate(zip(*curve.values(), strict=True), 1)
    ]
    return pd.DataFrame(rows, columns=["dataset", "strategy", "seed", "round", *next(iter(curves.values()))])
