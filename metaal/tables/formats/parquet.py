"""Parquet, with the conventions of pandas and of Hugging Face datasets."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from metaal.errors import MetaalError
from metaal.tables.formats.file import DataFile
from metaal.tables.header import column_names, rows_per_chunk

BYTES_PER_CHUNK = 50_000_000


def parquet_chunks(file: DataFile) -> Iterator[pd.DataFrame]:
    try:
        with ParquetFile(file.path, pre_buffer=False, buffer_size=1 << 16) as parquet:
            file.check_rows(parquet.metadata.num_rows)
            yield from _chunks(parquet, file)
    except pa.ArrowException as error:
        raise MetaalError(f"{file} is not a whole Parquet file ({error}). Save or copy it again.") from error


def _chunks(parquet: ParquetFile, file: DataFile) -> Iterator[pd.DataFrame]:
    schema = parquet.schema_arrow
    stored = {i: name for i, name in enumerate(schema.names) if not name.startswith("__index_level_")}
    names, classes = column_names([*stored.values()], file), _class_names(schema)
    for name in classes:
        file.note(f"The classes of {name!r} have the names that {file.path.name} gives them; -1 is no label.")
    size = min(rows_per_chunk(len(names)), _rows_that_fit(parquet.metadata))
    empty = [] if parquet.metadata.num_rows else [schema.empty_table()]
    for batch in empty or parquet.iter_batches(size, use_threads=False):
        columns = [_plain_column(batch[i], classes.get(name)) for i, name in stored.items()]
        yield pa.table(columns, names=names).to_pandas(integer_object_nulls=True, use_threads=False)


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Hugging Face stores a class as its number, and the names in the file's metadata."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        kinds = {
            name: feature[0] if isinstance(feature, list) else feature for name, feature in features.items()
        }
        kinds = {name: kind.get("feature", kind) for name, kind in kinds.items()}
        return {name: kind["names"] for name, kind in kinds.items() if kind.get("_type") == "ClassLabel"}
    except (TypeError, LookupError, ValueError, AttributeError):
        return {}


def _rows_that_fit(metadata: Any) -> int:
    """A cell of Parquet may hold a whole photograph."""
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    return max(BYTES_PER_CHUNK * metadata.num_rows // max(size, 1), 1)


def _plain_column(column: Any, classes: list[str] | None) -> Any:
    if classes is not None:
        return pa.array([_named(cell, classes) for cell in column.to_pylist()])
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_struct(column.type) and {field.name for field in column.type} == {"bytes", "path"}:
        return pc.struct_field(column, "bytes")  # how Hugging Face datasets store an image
    if pa.types.is_binary(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string())  # Impala and old versions of Spark don't mark their text as such.
    return column


def _named(cell: Any, classes: list[str]) -> Any:
    if isinstance(cell, list):
        return [_named(number, classes) for number in cell]
    if not isinstance(cell, int):
        return cell
    return None if cell < 0 else classes[cell] if cell < len(classes) else str(cell)
