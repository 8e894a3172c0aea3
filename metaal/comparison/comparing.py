"""`compare`: check the request, make the runs, and hand back what they say."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaal.arrays import TaskKind
from metaal.comparison.inputs import Contender, gather_contenders, gather_datasets
from metaal.comparison.journal import Journal
from metaal.comparison.result import Comparison
from metaal.comparison.runs import run_all
from metaal.comparison.settings import METRICS, Protocol, Questions
from metaal.datasets import Dataset
from metaal.datasets.sources import refuse_writing_into
from metaal.errors import MetaalError, whole_number
from metaal.names import listed, one_or_more
from metaal.workers import Workers

MAX_ROUNDS = 10_000_000


def compare(
    data: Any,
    strategies: Any = None,
    *,
    learner: Any = "auto",
    seeds: int = 10,
    budget: int = 200,
    batch_size: int = 10,
    label: str = "label",
    ignore: str | Sequence[str] = (),
    task: TaskKind = "classification",
    flaw: str = "none",
    pool_size: int | None = None,
    baseline: str = "random",
    metric: str | None = None,
    target: float | None = None,
    label_price: float | None = None,
    error_price: float | None = None,
    predictions: int | None = None,
    out: str | PathLike[str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Comparison:
    """Simulate labeling on labeled data, with every strategy on the same splits and seeds.

    Args:
        data: A file, a folder, a bundled name, `openml:NAME`, a tuple `(X, y)` or a DataFrame;
            or a list of these, or a dict that names them.
        strategies: Names, paths of policy files and callables, in a list or in a dict that names them.
            The default is learned, with margin or, in regression, lcmd.
        learner: A name, or a scikit-learn-style estimator. It gets the rows encoded as numbers.
        seeds: How many splits of each dataset to run.
        budget: The labels to buy in each run, `batch_size` at a time.
        label: The column that holds the target.
        ignore: Columns that the learner must not see. Each dataset must have them.
        task: "classification" or "regression".
        flaw: What is wrong with the pool or the learner: one of `metaal.simulation.FLAW_NAMES`.
        pool_size: The most rows to choose from. The default is 2,000, or five times the budget if more.
        baseline: The strategy that the others are measured against. It is always run.
        metric: What the table and the verdict go by: accuracy, balanced_accuracy or macro_f1; or rmse.
        target: The value of the metric to count labels up to. The default is the baseline's last.
        label_price: With `error_price`, finds the budget that costs least.
        error_price: The price of one wrong prediction; in regression, of one unit of RMSE in one.
        predictions: How many the model will make. The default is the number of rows in the dataset.
        out: A folder for the report and the runs. Runs that it holds are reused where they still apply.
        workers: How many processes, or -1 for one per core. The default follows joblib's configuration.
        scheduler: The address of a Dask scheduler to run on.
        progress: Whether to show a progress bar in a terminal.
    """
    seeds, budget = whole_number(seeds, "The number of seeds", 1), whole_number(budget, "The budget", 1)
    batch_size = whole_number(batch_size, "The batch size", 1)
    pool_size = max(2000, 5 * budget) if pool_size is None else whole_number(pool_size, "The pool size", 1)
    machines = Workers(workers, scheduler)
    protocol = Protocol(learner, task, budget, batch_size, pool_size, flaw)
    metric = metric or next(iter(METRICS[task]))
    questions = Questions(baseline, metric, target, label_price, error_price, predictions).check(task)
    refuse_writing_into(data if isinstance(data, list | tuple) else [data], out)
    contenders = gather_contenders(strategies, baseline, task)
    datasets = gather_datasets(data, label, task, one_or_more(ignore))
    _refuse_endless(datasets, seeds * len(contenders), protocol)

    journal = Journal(None if out is None else Path(out))
    with machines:
        runs = run_all(datasets, contenders, seeds, protocol, journal, machines, progress)
    warnings = [*_leaks(contenders, datasets), *_small_pools(runs, budget)]
    comparison = Comparison(runs, _sizes(datasets), protocol, questions, warnings)
    if out is not None:
        comparison.save(out)
    return comparison


def _refuse_endless(datasets: Sequence[Dataset], runs_each: int, protocol: Protocol) -> None:
    budgets = [min(protocol.budget, len(dataset.y)) for dataset in datasets]
    rounds = runs_each * sum(-(-budget // protocol.batch_size) for budget in budgets)
    if rounds > MAX_ROUNDS:
        raise MetaalError(
            f"That is {rounds:,} rounds in all, and the limit is {MAX_ROUNDS:,}. "
            "Use fewer seeds or larger batches."
        )


def _leaks(contenders: Mapping[str, Contender], datasets: Sequence[Dataset]) -> list[str]:
    warnings = []
    for name, contender in contenders.items():
        if known := [dataset.name for dataset in datasets if contender.was_trained_on(dataset)]:
            warnings.append(
                f"{name} was trained on {listed(known)}, so it may look better here than on new data."
            )
    return warnings


def _small_pools(runs: pd.DataFrame, budget: int) -> list[str]:
    bought = (
        runs.groupby(["dataset", "seed"], sort=False)["labels"].max().groupby("dataset", sort=False).min()
    )
    if short := list(bought.index[bought < budget]):
        return [
            f"The pool of {listed(short)} ran out before {budget:,} labels. Every strategy then has the same "
            "labels, which shrinks the differences; a smaller budget shows them better."
        ]
    return []


def _sizes(datasets: Sequence[Dataset]) -> pd.DataFrame:
    names = pd.Index([dataset.name for dataset in datasets], name="dataset")
    sizes = pd.DataFrame([dataset.X.shape for dataset in datasets], names, ["rows", "columns"])
    if datasets[0].kind == "regression":
        return sizes.assign(spread=[dataset.y.std() for dataset in datasets])
    return sizes.assign(classes=[len(np.unique(dataset.y)) for dataset in datasets])
