"""What a project keeps besides its rows and answers."""

import json
from dataclasses import asdict
from sqlite3 import Connection
from typing import Any

from metaal.project.settings import Layout, Settings


def layout(db: Connection) -> Layout:
    return Layout(**_value(db, "layout"))


def settings(db: Connection) -> Settings:
    return Settings(**_value(db, "settings"))


def save(db: Connection, stored: Layout | Settings) -> None:
    _set_value(db, type(stored).__name__.lower(), asdict(stored))


def token(db: Connection) -> str | None:
    """The secret in the shared link, if one was ever made."""
    return _value(db, "token")


def save_token(db: Connection, secret: str) -> None:
    _set_value(db, "token", secret)


def policy(db: Connection, name: str) -> str | None:
    return _first(db, "SELECT policy FROM policies WHERE name = ?", name)


def save_policy(db: Connection, name: str, text: str) -> None:
    db.execute("REPLACE INTO policies VALUES (?, ?)", [name, text])


def stored(db: Connection, name: str, key: str | None = None) -> bytes | None:
    return _first(db, "SELECT content FROM stored WHERE name = ? AND key IS ?", name, key)


def store(db: Connection, name: str, content: bytes, key: str | None = None) -> None:
    db.execute("REPLACE INTO stored VALUES (?, ?, ?)", [name, key, content])


def remember_file(db: Connection, sha256: str) -> None:
    db.execute("INSERT OR IGNORE INTO written_files VALUES (?)", [sha256])


def wrote_file(db: Connection, sha256: str) -> bool:
    return bool(_first(db, "SELECT 1 FROM written_files WHERE sha256 = ?", sha256))


def progress(db: Connection) -> list[tuple[int, float, float, float]]:
    return db.execute("SELECT * FROM progress ORDER BY labels").fetchall()


def note_progress(db: Connection, labels: int, estimate: float, low: float, high: float) -> None:
    db.execute("REPLACE INTO progress VALUES (?, ?, ?, ?)", [labels, estimate, low, high])


def _value(db: Connection, name: str) -> Any:
    return json.loads(_first(db, "SELECT value FROM settings WHERE name = ?", name) or "null")


def _set_value(db: Connection, name: str, value: Any) -> None:
    text = json.dumps(value, default=lambda number: number.item())
    db.execute("REPLACE INTO settings VALUES (?, ?)", [name, text])


def _first(db: Connection, query: str, *values: Any) -> Any:
    found = db.execute(query, values).fetchone()
    return found and found[0]
