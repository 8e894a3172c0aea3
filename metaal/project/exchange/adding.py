"""Adding rows to a project. They are read and encoded first, and then stored in one transaction."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from metaal import tables
from metaal.errors import MetaalError
from metaal.names import counted
from metaal.project.base import ProjectBase
from metaal.project.exchange.chunks import encoder_for, progress, read_data, with_stored_pictures
from metaal.project.exchange.intake import (
    MAX_ROWS,
    check_size,
    column_texts,
    encode,
    role_columns,
    store_roles,
)
from metaal.project.exchange.screening import citations
from metaal.project.novelty import novelty
from metaal.project.remarks import NOVEL
from metaal.project.settings import Layout
from metaal.project.store import rows, setup, words
from metaal.project.store.table import Addition
from metaal.spelling import id_key

MOST_IDS_NAMED = 10


@dataclass
class Added:
    """What became of the rows of a file."""

    new: int = 0
    already_there: list[str] = field(default_factory=list)
    """The ids of the rows that were left out, or their lines if the project has no id column."""
    unlike: bool = False
    """Whether the new rows are unlike the earlier ones."""
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [*self.notes, f"Added {counted(self.new, 'row')}."]
        if known := self.already_there:
            some = ", ".join(known[:MOST_IDS_NAMED]) + ", ..." * (len(known) > MOST_IDS_NAMED)
            lines.append(f"Left out {counted(len(known), 'row')} that the project has already: {some}")
        if self.unlike:
            lines.append(
                "The new rows are unlike the earlier ones. Label some before you trust their predictions."
            )
        return "\n".join(lines)


def add(
    project: ProjectBase, data: Any, reading: tables.ReadOptions | None, new_values: Sequence[str]
) -> Added:
    encoded_rows = project.encoded_rows()
    layout = encoded_rows.layout
    source = tables.Source(data, reading, max_rows=MAX_ROWS, known=citations(project, range(layout.n_rows)))
    chunks = [with_stored_pictures(chunk) for chunk in progress(read_data(source), "Reading")]
    added = Added(notes=[*source.notes, *(_column_notes(chunks[0], layout) if chunks else [])])
    chunks = [_with_project_columns(chunk, layout) for chunk in chunks]
    if not source.identified:  # The records of a search were compared with the project's as they were read.
        chunks, added.already_there = _new_rows(project, chunks)
    if not chunks:
        _count_duplicates(project, source.identified)
        return added
    added.new = sum(map(len, chunks))
    check_size(layout.n_rows + added.new, 0 if layout.sparse else layout.width)
    encoder = encoder_for(encoded_rows.encoder, source.options, new_values)
    encoded = [
        encode(chunk, layout, encoder, own_rows=False) for chunk in progress(chunks, "Encoding", added.new)
    ]
    blocks = [it.features for it in encoded]
    difference = novelty(
        encoded_rows.features, sparse.vstack(blocks, "csr") if layout.sparse else np.vstack(blocks)
    )
    added.unlike = (difference or 0) >= NOVEL
    name = ", ".join(path.name for path in source.paths) or "a DataFrame"
    added.notes += _store(
        project, Addition(layout.n_rows, added.new, name, difference), chunks, encoded, source
    )
    return added


def _store(
    project: ProjectBase,
    addition: Addition,
    chunks: Sequence[pd.DataFrame],
    encoded: Sequence[rows.Encoded],
    source: tables.Source,
) -> list[str]:
    with project.database.writing() as db:
        layout, end = setup.layout(db), addition.first_row
        if layout.n_rows != addition.first_row:
            raise MetaalError("Someone else added rows meanwhile, so these were not added. Add them again.")
        for chunk, its_encoding in zip(chunks, encoded, strict=True):
            rows.store_cells(db, end, chunk)
            rows.store_encoded(db, end, its_encoding)
            end += len(chunk)
        records = Counter(layout.records) + Counter(source.identified)
        layout = replace(layout, n_rows=end, dtypes=_common_types(layout, chunks), records=dict(records))
        setup.save(db, layout)
        rows.note_addition(db, addition)
        words.index_rows(db, layout, addition.first_row)
        roles = pd.concat([role_columns(chunk, layout) for chunk in chunks])
        return store_roles(db, addition.first_row, roles, layout, source.options, project.author.who)


def _count_duplicates(project: ProjectBase, identified: dict[str, int]) -> None:
    """A search that brought nothing new still counts among the records identified, but only once."""
    if identified:
        with project.database.writing() as db:
            layout = setup.layout(db)
            unseen = {name: count for name, count in identified.items() if name not in layout.records}
            setup.save(db, replace(layout, records=layout.records | unseen))


def _with_project_columns(chunk: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """The project's columns in its order, under its names. Those that may be missing are left empty."""
    chunk = chunk.rename(columns=_project_names(chunk, layout))
    optional = set(layout.ignore) - {layout.id, layout.cost, layout.group, *layout.signals}
    if missing := [name for name in layout.dtypes if name not in chunk and name not in optional]:
        raise MetaalError(
            f"The new rows lack the column {missing[0]!r}. Give them the columns of the first rows."
        )
    return chunk.assign(**{name: None for name in layout.dtypes if name not in chunk})[list(layout.dtypes)]


