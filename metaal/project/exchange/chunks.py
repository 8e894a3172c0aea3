"""The user's data a piece at a time, so that memory stays bounded."""

import copy
from collections.abc import Iterable, Iterator, Sequence

import pandas as pd
from tqdm import tqdm

from metaal import tables
from metaal.errors import MetaalError
from metaal.project.store.rows import picture_columns, stored_pictures
from metaal.project.store.table import PICTURES_PER_CHUNK

ROWS_PER_CHUNK = 20_000


def read_data(source: "tables.Source") -> Iterator[pd.DataFrame]:
    for chunk in source.chunks():
        if not len(chunk) and not source.duplicates:
            raise MetaalError("The data has no rows. Check that it is the right file, and the right sheet.")
        step = PICTURES_PER_CHUNK if picture_columns(chunk) else ROWS_PER_CHUNK
        yield from (chunk.iloc[start : start + step] for start in range(0, len(chunk), step))


def with_stored_pictures(chunk: pd.DataFrame) -> pd.DataFrame:
    """New pictures must be encoded as the project's own were: from what it keeps of them."""
    return chunk.assign(**{name: stored_pictures(chunk[name]) for name in picture_columns(chunk)})


def encoder_for(
    encoder: "tables.Encoder", reading: tables.ReadOptions, new_values: Sequence[str]
) -> "tables.Encoder":
    """A fitted encoder, told how a new file writes its dates and numbers."""
    told = {"date_order": reading.date_order, "decimal": reading.decimal, "new_values": new_values}
    return copy.copy(encoder).set_params(**{name: value for name, value in told.items() if value})


def progress(chunks: Iterable[pd.DataFrame], action: str, total: int | None = None) -> Iterator[pd.DataFrame]:
    with tqdm(desc=action, total=total, unit=" rows", delay=2, leave=False) as bar:
        for chunk in chunks:
            yield chunk
            bar.update(len(chunk))
