"""numpy's .npy and .npz files. Nothing is ever unpickled."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.tables.formats.file import DataFile
from metaal.tables.header import MAX_COLUMNS, column_names, rows_per_chunk
from metaal.tables.images import pixels_as_png

MAX_NPZ_BYTES = 8_000_000_000
FEATURE_ARRAYS = ["x", "images", "features", "embeddings", "data"]
LABEL_ARRAYS = ["y", "label", "labels", "target", "targets"]


def array_chunks(file: DataFile) -> Iterator[pd.DataFrame]:
    path = file.path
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
    file.check_rows(len(main))
    step = rows_per_chunk(main[:1].size)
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
