"""Where labeled data comes from: files, folders, scikit-learn's bundled sets and OpenML."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from metaal.errors import MetaalError
from metaal.names import counted
from metaal.tables.formats.file import format_suffix
from metaal.tables.formats.folders import list_files
from metaal.tables.images import is_image
from metaal.tables.reading import SUFFIXES

BUNDLED = {
    "classification": ["breast_cancer", "digits", "iris", "wine"],
    "regression": ["diabetes"],
}
BUNDLED_NAMES = [name for names in BUNDLED.values() for name in names]
OPENML = "openml:"
MOST_FILES_NAMED = 10


@dataclass(frozen=True)
class Origin:
    """One dataset that the user named."""

    place: Path | str
    """A file or a folder of images or texts; or else a bundled name or `openml:NAME`."""
    notes: tuple[str, ...] = ()


def find_origins(sources: Iterable[str | PathLike[str]]) -> list[tuple[str, Origin]]:
    """Each dataset once, under a name of its own. A folder of tables gives one for each file."""
    found = {_identity(origin): origin for source in sources for origin in _origins(source)}
    return list(zip(_names(list(found)), found.values(), strict=True))


def fetch(name: str) -> tuple[Any, Any]:
    """The rows and labels of a bundled set or of `openml:NAME`."""
    from sklearn import datasets

    if not name.startswith(OPENML):
        return getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
    wanted = name.removeprefix(OPENML)
    which = {"data_id": int(wanted)} if wanted.isdecimal() else {"name": wanted}
    try:
        # The pandas parser fails on categories that are numbers or booleans, and a sparse set has no frame.
        X, y = datasets.fetch_openml(**which, return_X_y=True, as_frame="auto", parser="liac-arff")
    except (OSError, ValueError) as error:
        raise MetaalError(
            f"It could not be fetched ({error}). Check the name and the connection, or give a file."
        ) from error
    if y is None:
        raise MetaalError("OpenML names no target for it. Save it as a file, and name its label column.")
    return X, y


def refuse_writing_into(data: Any, out: str | PathLike[str] | None) -> None:
    """Output would overwrite a data file, or be read from a data folder as one more dataset."""
    sources = data.values() if isinstance(data, dict) else data if isinstance(data, list | tuple) else [data]
    for source in (Path(one).expanduser() for one in sources if isinstance(one, str | PathLike)):
        if out and source.exists() and Path(out).resolve().is_relative_to(source.resolve()):
            harm = "be read as data the next time" if source.is_dir() else "overwrite it"
            raise MetaalError(
                f"The output would go into the data at {source}, and {harm}. "
                "Choose a place outside it with `out` (--out)."
            )


def _origins(source: str | PathLike[str]) -> list[Origin]:
    path = Path(source).expanduser()
    if str(source).startswith(OPENML) or (source in BUNDLED_NAMES and not path.exists()):
        return [Origin(str(source))]
    if not path.exists():
        raise MetaalError(
            f"There is no file or folder {source}. "
            f"Give a path, {OPENML}NAME, or one of: {', '.join(BUNDLED_NAMES)}."
        )
    return _in_folder(path) if path.is_dir() else [Origin(path)]


def _in_folder(folder: Path) -> list[Origin]:
    files = list_files(folder)
    # A .txt in a folder is a note or a document more often than a table.
    tables = [file for file in files if format_suffix(file) in set(SUFFIXES) - {".txt"}]
    items = [file for file in files if is_image(file) or file.suffix.lower() == ".txt"]
    if not tables and not items:
        raise MetaalError(
            f"The folder {folder} holds no tables, images or texts. "
            "Give one that does. If it holds projects, run `metaal export` on each first."
        )
    if len(items) > 5 * len(tables):
        return [Origin(folder)]
    notes = _left_out(sorted(set(files) - set(tables)), folder)
    return [Origin(folder / tables[0], notes), *(Origin(folder / file) for file in tables[1:])]


def _left_out(files: list[Path], folder: Path) -> tuple[str, ...]:
    if not files:
        return ()
    names = ", ".join(repr(file.as_posix()) for file in files[:MOST_FILES_NAMED])
    more = " and more" * (len(files) > MOST_FILES_NAMED)
    return (f"Only the tables in {folder} are read. Left out {counted(len(files), 'file')}: {names}{more}.",)


def _identity(origin: Origin) -> str | Path:
    return origin.place.resolve() if isinstance(origin.place, Path) else origin.place


def _names(places: list[str | Path]) -> list[str]:
    """The stem where it is enough, and otherwise as much of the path as tells the datasets apart."""
    choices = [[place] if isinstance(place, str) else _spellings(place) for place in places]
    counts = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if counts[name] == 1), names[-1]) for names in choices]


def _spellings(path: Path) -> list[str]:
    stem = Path(path.name.removesuffix(".gz")).stem
    return [stem, f"{path.parent.name}/{stem}", path.name, path.as_posix()]
