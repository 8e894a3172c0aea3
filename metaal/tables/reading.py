"""Reading a file or a folder of images as a table: whole, in chunks, or row by row."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from metaal.errors import MetaalError
from metaal.tables.cells import cell_text
from metaal.tables.delimited import delimited_records, json_records
from metaal.tables.header import Records
from metaal.tables.workbooks import workbook_records

if TYPE_CHECKING:
    from pandas import DataFrame

CELLS_PER_CHUNK = 500_000
MAX_ROWS_PER_CHUNK = 20_000

ROW_FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt"], delimited_records),
    **dict.fromkeys([".jsonl", ".ndjson"], json_records),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], workbook_records),
}
SUFFIXES = [*ROW_FORMATS, ".parquet", ".pq", ".npy", ".npz"]


def read_table(path: str | Path) -> "DataFrame":
    """The cells as they came: text from CSV and TSV, and typed values from the other formats.

    The index is each row's line or row number in the file, counted from 1.
    """
    import pandas as pd

    return pd.concat(read_chunks(path))


def read_chunks(path: str | Path) -> Iterator["DataFrame"]:
    """`read_table` in pieces of bounded size. There is always one, even if it has no rows."""
    path = Path(path).expanduser()
    with _opening(path):
        if _has_rows(path):
            yield from _framed(path)
        else:
            from metaal.tables.binary import binary_chunks

            yield from binary_chunks(path, rows_per_chunk)


def read_rows(path: str | Path) -> Iterator[tuple[int, list[str]]]:
    """The column names, then each row as text, with its line. Only the binary formats need pandas."""
    path = Path(path).expanduser()
    with _opening(path):
        for line, cells in ROW_FORMATS[path.suffix.lower()](path) if _has_rows(path) else _unframed(path):
            yield line, [cell_text(cell) for cell in cells]


def rows_per_chunk(width: int) -> int:
    # Each column of a chunk has a fixed cost, which would dominate if a wide table came in a few rows.
    return min(max(CELLS_PER_CHUNK // max(width, 1), 1000), MAX_ROWS_PER_CHUNK)


def _has_rows(path: Path) -> bool:
    return path.suffix.lower() in ROW_FORMATS and not path.is_dir()


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        if not path.exists():
            raise MetaalError(f"There is no file or folder {path}. Check the path.")
        if path.suffix == ".metaal":
            raise MetaalError(
                f"{path} is a project. Get its table with `metaal export {path} --out all.csv`."
            )
        if not path.is_dir() and (path.suffix.lower() not in SUFFIXES or not path.is_file()):
            raise MetaalError(
                f"{path} is not a kind of file that metaal reads. "
                f"Give a folder of images, or a file that ends in one of: {' '.join(SUFFIXES)}"
            )
        yield
    except OSError as error:
        raise MetaalError(
            f"{path} can't be read ({error.strerror or error}). Check that it is whole, and its permissions."
        ) from error


def _framed(path: Path) -> Iterator["DataFrame"]:
    import pandas as pd

    read = ROW_FORMATS[path.suffix.lower()]
    records = read(path)
    _, names = next(records)
    unit = "row" if read is workbook_records else "line"
    dtype = str if read is delimited_records else object
    size = rows_per_chunk(len(names))
    chunk = dict(islice(records, size))
    while True:
        yield pd.DataFrame([*chunk.values()], pd.Index([*chunk], dtype="int64", name=unit), names, dtype)
        if not (chunk := dict(islice(records, size))):
            return


def _unframed(path: Path) -> Records:
    for position, chunk in enumerate(read_chunks(path)):
        if position == 0:
            yield 0, list(chunk.columns)
        yield from (
            (line, cells)
            for line, *cells in zip(chunk.index, *(chunk[name].array for name in chunk), strict=True)
        )
