"""Parquet, numpy's files and folders of images, as frames. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.header import MAX_COLUMNS, column_names
from metaal.tables.images import list_images, pixels_as_png

ChunkSize: TypeAlias = Callable[[int], int]
"""Gives the rows in a chunk from the cells in a row."""

MAX_NPZ_BYTES = 8_000_000_000
IMAGES_PER_CHUNK = 256
BYTES_PER_CHUNK = 50_000_000
FEATURE_ARRAYS = ["x", "images", "features", "embeddings", "data"]
LABEL_ARRAYS = ["y", "label", "labels", "target", "targets"]
UNLABELED_FOLDERS = ["unlabeled", "unlabelled"]


def binary_chunks(path: Path, size: ChunkSize) -> Iterator[pd.DataFrame]:
    numpy_file = path.suffix.lower() in (".npy", ".npz")
    start = 1
    for chunk in _folder(path) if path.is_dir() else (_arrays if numpy_file else _parquet)(path, size):
        yield chunk.set_axis(pd.RangeIndex(start, start + len(chunk), name="row"))
        start += len(chunk)


def _folder(path: Path) -> Iterator[pd.DataFrame]:
    root = path.resolve()
    files = list_images(root)
    if not files:
        raise MetaalError(f"The folder {path} holds no images. Give a folder of images, or a single file.")
    table = pd.DataFrame(
        {"file": [file.as_posix() for file in files], "image": [root / file for file in files]}
    )
    folders = [file.parts[0] if len(file.parts) > 1 else "" for file in files]
    labels = ["" if folder.lower() in UNLABELED_FOLDERS else folder for folder in folders]
    # One subfolder that holds everything is packaging, not a class.
    if any(labels) and len(set(folders)) > 1:
        table["label"] = labels
    for start in range(0, len(table), IMAGES_PER_CHUNK):
        yield table.iloc[start : start + IMAGES_PER_CHUNK]


def _parquet(path: Path, size: ChunkSize) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path, pre_buffer=False, buffer_size=1 << 16) as file:
            stored = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
            names = column_names(stored, path)
            empty = [] if file.metadata.num_rows else [file.schema_arrow.empty_table()]
            for batch in empty or file.iter_batches(
                min(size(len(names)), _rows_that_fit(file.metadata)), use_threads=False
            ):
                table = pa.table([_plain_column(batch[name]) for name in stored], names=names)
                yield table.to_pandas(integer_object_nulls=True, use_threads=False)
    except pa.ArrowException as error:
        raise MetaalError(f"{path} is not a whole Parquet file ({error}). Save or copy it again.") from error


def _rows_that_fit(metadata: Any) -> int:
    """A cell of Parquet may hold a whole photograph."""
    size = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
    return max(BYTES_PER_CHUNK * metadata.num_rows // max(size, 1), 1)


def _plain_column(column: Any) -> Any:
    if pa.types.is_dictionary(column.type):
        return column.cast(column.type.value_type)
    if pa.types.is_struct(column.type) and {field.name for field in column.type} == {"bytes", "path"}:
        from pyarrow.compute import struct_field

        return struct_field(column, "bytes")  # how Hugging Face datasets store an image
    return column


def _arrays(path: Path, size: ChunkSize) -> Iterator[pd.DataFrame]:
    arrays = _load_arrays(path)
    main = arrays.pop(_main_array(arrays, path))
    others = {
        "label" if name.lower() in LABEL_ARRAYS else name: array.reshape(len(main))
        for name, array in arrays.items()
        if array.shape in ((len(main),), (len(main), 1))
    }
    for name, array in arrays.items():
        if name.lower() in LABEL_ARRAYS and "label" not in others:
            raise MetaalError(
                f"{path}: {name!r} has shape {array.shape}. Give one label for each of {len(main)}."
            )
    step = size(main[:1].size)
    for start in range(0, max(len(main), 1), step):
        rows = slice(start, start + step)
        extra = pd.DataFrame({name: _native(array[rows]) for name, array in others.items()})
        chunk = pd.concat([_array_frame(main, rows, path), extra], axis=1)
        yield chunk.set_axis(column_names(chunk.columns, path), axis=1)


def _load_arrays(path: Path) -> dict[str, Array]:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"x": loaded}
        with loaded:
            if sum(member.file_size for member in loaded.zip.infolist()) <= MAX_NPZ_BYTES:
                return {name: np.asarray(loaded[name]) for name in loaded}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise MetaalError(
            f"{path} is cut short, is not a numpy file, or holds pickled objects, which metaal never loads. "
            "Save arrays of numbers or of strings (`array.astype(str)`) with np.save or np.savez."
        ) from error
    raise MetaalError(f"{path} unpacks to more than 8 GB, the limit for npz. Save it as .npy or Parquet.")


def _main_array(arrays: dict[str, Array], path: Path) -> str:
    shaped = [name for name, array in arrays.items() if array.ndim > 0]
    found = [name for name in shaped if name.lower() in FEATURE_ARRAYS and "indptr" not in arrays]
    found = found or [name for name in shaped if arrays[name].ndim > 1]
    if len(found) != 1:
        contents = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise MetaalError(
            f"{path} holds {contents or 'nothing'}. "
            "Save one dense array with a row for each item, as in np.savez(path, X=X, y=y)."
        )
    return found[0]


def _array_frame(array: Array, rows: slice, path: Path) -> pd.DataFrame:
    if array.dtype.names:
        return pd.DataFrame({name: _native(array[name][rows]).tolist() for name in array.dtype.names})
    if array.ndim > 2:
        return pd.DataFrame({"image": pixels_as_png(array, rows)})
    block = _native(array[rows]).reshape(len(array[rows]), array.shape[1] if array.ndim == 2 else 1)
    names = column_names([f"x{i}" for i in range(min(block.shape[1], 100 * MAX_COLUMNS))], path)
    return pd.DataFrame(block, columns=names)


def _native(array: Array) -> Array:
    """A copy in a type that pandas and Arrow take."""
    if array.dtype.kind == "S":
        return np.char.decode(array, errors="replace")
    return np.array(array, np.float32 if array.dtype == np.float16 else array.dtype.newbyteorder("="))
