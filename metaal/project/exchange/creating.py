"""Making a project from a data file, in two passes that each hold one chunk at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import pandas as pd
from scipy import sparse

from metaal import storage, tables
from metaal.errors import MetaalError, unknown
from metaal.labels import label_column
from metaal.project.configuring import change_settings, project_job
from metaal.project.exchange.chunks import progress, read_data
from metaal.project.exchange.intake import MAX_ROWS, check_size, encode, role_columns, store_roles
from metaal.project.settings import Layout, Settings
from metaal.project.store import rows, setup, words
from metaal.project.store.classes import Classes
from metaal.project.store.database import Database, new_database
from metaal.project.store.table import Addition, Table
from metaal.tables.reading import SUFFIXES
from metaal.targets import target_named


@dataclass(frozen=True)
class Options:
    """What the user said about the data and the job. `Project.create` describes each."""

    id: str | None
    label: str | None
    group: str | None
    ignore: Sequence[str]
    classes: Mapping[str, str | None]
    embed: str | None
    task: str
    signals: Sequence[str]
    cost: str | None
    suggestions: str | None
    find: str | None
    reading: tables.ReadOptions | None

    @property
    def hidden(self) -> list[str]:
        """The columns that the learner must not see, besides the id and the label."""
        return [
            name for name in (self.group, self.cost, self.suggestions, *self.signals, *self.ignore) if name
        ]


def create(data: Any, path: Path, options: Options, settings: dict[str, Any], who: str) -> None:
    if path.suffix.lower() in SUFFIXES:
        raise MetaalError(f"{path} would be taken for a table. Call the project {path.stem}.metaal instead.")
    source = tables.Source(data, options.reading, max_rows=MAX_ROWS)
    with new_database(path) as database:
        with database.writing() as db:
            change_settings(
                db, Settings(), {"strategy": Settings.strategy} | settings, options.task, options.find
            )
            _declare_classes(db, options.classes)
            seed = setup.settings(db).seed
        named = [name for name in (options.id, options.label, *options.hidden) if name]
        table = _copy(read_data(source), database, named)
        layout, encoder = _understand(table, options, source)
        roles = _encode(table, layout, encoder)
        with database.writing() as db:
            layout = replace(layout, id=_checked_id(db, layout.id, guessed=not options.id), audit_seed=seed)
            notes = store_roles(db, 0, roles, layout, options.reading, who)
            setup.save(
                db, replace(layout, summary="\n".join([_columns(encoder, layout), *source.notes, *notes]))
            )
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


def _understand(table: Table, options: Options, source: tables.Source) -> tuple[Layout, tables.Encoder]:
    """Settle the role of each column, and fit the encoder."""
    sample, target = table.sample(), target_named(options.task)
    label = options.label or label_column(sample, None, target)
    has_role = [
        name for name in table.columns if name in (label, *options.hidden) and name not in options.ignore
    ]
    id = options.id or source.id or tables.find_id(sample.drop(columns=has_role))
    left_out = (id, label, *options.hidden, *source.ignored, *tables.non_features(sample, label))
    ignore = [name for name in table.columns if name in left_out]
    embed = options.embed
    if embed and embed != "none" and Path(embed).is_dir():
        embed = str(Path(embed).absolute())
    reading = source.options
    text = _text_column(sample, ignore) if target.needs_text else None
    arguments = project_job(options.task, options.find).encoder_arguments(embed) | (
        {"text": [text]} if text else {}
    )
    encoder = tables.Encoder(ignore, date_order=reading.date_order, decimal=reading.decimal, **arguments)
    is_sparse = sparse.issparse(encoder.fit(table.by_line(sample)).transform(sample[:1], own_rows=True))
    check_size(table.n_rows, 0 if is_sparse else encoder.width)
    layout = Layout(
        n_rows=table.n_rows,
        width=encoder.width,
        dtypes=table.dtypes,
        kinds={column.name: column.kind for column in encoder.columns},
        summary="",
        pictures=table.pictures,
        id=id,
        label=label,
        group=options.group,
        ignore=ignore,
        embed=embed,
        classes_declared=bool(options.classes),
        task=options.task,
        text=text,
        signals=list(options.signals),
        cost=options.cost,
        priced=bool(options.cost or text),
        suggestions=options.suggestions,
        find=options.find,
        sparse=is_sparse,
    )
    return layout, encoder


def _text_column(sample: pd.DataFrame, ignore: Sequence[str]) -> str:
    """The column that spans refer to: the one called `text`, or the only one."""
    columns = [name for name in sample.columns if name not in ignore]
    named = [name for name in columns if name.casefold() == "text"]
    if len(named or columns) != 1:
        raise MetaalError(
            f"Spans refer to one text, and the data has the columns {', '.join(map(repr, columns[:20]))}. "
            "Give all but the text to --ignore."
        )
    return str((named or columns)[0])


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


def _columns(encoder: tables.Encoder, layout: Layout) -> str:
    """How each column was understood."""
    roles = dict.fromkeys(layout.signals, "signal") | {
        getattr(layout, role): role for role in ("id", "label", "group", "cost", "suggestions")
    }
    return tables.describe(
        [replace(it, kind=roles[it.name], note="") if it.name in roles else it for it in encoder.columns]
    )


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
