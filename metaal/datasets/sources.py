"""Labeled datasets from files, folders, scikit-learn's bundled sets and OpenML."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from metaal import tables
from metaal.arrays import Array, TaskKind
from metaal.datasets.dataset import Dataset
from metaal.errors import MetaalError, unknown

if TYPE_CHECKING:
    from pandas import DataFrame, Series

BUNDLED: dict[TaskKind, list[str]] = {
    "classification": ["breast_cancer", "digits", "iris", "wine"],
    "regression": ["diabetes"],
}
OPENML = "openml:"
MIN_ROWS = 10


def load_datasets(
    sources: str | Path | Iterable[str | Path],
    label: str = "label",
    task: TaskKind = "classification",
    ignore: Sequence[str] = (),
) -> list[Dataset]:
    """Each source is a file, a folder of files or of images, a name in `BUNDLED`, or `openml:NAME`.

    `label` names the target in files. Rows without one are left out, and so are the columns in `ignore`.
    """
    if task not in BUNDLED:
        raise unknown("task", task, BUNDLED)
    listed = [sources] if isinstance(sources, str | Path) else sources
    found = list({_identity(item): item for source in listed for item in _datasets(source)}.values())
    return [_load(item, name, label, task, ignore) for item, name in zip(found, _names(found), strict=True)]


def features_of(frame: "DataFrame", target: "Series", ignore: Sequence[str]) -> "DataFrame":
    """Without the columns in `ignore`, and those that an export derived from the target."""
    if missing := [name for name in ignore if name not in frame]:
        raise unknown("column", missing[0], [str(name) for name in frame])
    return frame.drop(columns=[*ignore, *tables.find_predictions(frame, target)])


def refuse_writing_into(sources: Iterable[object], out: str | PathLike[str] | None) -> None:
    """Output would overwrite a data file, or be read from a data folder as one more dataset."""
    for source in (Path(one).expanduser() for one in sources if isinstance(one, str | PathLike)):
        if out and source.exists() and Path(out).resolve().is_relative_to(source.resolve()):
            harm = "be read as data the next time" if source.is_dir() else "overwrite it"
            raise MetaalError(
                f"The output would go into the data at {source}, and {harm}. "
                "Choose a place outside it with `out` (--out)."
            )


def _datasets(source: str | Path) -> list[str | Path]:
    """Paths for what is on disk, and strings for the rest."""
    from metaal.tables.formats.folders import list_files
    from metaal.tables.reading import SUFFIXES

    path, bundled = Path(source).expanduser(), [name for names in BUNDLED.values() for name in names]
    if str(source).startswith(OPENML) or (source in bundled and not path.exists()):
        return [str(source)]
    if not path.exists():
        raise MetaalError(
            f"There is no file or folder {source}. "
            f"Give a path, {OPENML}NAME, or one of: {', '.join(bundled)}."
        )
    if not path.is_dir():
        return [path]
    files: list[str | Path] = [
        file
        for file in sorted(path.rglob("*"))
        # A .txt in a folder is a note more often than a table, and ~$ marks Excel's lock on an open file.
        if file.suffix.lower() in set(SUFFIXES) - {".txt"}
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    if not files and not list_files(path):
        raise MetaalError(
            f"The folder {source} holds no tables and no images. "
            "Give one that does. If it holds projects, run `metaal export` on each first."
        )
    return files or [path]


def _identity(item: str | Path) -> str | Path:
    return item.resolve() if isinstance(item, Path) else item


def _names(items: list[str | Path]) -> list[str]:
    """The stem where it is enough, and otherwise as much of the path as tells the datasets apart."""
    choices = [[item] if isinstance(item, str) else _spellings(item.resolve()) for item in items]
    counts = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def _spellings(path: Path) -> list[str]:
    return [path.stem, f"{path.parent.name}/{path.stem}", path.name, path.as_posix()]


def _load(item: str | Path, name: str, label: str, task: TaskKind, ignore: Sequence[str]) -> Dataset:
    frame, target = _read_file(item, label) if isinstance(item, Path) else _fetch(item)
    y = _targets(target, item) if task == "regression" else _classes(target, item)
    known = ~np.isnan(y)
    if known.sum() < MIN_ROWS or np.ptp(y[known]) == 0:
        raise MetaalError(
            f"{item} has {known.sum()} labeled rows and {len(np.unique(y[known]))} different labels. "
            f"Give a dataset with at least {MIN_ROWS} labeled rows and two different labels."
        )
    try:
        X = tables.Encoder().fit_transform(features_of(frame, target, ignore)[known])
    except MetaalError as error:
        raise MetaalError(f"{item}: {error}") from error
    return Dataset(name, X, y[known] if task == "regression" else y[known].astype(np.intp), task)


def _read_file(path: Path, label: str) -> tuple["DataFrame", "Series"]:
    frame = tables.read_table(path)
    column = tables.find_label(frame, label)
    if column is None:
        raise MetaalError(
            f"{path} has no column {label!r}. Name its target with `label` (--label). "
            f"Its last columns are: {', '.join(frame.columns[-20:])}."
        )
    # The path of an image names its class.
    leaks = ["file"] if path.is_dir() else []
    return frame.drop(columns=[column, *leaks]), frame[column]


def _fetch(source: str) -> tuple["DataFrame", "Series"]:
    from sklearn import datasets

    if not source.startswith(OPENML):
        return getattr(datasets, f"load_{source}")(return_X_y=True, as_frame=True)
    name = source.removeprefix(OPENML)
    try:
        which = {"data_id": int(name)} if name.isdecimal() else {"name": name}
        frame, target = datasets.fetch_openml(**which, return_X_y=True, as_frame=True)
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"{source} could not be fetched ({error}). Check the name and the connection, or give a file."
        ) from error
    if getattr(target, "ndim", 0) != 1:
        raise MetaalError(f"{source} has no single target. Save it as a file, and name its target column.")
    return frame, target


def _targets(cells: "Series", source: object) -> Array:
    from metaal.tables import parsing
    from metaal.tables.cells import GAP_WORDS

    y, texts = parsing.as_numbers(cells, parsing.decimal_mark([cells])), parsing.as_texts(cells)
    strays = np.flatnonzero(~np.isfinite(y) & ~parsing.matches(texts, GAP_WORDS))
    if len(strays):
        raise MetaalError(
            f"{source} has {texts[strays[0]].as_py()!r} in {parsing.place(cells, strays[0])}, but regression "
            "needs a number. Correct it, or use the dataset for classification."
        )
    return y


def _classes(cells: "Series", source: object) -> Array:
    """Class numbers in the order of the names, with NaN where a row has no label."""
    from metaal.tables import parsing

    texts = np.array(parsing.as_texts(cells).to_pylist(), object)
    known, y = texts != "", np.full(len(cells), np.nan)
    classes, y[known] = np.unique(texts[known], return_inverse=True)
    if _is_quantity(parsing.as_numbers(cells, ".")[known]):
        raise MetaalError(
            f"The target of {source} has {len(classes):,} different numbers, so it looks continuous. "
            "Use the dataset for regression or, if they are classes, write them as names such as c17."
        )
    return y


def _is_quantity(labels: Array) -> bool:
    """Numbered classes are whole, have several rows each, and leave no wide gaps among many."""
    values, counts = np.unique(labels[np.isfinite(labels)], return_counts=True)
    if len(values) <= 10 or counts.sum() < 0.9 * len(labels):
        return False
    has_thin_tail = len(values) > 20 and counts.min() == 1 and np.ptp(values) >= len(values)
    return bool((values % 1).any() or np.median(counts) < 3 or has_thin_tail)
