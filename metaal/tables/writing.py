"""Writing tables. Cells stay as they are, except that text never runs as a formula."""

import csv
import json
import math
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, time
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from metaal.errors import MetaalError
from metaal.files import atomic_write
from metaal.tables.cells import cell_text, guard, is_gap, plain_value
from metaal.tables.images import holds_images

XLSX_ROWS, XLSX_COLUMNS, XLSX_CELL_LENGTH = 1_048_576, 16_384, 32_767
XLSX_DIGITS = 15


def write_table(table: pd.DataFrame | Iterable[pd.DataFrame], path: str | Path) -> None:
    """Write a frame, or its chunks, in the format of the suffix. A failure leaves `path` as it was."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in WRITERS:
        raise MetaalError(f"metaal can't write {path}. End its name in one of: {' '.join(WRITERS)}")
    chunks = iter([table] if isinstance(table, pd.DataFrame) else table)
    first = next(chunks, pd.DataFrame())
    with replacing(path) as draft:
        WRITERS[path.suffix.lower()](chain([first], chunks), [*map(str, first.columns)], draft)


def print_table(chunks: Iterator[pd.DataFrame]) -> None:
    """Write the chunks to the standard output, as CSV."""
    first = next(chunks)
    rows = _guarded_rows(chain([first], chunks), [*map(str, first.columns)])
    csv.writer(sys.stdout, lineterminator="\n").writerows(rows)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """`atomic_write`, with a message for whatever stands in its way."""
    try:
        with atomic_write(path) as draft:
            yield draft
    except OSError as error:
        raise MetaalError(
            f"{path} can't be written ({error.strerror or error}). Check that its folder exists and has "
            "room, and that no other program has the file open."
        ) from error


def _delimited(chunks: Iterable[pd.DataFrame], names: list[str], path: Path) -> None:
    # Without the byte order mark, Excel reads UTF-8 as the local code page.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        writer.writerows(_guarded_rows(chunks, names))


def _guarded_rows(chunks: Iterable[pd.DataFrame], names: list[str]) -> Iterator[list[str]]:
    return ([guard(cell_text(cell)) for cell in row] for row in chain([names], _rows(chunks)))


def _json_lines(chunks: Iterable[pd.DataFrame], names: list[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for row in _rows(chunks):
            record = {name: _finite(cell) for name, cell in zip(names, row, strict=True)}
            file.write(json.dumps(record, ensure_ascii=False, default=plain_value) + "\n")


def _workbook(chunks: Iterable[pd.DataFrame], names: list[str], path: Path) -> None:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with Workbook(path, {"constant_memory": True}) as workbook:
            sheet = workbook.add_worksheet()
            sheet.freeze_panes(1, 0)
            styles = [
                workbook.add_format({"num_format": f"yyyy-mm-dd{clock}"}) for clock in ("", " hh:mm:ss")
            ]
            styles.append(workbook.add_format({"num_format": "@"}))
            for row, cells in enumerate(chain([names], _rows(chunks))):
                for column, cell in enumerate(cells):
                    if cell is not None and _write_cell(sheet, row, column, cell, styles):
                        raise MetaalError(
                            f"Row {row + 1}, column {names[column]!r} doesn't fit in a workbook, which holds "
                            f"{XLSX_ROWS:,} rows, {XLSX_COLUMNS:,} columns and {XLSX_CELL_LENGTH:,} "
                            "characters in a cell. Write a .csv or .parquet file instead."
                        )
    except FileCreateError as error:
        raise OSError(str(error)) from error


def _write_cell(sheet: Any, row: int, column: int, cell: Any, styles: list[Any]) -> int:
    """A value that a workbook would round or shift goes in as text. Returns nonzero if it doesn't fit."""
    if isinstance(cell, bool):
        return sheet.write_boolean(row, column, cell)
    if isinstance(cell, int | float) and abs(cell) < (10**XLSX_DIGITS if isinstance(cell, int) else math.inf):
        return sheet.write_number(row, column, cell)
    if isinstance(cell, date) and cell.year > 1900 and getattr(cell, "tzinfo", None) is None:
        has_clock = hasattr(cell, "time") and cell.time() != time()
        return sheet.write_datetime(row, column, cell, styles[has_clock])
    text = cell_text(cell).encode(errors="replace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):  # `write_string` would take it for its own XML
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    # An empty cell of text stays text, so that a label typed into it as 3.10 or 1-2 is not converted.
    return sheet.write_string(row, column, text) if text else sheet.write_blank(row, column, None, styles[-1])


def _parquet(chunks: Iterable[pd.DataFrame], names: list[str], path: Path) -> None:
    """A later chunk may widen a column's type, so chunks wait on disk until all types are known."""
    from pyarrow import ipc, parquet

    # This file has no name, so even a process that is killed leaves nothing behind.
    with tempfile.TemporaryFile(dir=path.parent) as waiting:
        schemas = []
        for chunk in chunks:
            table = pa.table([_arrow_column(cells) for _, cells in chunk.items()], names=names)
            schemas.append(table.schema)
            with ipc.new_stream(waiting, table.schema) as stream:
                stream.write_table(table)
        waiting.seek(0)
        schema = pa.schema([_common_field([each.field(name) for each in schemas]) for name in names])
        with parquet.ParquetWriter(path, schema) as writer:
            for _ in schemas:
                columns = zip(ipc.open_stream(waiting).read_all().columns, schema.types, strict=True)
                writer.write_table(pa.table([_cast(column, type) for column, type in columns], schema=schema))


def _arrow_column(cells: pd.Series) -> Any:
    """A column of mixed types, as a sheet may have, becomes text."""
    kinds = {type(cell) for cell in cells if not is_gap(cell)} if cells.dtype == object else set()
    if len(kinds) < 2 or kinds == {int, float}:
        with suppress(pa.ArrowException, OverflowError, UnicodeError):
            return pa.array(cells)
    return _texts(cells)


def _cast(column: Any, type: Any) -> Any:
    if type == pa.large_string() != column.type:
        return _texts(column.to_pylist())
    return column.cast(type, safe=False)


def _texts(cells: Iterable[Any]) -> Any:
    texts = [None if is_gap(cell) else cell_text(cell).encode(errors="replace") for cell in cells]
    return pa.array(texts, pa.large_string())


def _common_field(fields: list[Any]) -> Any:
    try:
        return pa.unify_schemas([pa.schema([field]) for field in fields], promote_options="permissive")[0]
    except pa.ArrowException:
        return fields[0].with_type(pa.large_string())


def _rows(chunks: Iterable[pd.DataFrame]) -> Iterator[tuple[Any, ...]]:
    for chunk in chunks:
        yield from zip(*(_plain_cells(cells) for _, cells in chunk.items()), strict=True)


def _plain_cells(cells: pd.Series) -> list[Any]:
    """Python's own values. A float32 goes through its text, or 0.1 would become 0.10000000149."""
    values = (cells.astype(str).astype(float) if cells.dtype == "float32" else cells).tolist()
    if holds_images(cells):
        raise MetaalError(f"Column {cells.name!r} holds images. Write a .parquet file instead.")
    return [value if type(value) is str else None if is_gap(value) else value for value in values]


def _finite(cell: Any) -> Any:
    """JSON has no infinity."""
    return cell_text(cell) if isinstance(cell, float) and math.isinf(cell) else cell


WRITERS: dict[str, Callable[[Iterable[pd.DataFrame], list[str], Path], None]] = {
    ".csv": _delimited,
    ".tsv": _delimited,
    ".xlsx": _workbook,
    ".parquet": _parquet,
    ".jsonl": _json_lines,
}
