"""Making the tables, and bringing the file of an earlier metaal up to date, all in one transaction."""

import sqlite3
from dataclasses import replace
from pathlib import Path
from sqlite3 import Connection

from metaal.project.store import history, setup, words

FORMAT = 2


def format_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def create_tables(db: Connection) -> None:
    _run_script(db, "schema.sql")
    db.execute(f"PRAGMA user_version = {FORMAT}")


def migrate(db: Connection) -> None:
    # Another process may have done it while this one waited.
    if format_of(db) == 1:
        _from_format1(db)


def _from_format1(db: Connection) -> None:
    """Format 1 stored no encoder. That is fitted again when it is first needed, as it takes a while."""
    for view in ("pending", "answers", "events"):
        db.execute(f"DROP VIEW {view}")
    for index in ("history_by_row", "history_by_step"):
        db.execute(f"DROP INDEX {index}")
    for table in ("history", "classes", "former_names"):
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    create_tables(db)
    # For the script's look at each row's earlier answers. It goes with its table.
    db.execute("CREATE INDEX old_history_by_row ON old_history (row)")
    _run_script(db, "from_format1.sql")
    history.update_answers(db, [row for (row,) in db.execute("SELECT DISTINCT row FROM history")])
    db.execute("DELETE FROM holds WHERE row IN (SELECT row FROM answers)")
    old = setup.layout(db)
    layout = replace(old, embed=old.embed or "none", audit_seed=setup.settings(db).seed)
    setup.save(db, layout)
    words.index_rows(db, layout, first_row=0)


def _run_script(db: Connection, name: str) -> None:
    """As `executescript` does, but without ending the transaction."""
    statement = ""
    for line in Path(__file__).with_name(name).read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""
