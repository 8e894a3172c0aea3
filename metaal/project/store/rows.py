"""Storing rows: first their cells, then what follows from them."""

import io
import json
from collections.abc import Callable
from sqlite3 import Connection
from typing import TYPE_CHECKING, Any, NamedTuple

from metaal.project.store.history import from_json, to_json
from metaal.project.store.table import MOMENTS, Addition, Details
from metaal.spelling import id_key

if TYPE_CHECKING:
    import pandas as pd

    from metaal.arrays import Matrix


class Encoded(NamedTuple):
    """What follows from a chunk of rows."""

    features: "Matrix"
    ids: list[str] | None
    """None if rows go by their number."""
    groups: list[str]


def picture_columns(frame: "pd.DataFrame") -> list[str]:
    from metaal.tables.images import holds_images

    return [name for name in frame if holds_images(frame[name])]


def stored_pictures(cells: "pd.Series") -> "pd.Series":
    """The pictures as a project keeps them, and None for any other cell."""
    from metaal.tables.images import image_bytes, is_image

    return cells.map(lambda cell: image_bytes(cell) if is_image(cell) else None)


def store_cells(db: Connection, first_row: int, chunk: "pd.DataFrame") -> list[str]:
    """Append rows, whose index is their line in the file. Returns the columns in which they have pictures."""
    rows, pictures = range(first_row, first_row + len(chunk)), picture_columns(chunk)
    cells = chunk.astype(object).where(chunk.notna(), None)
    for name in pictures:
        found = zip(rows, stored_pictures(chunk[name]), strict=True)
        db.executemany("INSERT INTO pictures VALUES (?, ?, ?)", ((row, name, it) for row, it in found if it))
        cells[name] = None
    as_json = json.JSONEncoder(separators=(",", ":"), default=_cell_to_json).encode
    lines = zip(rows, chunk.index.tolist(), map(as_json, cells.to_numpy().tolist()), strict=True)
    db.executemany("INSERT INTO rows VALUES (?, ?, ?)", lines)
    return pictures


def store_encoded(db: Connection, first_row: int, encoded: Encoded) -> None:
    rows = range(first_row, first_row + len(encoded.groups))
    ids = encoded.ids or [str(row) for row in rows]
    store_features(db, first_row, encoded.features)
    db.executemany(
        "INSERT INTO ids VALUES (?, ?, ?, ?)", zip(rows, ids, map(id_key, ids), encoded.groups, strict=True)
    )


def store_details(db: Connection, first_row: int, details: Details) -> None:
    costs, signals, suggestions = details
    rows = range(first_row, first_row + len(costs))
    values = zip(rows, costs, map(to_json, signals), map(to_json, suggestions), strict=True)
    db.executemany("INSERT INTO details VALUES (?, ?, ?, ?)", values)


def suggestion(db: Connection, row: int) -> Any:
    found = db.execute("SELECT suggestion FROM details WHERE row = ?", [row]).fetchone()
    return found and from_json(found)[0]


def rewrite_suggestions(db: Connection, rewrite: Callable[[Any], Any]) -> None:
    texts = [
        text for (text,) in db.execute("SELECT DISTINCT suggestion FROM details WHERE suggestion NOTNULL")
    ]
    for text, label in zip(texts, from_json(texts), strict=True):
        if (rewritten := to_json(rewrite(label))) != text:
            db.execute("UPDATE details SET suggestion = ? WHERE suggestion = ?", [rewritten, text])


def store_features(db: Connection, first_row: int, features: "Matrix") -> None:
    from scipy import sparse

    if sparse.issparse(features):
        sparse.save_npz(buffer := io.BytesIO(), features, compressed=False)
        numbers = buffer.getvalue()
    else:
        numbers = features.astype("<f4").tobytes()
    db.execute("INSERT INTO features VALUES (?, ?)", [first_row, numbers])


def replace_features(db: Connection, blocks: dict[int, "Matrix"]) -> None:
    """`blocks` has the features of all the rows, by the first row of each block."""
    db.execute("DELETE FROM features")
    for first_row, features in blocks.items():
        store_features(db, first_row, features)


def note_addition(db: Connection, addition: Addition) -> None:
    db.execute("INSERT INTO additions SELECT ?, ?, ?, ?, coalesce(max(batch), 0) FROM questions", addition)


def ids_like(db: Connection, id: str) -> dict[str, int]:
    """The ids that a spreadsheet may have turned into this one, each with its row."""
    return dict(db.execute("SELECT id, row FROM ids WHERE gist = ? ORDER BY row", [id_key(id)]))


def flawed_id(db: Connection) -> tuple[str, int, int] | None:
    """An id that is empty or repeated, with its first and its last row."""
    query = "SELECT id, min(row), max(row) FROM ids GROUP BY gist, id HAVING count(*) > 1 OR id = '' LIMIT 1"
    return db.execute(query).fetchone()


def go_by_numbers(db: Connection) -> None:
    db.execute("UPDATE ids SET id = row, gist = row")


def line_of(db: Connection, row: int) -> int:
    return int(db.execute("SELECT line FROM rows WHERE row = ?", [row]).fetchone()[0])


def _cell_to_json(cell: Any) -> Any:
    from metaal.tables.cells import plain_value

    tag = next((tag for tag, kind in MOMENTS.items() if isinstance(cell, kind)), None)
    return {tag: cell.isoformat()} if tag else plain_value(cell)
