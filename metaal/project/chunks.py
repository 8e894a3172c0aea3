"""The user's data a piece at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from metaal import tables
from metaal.errors import MetaalError
from metaal.project.table import PICTURES_PER_CHUNK, picture_columns
from metaal.tables.header import column_names

ROWS_PER_CHUNK = 20_000


def read_data(data: Any) -> Iterator[pd.DataFrame]:
    """Chunks of a file, a folder of images or a DataFrame."""
    if isinstance(data, pd.DataFrame):
        names = column_names(data.columns, "The DataFrame")
        chunks = iter([data.set_axis(names, axis=1).reset_index(drop=True)])
    elif isinstance(data, str | PathLike):
        chunks = tables.read_chunks(Path(data))
    else:
        raise MetaalError(f"The data is a {type(data).__name__}. Give a path or a pandas DataFrame.")
    for chunk in chunks:
        if not len(chunk):
            raise MetaalError("The data has no rows. Check that it is the right file, and the right sheet.")
        step = PICTURES_PER_CHUNK if picture_columns(chunk) else ROWS_PER_CHUNK
        yield from (chunk.iloc[start : start + step] for start in range(0, len(chunk), step))


def progress(chunks: Iterable[pd.DataFrame], action: str, total: int | None = None) -> Iterator[pd.DataFrame]:
    with tqdm(desc=action, total=total, unit=" rows", delay=2, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))
