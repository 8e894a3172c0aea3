"""Which reader a file needs, and its rows as text or in chunks."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.tables.cells import cell_text
from metaal.tables.formats.citations import tagged_format, tagged_records
from metaal.tables.formats.conll import conll_records, is_conll
from metaal.tables.formats.delimited import delimited_records
from metaal.tables.formats.file import DataFile
from metaal.tables.formats.json_files import json_records
from metaal.tables.formats.workbooks import workbook_records
from metaal.tables.header import Records, rows_per_chunk
from metaal.tables.options import ReadOptions

if TYPE_CHECKING:
    from pandas import DataFrame

CITATION_SUFFIXES = [".ris", ".nbib", ".ciw"]
TEXT_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], delimited_records),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], json_records),
    **dict.fromkeys([".conll", ".iob", ".bio"], conll_records),
    **dict.fromkeys(CITATION_SUFFIXES, tagged_records),
}
ROW_FORMATS = TEXT_FORMATS | dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], workbook_records)
NUMPY_SUFFIXES = [".npy", ".npz"]
SUFFIXES = [*ROW_FORMATS, ".parquet", ".pq", *NUMPY_SUFFIXES]


def read_rows(path: str | Path, options: ReadOptions | None = None) -> Iterator[tuple[int, list[str]]]:
    """The column names, then each row as text, with its line. Only the binary formats need pandas."""
    return file_rows(DataFile(Path(path).expanduser(), options or ReadOptions()))


def file_rows(file: DataFile) -> Iterator[tuple[int, list[str]]]:
    with opening(file):
        read = _row_reader(file) or _unframed
        for line, cells in read(file):
            yield line, [cell_text(cell) for cell in cells]


def file_chunks(file: DataFile) -> Iterator["DataFrame"]:
    """The index is each row's line or row number in the file, counted from 1."""
    with opening(file):
        read = _row_reader(file)
        yield from _framed(file, read) if read else numbered(_binary_chunks(file))


def numbered(chunks: Iterator["DataFrame"]) -> Iterator["DataFrame"]:
    import pandas as pd

    start = 1
    for chunk in chunks:
        yield chunk.set_axis(pd.RangeIndex(start, start + len(chunk), name="row"))
        start += len(chunk)


@contextmanager
def opening(file: DataFile) -> Iterator[None]:
    """Explains what keeps a file from being read at all."""
    try:
        _check_kind(file)
        yield
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise MetaalError(
            f"{file} can't be read ({cause}). Check that it is whole, and its permissions."
        ) from error
    except UnicodeError as error:
        raise MetaalError(
            f"{file} is not readable text in the encoding {file.encoding}, or is cut short. "
            "If it has another encoding, name it with --encoding."
        ) from error


def _check_kind(file: DataFile) -> None:
    path = file.path
    if not path.exists():
        raise MetaalError(f"There is no file or folder {path}. Check the path.")
    if path.suffix == ".metaal":
        raise MetaalError(f"{path} is a project. Get its table with `metaal export {path} --out all.csv`.")
    known = TEXT_FORMATS if path.suffix.lower() == ".gz" else SUFFIXES
    if not path.is_dir() and (file.suffix not in known or not path.is_file()):
        raise MetaalError(
            f"{path} is not a kind of file that metaal reads. Give a folder of images or texts, "
            f"or a file that ends in one of: {' '.join(SUFFIXES)}"
        )


def _row_reader(file: DataFile) -> Callable[[DataFile], Records] | None:
    if file.path.is_dir():
        return None
    # Many formats are saved as .txt.
    if file.suffix == ".txt" and file.options.separator is None:
        if tagged_format(file.preview) is not None:
            return tagged_records
        if is_conll(file.preview):
            return conll_records
    return ROW_FORMATS.get(file.suffix)


def _binary_chunks(file: DataFile) -> Iterator["DataFrame"]:
    from metaal.tables.formats import folders, numpy_files, parquet

    if file.path.is_dir():
        return folders.folder_chunks(file)
    return numpy_files.array_chunks(file) if file.suffix in NUMPY_SUFFIXES else parquet.parquet_chunks(file)


def _framed(file: DataFile, read: Callable[[DataFile], Records]) -> Iterator["DataFrame"]:
    import pandas as pd

    records = read(file)
    _, names = next(records)
    unit = "row" if read is workbook_records or file.suffix == ".json" else "line"
    dtype = str if read is delimited_records else object
    size = rows_per_chunk(len(names))
    chunk = dict(islice(records, size))
    while True:
        yield pd.DataFrame([*chunk.values()], pd.Index([*chunk], dtype="int64", name=unit), names, dtype)
        if not (chunk := dict(islice(records, size))):
            return


def _unframed(file: DataFile) -> Records:
    for position, chunk in enumerate(file_chunks(file)):
        if position == 0:
            yield 0, list(chunk.columns)
        yield from (
            (line, cells)
            for line, *cells in zip(chunk.index, *(chunk[name].array for name in chunk), strict=True)
        )
