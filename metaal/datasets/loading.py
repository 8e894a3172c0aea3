"""`load_datasets`: how comparisons, training and the environment all read labeled data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from scipy import sparse

from metaal.datasets.dataset import Dataset
from metaal.datasets.grouping import find_groups
from metaal.datasets.labeled_tables import read_labeled
from metaal.datasets.preparing import Preparation, check_labels
from metaal.datasets.roles import Roles
from metaal.datasets.sources import Origin, find_origins
from metaal.errors import MetaalError
from metaal.jobs import Job, make_job
from metaal.names import free_name, named_entries, one_or_more
from metaal.tables import ReadOptions

UNNAMED = "data"


def load_datasets(
    data: Any,
    label: str = "label",
    task: str | Job = "classification",
    ignore: str | Sequence[str] = (),
    *,
    group: Any = None,
    signals: Any = (),
    cost: Any = None,
    suggestions: Any = None,
    classes: Sequence[Any] = (),
    embed: Any = None,
    reading: ReadOptions | None = None,
) -> list[Dataset]:
    """Each dataset under a name of its own, with a `summary` of how it was read.

    `data` is a file, a folder, a bundled name, `openml:NAME`, a tuple `(X, y)`, a DataFrame or a `Dataset`;
    or a list of these, or a dict that names them. `metaal.compare` describes the other arguments.
    """
    roles = Roles(one_or_more(ignore), group, signals, cost, suggestions)
    preparation = Preparation(make_job(task), roles, classes, embed)
    datasets: dict[str, Dataset] = {}
    for wanted_name, source in _sources(data):
        name = free_name(wanted_name, datasets)
        try:
            datasets[name] = _load(name, source, label, preparation, reading or ReadOptions())
        except MetaalError as error:
            where = str(source.place) if isinstance(source, Origin) else name
            if str(error).startswith(where):
                raise
            raise MetaalError(f"{where}: {error}") from error
    if not datasets:
        raise MetaalError("There is no dataset. Give a file, a folder, a name or (X, y).")
    _refuse_twins(list(datasets.values()))
    return list(datasets.values())


def how_they_were_read(datasets: Sequence[Dataset]) -> str:
    """The summaries and the warnings, to show before a long run."""
    return "\n\n".join(
        "\n  ".join(
            [
                f"{dataset.name}: {len(dataset):,} rows",
                *dataset.summary.splitlines(),
                *(f"Warning: {warning}" for warning in dataset.warnings),
            ]
        )
        for dataset in datasets
    )


def _sources(data: Any) -> Iterator[tuple[str, Any]]:
    entries = named_entries([data] if _is_pair(data) else data)
    if all(name is None and isinstance(source, str | PathLike) for name, source in entries):
        # Found together, files of the same name are told apart by their folders.
        yield from find_origins(source for _, source in entries)
        return
    for name, source in entries:
        if not isinstance(source, str | PathLike):
            yield name or (source.name if isinstance(source, Dataset) else UNNAMED), source
            continue
        origins = find_origins([source])
        yield from [(name, origins[0][1])] if name and len(origins) == 1 else origins


def _is_pair(data: Any) -> bool:
    if not isinstance(data, tuple) or len(data) != 2:
        return False
    return not isinstance(data[0], str | PathLike | Dataset | tuple)


def _load(name: str, source: Any, label: str, preparation: Preparation, reading: ReadOptions) -> Dataset:
    target = preparation.job.target
    if isinstance(source, Dataset) and source.target is target:
        dataset = _as_given(replace(source, name=name), preparation)
    elif isinstance(source, Origin) or _is_pair(source) or hasattr(source, "columns"):
        dataset = preparation.dataset(name, read_labeled(source, label, target, reading))
    else:
        raise MetaalError(
            f"This {type(source).__name__} is no {target.name} dataset. Give a file, a folder, a name, "
            f"a tuple (X, y), or a DataFrame with the labels in {label!r}."
        )
    _refuse_classes_of_one_row(dataset)
    return dataset


def _as_given(dataset: Dataset, preparation: Preparation) -> Dataset:
    """A dataset that the user put together is only searched for copies."""
    check_labels(dataset.y)
    roles = preparation.roles
    lacks_signals = roles.signals_by_name.keys() - dataset.signals.keys()
    lacks = (
        getattr(roles, name) is not None and getattr(dataset, name) is None
        for name in ("cost", "suggestions")
    )
    if lacks_signals or any(lacks):
        raise MetaalError("A `Dataset` holds its own signals, cost and suggestions. Set them there.")
    is_settled = dataset.summary or dataset.groups is not None or sparse.issparse(dataset.X)
    if is_settled or not roles.keeps_groups_together:
        return dataset
    groups, notes = find_groups(dataset.X, dataset.y, None)
    return replace(dataset, groups=groups, summary="\n".join(notes))


def _refuse_classes_of_one_row(dataset: Dataset) -> None:
    if len(dataset.class_names) > len(dataset) / 2:
        raise MetaalError(
            f"It has {len(dataset.class_names):,} classes in {len(dataset):,} rows. Check the label column, "
            "or set the task to regression if the labels are measurements."
        )


def _refuse_twins(datasets: list[Dataset]) -> None:
    """Counted twice, a dataset would make intervals too narrow, or be both trained on and held out."""
    names: dict[str, str] = {}
    for dataset in datasets if len(datasets) > 1 else []:
        if (twin := names.setdefault(dataset.digest, dataset.name)) != dataset.name:
            raise MetaalError(f"{twin!r} and {dataset.name!r} hold the same data. Leave one of them out.")
