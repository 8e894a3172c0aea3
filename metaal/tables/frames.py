"""Preparing frames for the encoder: their columns' names, a sample of their rows, and their parts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from metaal.errors import MetaalError
from metaal.tables.columns import Column
from metaal.tables.header import column_names

SAMPLE_ROWS = 20_000
WIDE_SAMPLE_ROWS = 5_000
WIDE = 200


def as_frame(rows: Any) -> pd.DataFrame:
    frame = rows if isinstance(rows, pd.DataFrame) else pd.DataFrame(rows).infer_objects()
    names = column_names(frame.columns.tolist(), "The table")
    return frame if names == frame.columns.tolist() else frame.set_axis(names, axis=1)


def sample_rows(chunks: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A bounded, uniform sample in the table's order, the same however the table is cut into chunks."""
    rng = np.random.default_rng(0)
    sample, tickets = pd.DataFrame(), np.empty(0)
    for chunk in chunks:
        size = SAMPLE_ROWS if chunk.shape[1] <= WIDE else WIDE_SAMPLE_ROWS
        tickets = np.concatenate([tickets, rng.random(len(chunk))])
        kept = np.sort(np.argsort(tickets)[:size])
        old, new = kept[kept < len(sample)], kept[kept >= len(sample)] - len(sample)
        sample = pd.concat([sample.iloc[old], chunk.iloc[new]]) if len(sample) else chunk.iloc[new]
        tickets = tickets[kept]
    return sample


def in_parts(frame: pd.DataFrame, size: int) -> Iterator[tuple[slice, pd.DataFrame]]:
    """Each part with its rows, and a progress bar if there are several."""
    if 0 < len(frame) <= size:
        yield slice(None), frame
        return
    with tqdm(desc="Encoding", total=len(frame), unit="row", leave=False, delay=1, disable=None) as bar:
        for start in range(0, len(frame), size):
            rows = slice(start, min(start + size, len(frame)))
            yield rows, frame.iloc[rows]
            bar.update(rows.stop - rows.start)


def with_names_of(columns: list[Column], frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, with each used column under the name that it has in `columns`."""
    given = frame.columns.tolist()
    missing = {column.name for column in columns if column.used}.difference(given)
    if not missing:
        return frame
    others = set(given).difference(column.name for column in columns)
    renames = _matching_names(others, missing)
    if lacking := sorted(missing.difference(renames.values())):
        raise MetaalError(
            f"The new rows lack the column {', '.join(map(repr, lacking[:10]))}. "
            "Give them the columns of the original table."
        )
    return frame.rename(columns=renames)


def _matching_names(given: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """Pairs names that differ only in case or in how words are joined, where no third name is like them."""

    def key(name: str) -> str:
        return re.sub(r"[\s_.-]", "", name.casefold())

    counts = Counter(map(key, [*given, *wanted]))
    wanted_by_key = {key(name): name for name in wanted if counts[key(name)] == 2}
    return {name: wanted_by_key[key(name)] for name in given if key(name) in wanted_by_key}
