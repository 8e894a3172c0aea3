"""`compare`: check the request, make the runs, and hand back what they say."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from metaal.comparison.budgets import plan_budget, refuse_endless, usual_pool_size
from metaal.comparison.contenders import Contender, gather_contenders
from metaal.comparison.folder import prepare_folder
from metaal.comparison.journal import Journal
from metaal.comparison.measures import check_metric, gather_measures
from metaal.comparison.result import Comparison
from metaal.comparison.runs import run_all
from metaal.comparison.screening import USUAL_RECALL, Search
from metaal.comparison.settings import Protocol, Questions
from metaal.datasets import Dataset
from metaal.datasets.loading import how_they_were_read, load_datasets
from metaal.datasets.sources import refuse_writing_into
from metaal.errors import unknown, whole_number
from metaal.features import FeaturesLike
from metaal.jobs import make_job
from metaal.learners.classes import declared_classes
from metaal.names import listed
from metaal.objectives import MetricLike
from metaal.simulation import pool_flaw
from metaal.tables import ReadOptions
from metaal.workers import Workers


def compare(
    data: Any,
    strategies: Any = None,
    *,
    learner: Any = "auto",
    seeds: int = 10,
    budget: float | None = None,
    batch_size: int = 10,
    label: str = "label",
    ignore: str | Sequence[str] = (),
    group: Any = None,
    task: str = "classification",
    classes: Any = (),
    embed: str | PathLike[str] | None = None,
    reading: ReadOptions | None = None,
    features: FeaturesLike = None,
    signals: Any = (),
    cost: Any = None,
    suggestions: Any = None,
    find: Any = None,
    recall: float | None = None,
    stop: str | None = None,
    flaw: str = "none",
    pool_size: int | None = None,
    baseline: str = "random",
    metric: MetricLike | None = None,
    target: float | None = None,
    label_price: float | None = None,
    error_price: float | None = None,
    predictions: int | None = None,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
    on_read: Callable[[str], object] | None = None,
) -> Comparison:
    """Simulate labeling on labeled data, with every strategy on the same splits and seeds.

    Args:
        data: A file, a folder, a bundled name, `openml:NAME`, a tuple `(X, y)` or a DataFrame;
            or a list of these, or a dict that names them.
        strategies: Names, paths of policy files and callables, in a list or in a dict that names them.
            The default is the learned policy and the strongest plain rule for the job.
        learner: A name, or a scikit-learn-style estimator. It gets the rows encoded as numbers.
        seeds: How many splits of each dataset to run.
        budget: What each run spends: labels or, if rows have a cost, that. The default buys about 200 rows.
        batch_size: The rows that are labeled between refits.
        label: The column that holds the labels.
        ignore: Columns that the learner must not see. Each dataset must have them.
        group: A column, or a value for each row. Rows that share a value stay on one side of a split, as
            copies do anyway. "none" splits by row.
        task: The kind of label: "classification", "regression", "multilabel" or "entities".
        classes: All the classes, or a dict of their descriptions. The learner then knows them from the start.
        embed: What encodes texts and images: by default a small sentence model for texts, "none" for
            no pretrained model, or a Hugging Face model by name or folder.
        reading: How to read files that can be read in two ways.
        features: The functions of `(pool, rows)` that a policy of your own was trained with, by name.
        signals: Columns that a policy sees and the learner doesn't: their names, or a dict of values.
        cost: Each row's price: the name of a column, or the values. For entities, it is the words.
        suggestions: Labels that may be wrong: a column's name, or the values. The strategies then choose
            which to check, and the whole pool is scored.
        find: The class to find. The pool is then read to its end, unless there is a budget.
        recall: The share of that class to find, 0.95 by default.
        stop: The stopping rule for that recall: "calibrated" or "hypergeometric".
        flaw: What is wrong with the pool or the learner: one of `metaal.simulation.FLAW_NAMES`.
        pool_size: The most rows to choose from. The default is 2,000, or five budgets if that is more.
        baseline: The strategy that the others are measured against. It is always run.
        metric: What the table and the verdict go by: a name such as "macro_f1", or any function of
            `(y_true, y_predicted)`, which is given the labels as you wrote them.
        target: The value of the metric to count labels up to. The default is the baseline's last.
        label_price: The price of a label, or of a unit of cost. With `error_price`, it finds the best budget.
        error_price: The price of one wrong prediction; in regression, of one unit of RMSE in one.
        predictions: How many the model will make. The default is the number of rows in the dataset.
        out: A folder for the report and the runs. Runs that it holds are reused where they still apply.
        overwrite: Whether to replace files in `out` that no comparison wrote.
        workers: How many processes, or -1 for one per core. The default follows joblib's configuration.
        scheduler: The address of a Dask scheduler to run on.
        progress: Whether to show a progress bar in a terminal.
        on_read: Is called, before the runs begin, with the text that says how the datasets were read.
    """
    make_job(task, find=find, recall=recall, stop=stop)  # Checks the recall, which a run must read on past.
    job = make_job(task, suggestions=suggestions is not None, find=find, stop=stop).with_features(features)
    search = None if find is None else Search(recall or USUAL_RECALL, stop)
    seeds = whole_number(seeds, "The number of seeds", 1)
    batch_size = whole_number(batch_size, "The batch size", 1)
    machines = Workers(workers, scheduler)
    pool_flaw(flaw, job)
    job.make_learner(learner)
    check_metric(metric, job.objective)
    contenders = gather_contenders(strategies, baseline, job.with_cost(cost))
    refuse_writing_into(data, out)
    folder = None if out is None else prepare_folder(Path(out).expanduser(), overwrite)

    declared, descriptions = declared_classes(classes)
    # In a search any other class counts as irrelevant, so the list need not be whole.
    known = [] if search else declared
    columns = {"group": group, "signals": signals, "cost": cost, "suggestions": suggestions}
    datasets = load_datasets(data, label, job, ignore, classes=known, embed=embed, reading=reading, **columns)
    _require_classes(datasets, job.objective.classes)
    if on_read is not None:
        on_read(how_they_were_read(datasets))

    axis, labels = plan_budget(datasets, budget, batch_size, bool(search))
    refuse_endless(datasets, seeds * len(contenders), labels, batch_size)
    pool_size = (
        usual_pool_size(labels, bool(search))
        if pool_size is None
        else whole_number(pool_size, "The pool size", 1)
    )
    measures = gather_measures(metric, job.objective, datasets[0])
    # Nobody tags without a list of the tags, whereas a new class often turns up with its first row.
    declares = bool(declared) or job.target.empty_label is not None
    protocol = Protocol(
        job, learner, axis, batch_size, pool_size, measures, flaw, declares, descriptions, search
    )
    chosen = next((measure for measure in measures if measure.metric == metric), measures[0])
    questions = Questions(baseline, chosen.name, target, label_price, error_price, predictions)
    questions.check_target(chosen)

    runs = run_all(datasets, contenders, seeds, protocol, Journal(folder), machines, progress)
    warnings = [
        *(warning for dataset in datasets for warning in dataset.warnings),
        *_known_datasets(contenders, datasets),
        *_small_pools(runs, protocol),
    ]
    comparison = Comparison(runs, _described(datasets, protocol), protocol, questions, warnings)
    if folder is not None:
        comparison.save(folder, overwrite)
    return comparison


def _require_classes(datasets: Sequence[Dataset], wanted: list[Any]) -> None:
    for dataset, name in product(datasets, wanted):
        if name not in dataset.class_names:
            raise unknown(f"class in {dataset.name} called", name, [str(one) for one in dataset.class_names])


def _known_datasets(contenders: Mapping[str, Contender], datasets: Sequence[Dataset]) -> Iterator[str]:
    for name, contender in contenders.items():
        if known := [dataset.name for dataset in datasets if contender.was_trained_on(dataset)]:
            yield f"{name} was trained on {listed(known)}, so it may look better here than on new data."


def _small_pools(runs: pd.DataFrame, protocol: Protocol) -> Iterator[str]:
    axis = protocol.axis
    spent = runs.groupby(["dataset", "seed"], sort=False)[axis.column].max()
    least = spent.groupby("dataset", sort=False).min()
    if protocol.search is None and (short := list(least.index[least < axis.end])):
        yield (
            f"The pool of {listed(short)} ran out before {axis.amount(axis.end)}. Every strategy then has "
            "the same labels, which shrinks the differences; a smaller budget shows them better."
        )


def _described(datasets: Sequence[Dataset], protocol: Protocol) -> pd.DataFrame:
    rows = []
    for dataset in datasets:
        row: dict[str, Any] = {"rows": len(dataset), "columns": dataset.n_columns}
        if dataset.class_names:
            row["classes"] = len(dataset.class_names)
        for sought in protocol.job.objective.classes:
            row["relevant"] = np.count_nonzero(dataset.y == dataset.class_names.index(sought))
        for measure in protocol.measures:
            if not measure.is_share:
                row[measure.spread_column] = measure.spread(dataset, protocol.job.objective)
        rows.append(row | {"summary": dataset.summary})
    return pd.DataFrame(rows, pd.Index([dataset.name for dataset in datasets], name="dataset"))
