"""The user's data as one table, whether it is a file, several files, a folder or a DataFrame."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from metaal.errors import MetaalError
from metaal.names import counted
from metaal.tables.duplicates import Library
from metaal.tables.formats.citations import SCREENED, Citation, as_citation, holds_citations, tagged_format
from metaal.tables.formats.file import DataFile
from metaal.tables.formats.folders import list_files
from metaal.tables.header import column_names, rows_per_chunk
from metaal.tables.options import ReadOptions
from metaal.tables.reading import CITATION_SUFFIXES, file_chunks, numbered, opening


def read_table(path: str | Path, options: ReadOptions | None = None) -> pd.DataFrame:
    """The cells as they came: text from CSV and TSV, and typed values from the other formats.

    The index is each row's line or row number in the file, counted from 1.
    """
    return Source(path, options).table()


def read_chunks(path: str | Path, options: ReadOptions | None = None) -> Iterator[pd.DataFrame]:
    """`read_table` in pieces of bounded size. There is always one, even if it has no rows."""
    return Source(path, options).chunks()


class Source:
    """Reads the data. The attributes say what was found, once the rows have been read.

    Args:
        data: A path, a list of paths, or a DataFrame of pandas or polars.
        max_rows: More are refused, and at once where the format states their number.
        known: Records of a literature search that are there already, and so are left out.

    Attributes:
        notes: Sentences for the user, such as the encoding and the files that were left out.
        id: The column that names the rows, where the kind of data settles it.
        ignored: Columns that are for people to read, and not for a model.
        identified: For a literature search, the number of records in each file.
        duplicates: How many of those records were left out as repeats.
    """

    def __init__(
        self,
        data: Any,
        options: ReadOptions | None = None,
        *,
        max_rows: int | None = None,
        known: Iterable[Citation] = (),
    ) -> None:
        self.data, self.options, self.max_rows, self._known = data, options or ReadOptions(), max_rows, known
        self.notes: list[str] = []
        self.id: str | None = None
        self.ignored: list[str] = []
        self.identified: dict[str, int] = {}
        self.duplicates = 0

    @property
    def paths(self) -> list[Path]:
        """Empty for a DataFrame."""
        if hasattr(self.data, "columns"):
            return []
        given = self.data if isinstance(self.data, list | tuple) else [self.data]
        if not given or not all(isinstance(path, str | PathLike) for path in given):
            raise MetaalError(
                f"The data is a {type(self.data).__name__}. Give a path, several, or a DataFrame."
            )
        return [Path(path).expanduser() for path in given]

    def table(self) -> pd.DataFrame:
        return pd.concat(self.chunks())

    def chunks(self) -> Iterator[pd.DataFrame]:
        files = [file for path in self.paths for file in self._files_at(path)]
        if not files:
            yield from _in_chunks(self._frame())
            return
        chunks = file_chunks(files[0])
        first = next(chunks)
        chunks = chain([first], chunks)
        if holds_citations(first.columns):
            yield from numbered(_in_chunks(self._citations(files, chunks)))
            return
        if files[0].path.is_dir():
            self.id, self.ignored = "file", ["file"]
        if len(files) > 1:
            chunks = numbered(chain(chunks, *(_with_columns(file, list(first)) for file in files[1:])))
        n_rows = 0
        for chunk in chunks:
            n_rows += len(chunk)
            files[0].check_rows(n_rows)
            yield chunk

    def _file(self, path: Path) -> DataFile:
        return DataFile(path, self.options, self.notes, self.max_rows)

    def _files_at(self, path: Path) -> list[DataFile]:
        """A folder that holds the exports of a literature search stands for those files."""
        inside = [self._file(path / file) for file in list_files(path)] if path.is_dir() else []
        if not inside or not any(map(_is_search_export, [inside[0], *_by_suffix(inside)])):
            return [self._file(path)]
        if others := [file.path.name for file in inside if not _is_search_export(file)]:
            self.notes.append(f"Left out {', '.join(others)}. To read tables too, name the files themselves.")
        return [file for file in inside if _is_search_export(file)]

    def _frame(self) -> pd.DataFrame:
        frame = self.data.to_pandas() if hasattr(self.data, "to_pandas") else self.data
        self._file(Path("The DataFrame")).check_rows(len(frame))
        if frame.index.name not in ("line", "row"):  # `read_table` gives these, and messages go by them.
            frame = self._without_index(frame)
        return frame.set_axis(column_names(frame.columns, "The DataFrame"), axis=1)

    def _without_index(self, frame: pd.DataFrame) -> pd.DataFrame:
        """An index that has a name, or that holds no numbers, becomes the first column."""
        index = frame.index
        if index.nlevels > 1 or index.name in list(frame.columns):
            frame = frame.reset_index([name for name in index.names if name and name not in frame])
        elif index.name is not None or index.dtype.kind == "O":
            frame = frame.reset_index()
            self.id = str(frame.columns[0]).strip() if index.is_unique else None
        elif not index.equals(pd.RangeIndex(len(frame))):
            self.notes.append("The DataFrame's index is not kept. To go by it, name it with `rename_axis`.")
        return frame.reset_index(drop=True)

    def _citations(self, files: Sequence[DataFile], first_chunks: Iterator[pd.DataFrame]) -> pd.DataFrame:
        """The records of all the files, each paper once."""
        library, kept = Library(self._known), list[Citation]()
        for file, chunks in zip(files, [first_chunks, *map(file_chunks, files[1:])], strict=True):
            found = [citation for chunk in chunks for citation in _citations_in(chunk, file)]
            kept += filter(library.add, found)
            file.check_rows(len(kept))
            self.identified[file.path.name] = self.identified.get(file.path.name, 0) + len(found)
        self.duplicates = sum(self.identified.values()) - len(kept)
        counts = ", ".join(f"{count:,} from {name}" for name, count in self.identified.items())
        self.notes.append(f"Records: {counts}. Left out {counted(self.duplicates, 'duplicate')}.")
        frame = pd.DataFrame(kept, columns=None if kept else list(as_citation({})), dtype=object).fillna("")
        self.ignored = [name for name in frame if name not in SCREENED]
        return frame


def _in_chunks(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    step = rows_per_chunk(frame.shape[1])
    return (frame.iloc[start : start + step] for start in range(0, max(len(frame), 1), step))


def _with_columns(file: DataFile, columns: list[str]) -> Iterator[pd.DataFrame]:
    for chunk in file_chunks(file):
        if odd := sorted(set(chunk.columns) ^ set(columns)):
            raise MetaalError(
                f"{file} and the first file differ in the column {odd[0]!r}. Give both the same columns."
            )
        yield chunk[columns]


def _citations_in(chunk: pd.DataFrame, file: DataFile) -> list[Citation]:
    if not holds_citations(chunk.columns):
        raise MetaalError(
            f"{file} is no export of a literature search, as the first file is. Export it as RIS."
        )
    return [as_citation(row) for row in chunk.to_dict("records")]


def _by_suffix(files: Sequence[DataFile]) -> list[DataFile]:
    return [file for file in files if file.suffix in CITATION_SUFFIXES]


def _is_search_export(file: DataFile) -> bool:
    if file.suffix != ".txt":
        return file.suffix in CITATION_SUFFIXES
    try:
        with opening(file):
            return tagged_format(DataFile(file.path, file.options).preview) is not None
    except MetaalError:
        return False
