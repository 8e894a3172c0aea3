"""Making a project from a data file, in two passes that each hold one chunk at a time."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pandas as pd

from metaal import tables
from metaal.errors import MetaalError, unknown
from metaal.project import ledger
from metaal.project.chunks import progress, read_data
from metaal.project.classes import Classes, commonest_first
from metaal.project.database import Database, new_database
from metaal.project.settings import Layout, Settings, change_settings, save
from metaal.project.spelling import gist
from metaal.project.summary import summary
from metaal.project.table import Table, store_rows
from metaal.tables.reading import SUFFIXES

MAX_ROWS = 5_000_000
MAX_FEATURES = 2_000_000_000
"""Rows times features. They are held in memory while rows are chosen, at four bytes each."""


@dataclass(frozen=True)
class Wishes:
    """What the user said about the data. `Project.create` describes each."""

    id: str | None
    label: str | None
    group: str | None
    ignore: Sequence[str]
    classes: Sequence[str]
    embed: str | None


def create(data: Any, path: Path, wishes: Wishes, settings: dict[str, Any], who: str) -> None:
    if path.suffix.lower() in SUFFIXES:
        raise MetaalError(f"{path} would be taken for a table. Call the project {path.stem}.metaal instead.")
    with new_database(path) as database:
        with database.writing() as db:
            change_settings(db, Settings(), {"strategy": Settings.strategy} | settings)
            classes = Classes(db)
            for name in wishes.classes:
                classes.add(name)
        named = [name for name in (wishes.id, wishes.label, wishes.group, *wishes.ignore) if name]
        table, dtypes = _copy(read_data(data), database, named)
        layout, encoder = _understand(table, dtypes, wishes)
        labels = _encode(table, encoder, layout.id, layout.group, layout.label)
        with database.writing() as db:
            _adopt_labels(db, labels, who)
            id = _checked_id(db, layout.id, guessed=not wishes.id)
            roles = {id: "id", layout.label: "label", layout.group: "group"}
            said = summary(encoder.columns, roles, Classes(db), labels.values())
            save(db, replace(layout, id=id, summary=said))


def _copy(
    chunks: Iterable[pd.DataFrame], database: Database, named: list[str]
) -> tuple[Table, dict[str, str]]:
    """Store the rows. Returns them with the type of each column."""
    n_rows, dtypes, pictures = 0, dict[str, str](), dict[str, None]()
    for chunk in progress(chunks, "Reading"):
        if missing := [name for name in named if name not in chunk]:
            raise unknown("column", missing[0], list(chunk))
        _check_size(n_rows + len(chunk), 0)
        with database.writing() as db:
            pictures |= dict.fromkeys(store_rows(db, n_rows, chunk))
        n_rows += len(chunk)
        for name, dtype in chunk.dtypes.items():
            plain = dtype.kind in "biufM" or dtype.name in ("str", "string")
            dtypes[name] = dtype.name if plain and dtypes.get(name, dtype.name) == dtype.name else "object"
    return Table(database, n_rows, dtypes, list(pictures)), dtypes


def _understand(table: Table, dtypes: dict[str, str], wishes: Wishes) -> tuple[Layout, tables.Encoder]:
    """Settle the role of each column, and fit the encoder."""
    sample = table.sample()
    label = wishes.label or tables.find_label(sample)
    id = wishes.id or tables.find_id(sample.drop(columns=[*{label, wishes.group} - {None}]))
    predictions = tables.find_predictions(sample, sample[label]) if label else []
    ignore = [name for name in dtypes if name in (id, label, wishes.group, *wishes.ignore, *predictions)]
    embed = (
        str(Path(wishes.embed).absolute()) if wishes.embed and Path(wishes.embed).is_dir() else wishes.embed
    )
    encoder = tables.Encoder(ignore, embed).fit(table.by_line(sample))
    _check_size(table.n_rows, encoder.width)
    layout = Layout(
        n_rows=table.n_rows,
        width=encoder.width,
        dtypes=dtypes,
        kinds={column.name: column.kind for column in encoder.columns},
        summary="",
        pictures=table.pictures,
        id=id,
        label=label,
        group=wishes.group,
        ignore=ignore,
        embed=embed,
        classes_declared=bool(wishes.classes),
    )
    return layout, encoder


def _check_size(n_rows: int, width: int) -> None:
    if n_rows > MAX_ROWS or n_rows * width > MAX_FEATURES:
        raise MetaalError(
            f"A project holds up to {MAX_ROWS:,} rows and {MAX_FEATURES:,} features in all. Label a random "
            "sample of the data, then run `metaal predict` on the whole."
        )


def _encode(
    table: Table, encoder: tables.Encoder, id: str | None, group: str | None, label: str | None
) -> dict[int, str]:
    """Store the features, ids and groups. Returns the labels that the rows have."""
    labels: dict[int, str] = {}
    for chunk in progress(table.chunks(), "Encoding", table.n_rows):
        rows, numbers = chunk.index.tolist(), encoder.transform(table.by_line(chunk)).astype("<f4").tobytes()
        ids, groups, given = (_texts(chunk, name) for name in (id, group, label))
        ids = ids if id else [str(row) for row in rows]
        labels |= {row: sys.intern(text) for row, text in zip(rows, given, strict=True) if text}
        with table.database.writing() as db:
            db.execute("INSERT INTO features VALUES (?, ?)", [rows[0], numbers])
            named = zip(rows, ids, map(gist, ids), groups, strict=True)
            db.executemany("INSERT INTO ids VALUES (?, ?, ?, ?)", named)
    return labels


def _checked_id(db: Connection, id: str | None, guessed: bool) -> str | None:
    """The id column, if it has proved to be one."""
    query = "SELECT id, min(row), max(row) FROM ids GROUP BY gist, id HAVING count(*) > 1 OR id = '' LIMIT 1"
    if not (flawed := db.execute(query).fetchone()):
        return id
    if guessed:
        db.execute("UPDATE ids SET id = row, gist = row")
        return None
    text, first, last = flawed[0], _line(db, flawed[1]), _line(db, flawed[2])
    flaw = f"Lines {first} and {last} share the id {text!r}" if text else f"Line {first} has no id"
    raise MetaalError(f"{flaw}. Give each row its own, or leave out --id to go by row numbers.")


def _adopt_labels(db: Connection, labels: dict[int, str], who: str) -> None:
    classes, names = Classes(db), {}
    declared = bool(classes.names)
    # New classes are added in alphabetical order, each in its commonest spelling.
    for label in sorted(commonest_first(labels.values()), key=gist):
        try:
            if not declared and not classes.find(label):
                classes.add(label)
            names[label] = classes.require(label)
        except MetaalError as error:
            row = next(row for row, its in labels.items() if its == label)
            advice = " If it is a class, add it to `classes` (--classes)." * declared
            raise MetaalError(f"Line {_line(db, row)}: {error}{advice}") from None
    answers = (ledger.Answer(row, "labeled", names[label]) for row, label in labels.items())
    ledger.record(db, answers, ledger.Author(who, ledger.DATA))


def _line(db: Connection, row: int) -> int:
    return int(db.execute("SELECT line FROM rows WHERE row = ?", [row]).fetchone()[0])


def _texts(chunk: pd.DataFrame, column: str | None) -> list[str]:
    return (
        [tables.cell_text(cell).strip() for cell in chunk[column].tolist()] if column else [""] * len(chunk)
    )