def _project_names(chunk: pd.DataFrame, layout: Layout) -> dict[str, str]:
    """For the columns that differ from the project's only in letter case."""
    lacking = {name.casefold(): name for name in layout.dtypes if name not in chunk}
    others = [name for name in chunk if name not in layout.dtypes]
    return {name: lacking[name.casefold()] for name in others if name.casefold() in lacking}


def _column_notes(chunk: pd.DataFrame, layout: Layout) -> list[str]:
    renamed = _project_names(chunk, layout)
    extra = [repr(name) for name in chunk if name not in layout.dtypes and name not in renamed]
    return [f"Left out the columns that the project doesn't have: {', '.join(extra)}."] if extra else []


def _common_types(layout: Layout, chunks: Sequence[pd.DataFrame]) -> dict[str, str]:
    return {
        name: dtype if all(chunk[name].dtype.name == dtype for chunk in chunks) else "object"
        for name, dtype in layout.dtypes.items()
    }


def _new_rows(project: ProjectBase, chunks: list[pd.DataFrame]) -> tuple[list[pd.DataFrame], list[str]]:
    """The chunks without the rows that the project has, and the names of those."""
    lines = [line for chunk in chunks for line in chunk.index]
    if id := project.layout.id:
        names = [text for chunk in chunks for text in column_texts(chunk, id)]
        _check_ids(names, lines)
        with project.database.reading() as db:
            is_known = [name in rows.ids_like(db, name) for name in names]
    else:
        names, is_known = [f"line {line}" for line in lines], _known_by_their_cells(project, chunks)
    masks = np.split(np.array(is_known), np.cumsum([len(chunk) for chunk in chunks])[:-1])
    kept = [chunk[~known] for chunk, known in zip(chunks, masks, strict=True) if not known.all()]
    return kept, [name for name, known in zip(names, is_known, strict=True) if known]


def _check_ids(ids: Sequence[str], lines: Sequence[int]) -> None:
    first_lines: dict[str, int] = {}
    for id, line in zip(ids, lines, strict=True):
        if not id:
            raise MetaalError(f"Line {line} has no id. Give each row its own.")
        if id in first_lines:
            raise MetaalError(
                f"Lines {first_lines[id]} and {line} share the id {id!r}. Give each row its own."
            )
        first_lines[id] = line


def _known_by_their_cells(project: ProjectBase, chunks: list[pd.DataFrame]) -> list[bool]:
    """Without ids, two rows may be alike by chance. So they count as known in two cases only.

    The file was added before, so none of its rows is new. Or it has grown, and so has all the old rows.
    """
    columns = [name for name in project.layout.shown if name not in project.layout.ignore]
    unmatched, is_known = Counter(_fingerprints(project.table.chunks(), columns)), []
    for fingerprint in _fingerprints(chunks, columns):
        is_known.append(unmatched[fingerprint] > 0)
        unmatched[fingerprint] -= is_known[-1]
    return is_known if all(is_known) or not unmatched.total() else [False] * len(is_known)


def _fingerprints(chunks: Iterable[pd.DataFrame], columns: list[str]) -> Iterable[bytes]:
    for chunk in chunks:
        for cells in chunk[columns].itertuples(index=False):
            texts = [cell if isinstance(cell, bytes) else id_key(tables.cell_text(cell)) for cell in cells]
            yield hashlib.sha256(ascii(texts).encode()).digest()
