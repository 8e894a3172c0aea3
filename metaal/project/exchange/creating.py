"""Making a project from a data file, in two passes that each hold one chunk at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pandas as pd
from scipy import sparse

from metaal import storage, tables
from metaal.errors import MetaalError, unknown
from metaal.project.configuring import first_settings, project_job
from metaal.project.exchange.chunks import progress, read_data
from metaal.project.exchange.intake import MAX_ROWS, check_size, encode, role_columns, store_roles
from metaal.project.exchange.roles import Options, Roles, column_summary
from metaal.project.finding import with_finding_classes
from metaal.project.settings import Layout
from metaal.project.store import rows, setup, words
from metaal.project.store.classes import Classes
from metaal.project.store.database import Database, new_database
from metaal.project.store.table import Addition, Table
from metaal.tables.reading import SUFFIXES


def create(data: Any, path: Path, options: Options, settings: dict[str, Any], who: str) -> None:
    if path.suffix.lower() in SUFFIXES:
        raise MetaalError(f"{path} would be taken for a table. Call the project {path.stem}.metaal instead.")
    source = tables.Source(data, options.reading, max_rows=MAX_ROWS)
    with new_database(path) as database:
        with database.writing() as db:
            first_settings(db, settings, options)
            _declare_classes(db, options.classes)
            seed = setup.settings(db).seed
        table = _copy(read_data(source), database, options.named_columns)
        sample = table.by_line(table.sample())
        roles = Roles.settle(sample, options, source)
        encoder = _fitted_encoder(sample, roles, options, source.options)
        layout = replace(_layout(table, encoder, roles, options), records=source.identified, audit_seed=seed)
        check_size(layout.n_rows, 0 if layout.sparse else layout.width)
        frame = _encode(table, layout, encoder)
        with database.writing() as db:
            layout = replace(layout, id=_checked_id(db, layout.id, guessed=not options.id))
            notes = store_roles(db, 0, frame, layout, options.reading, who)
            summary = [*column_summary(encoder, layout, roles.giveaways), *source.notes, *notes]
            setup.save(db, replace(with_finding_classes(db, layout), summary="\n".join(summary)))
            setup.store(db, "encoder", storage.dumps(encoder))
            rows.note_addition(db, Addition(0, layout.n_rows, "", None))
            words.index_rows(db, layout, first_row=0)


def _declare_classes(db: Connection, declared: Mapping[str, str | None]) -> None:
    classes = Classes(db)
    for name, description in declared.items():
        classes.add(name)
        classes.describe(name, description)


def _copy(chunks: Iterable[pd.DataFrame], database: Database, named: list[str]) -> Table:
    """Store the rows, and note the type of each column."""
    n_rows, dtypes, pictures = 0, dict[str, str](), dict[str, None]()
    for chunk in progress(chunks, "Reading"):
        if missing := [name for name in named if name not in chunk]:
            raise unknown("column", missing[0], list(chunk))
        check_size(n_rows + len(chunk), 0)
        with database.writing() as db:
            pictures |= dict.fromkeys(rows.store_cells(db, n_rows, chunk))
        n_rows += len(chunk)
        for name, dtype in chunk.dtypes.items():
            plain = dtype.kind in "biufM" or dtype.name in ("str", "string")
            dtypes[name] = dtype.name if plain and dtypes.get(name, dtype.name) == dtype.name else "object"
    return Table(database, n_rows, dtypes, list(pictures))


def _fitted_encoder(
    sample: pd.DataFrame, roles: Roles, options: Options, reading: tables.ReadOptions
) -> tables.Encoder:
    embed = options.embed
    if embed and embed != "none" and Path(embed).is_dir():
        embed = str(Path(embed).absolute())
    arguments = project_job(options).encoder_arguments(embed)
    if roles.text:
        arguments["text"] = [roles.text]
    encoder = tables.Encoder(
        roles.ignore, date_order=reading.date_order, decimal=reading.decimal, **arguments
    )
    return encoder.fit(sample)


def _layout(table: Table, encoder: tables.Encoder, roles: Roles, options: Options) -> Layout:
    return Layout(
        n_rows=table.n_rows,
        width=encoder.width,
        dtypes=table.dtypes,
        kinds={column.name: column.kind for column in encoder.columns},
        summary="",
        pictures=table.pictures,
        id=roles.id,
        label=roles.label,
        group=options.group,
        ignore=roles.ignore,
        stale=roles.stale,
        embed=None if encoder.embed is None else str(encoder.embed),
        # To describe the class that is sought declares nothing about the others.
        classes_declared=bool(options.classes.keys() - {options.find}),
        task=options.task,
        text=roles.text,
        signals=list(options.signals),
        cost=options.cost,
        priced=bool(options.cost or roles.text),
        suggestions=options.suggestions,
        find=options.find,
        sparse=sparse.issparse(encoder.transform(table.frame([0]), own_rows=True)),
    )


def _encode(table: Table, layout: Layout, encoder: tables.Encoder) -> pd.DataFrame:
    """Store the features, ids and groups. Returns the columns that have another role, for all rows."""
    roles = []
    for chunk in progress(table.chunks(), "Encoding", table.n_rows):
        by_line = table.by_line(chunk)
        encoded = encode(by_line, layout, encoder, own_rows=True)
        with table.database.writing() as db:
            rows.store_encoded(db, int(chunk.index[0]), encoded)
        roles.append(role_columns(by_line, layout))
    return pd.concat(roles)


def _checked_id(db: Connection, id: str | None, guessed: bool) -> str | None:
    """The id column, if it has proved to be one."""
    if not (flawed := rows.flawed_id(db)):
        return id
    if guessed:
        rows.go_by_numbers(db)
        return None
    text, first, last = flawed[0], rows.line_of(db, flawed[1]), rows.line_of(db, flawed[2])
    flaw = f"Lines {first} and {last} share the id {text!r}" if text else f"Line {first} has no id"
    raise MetaalError(f"{flaw}. Give each row its own, or leave out --id to go by row numbers.")
