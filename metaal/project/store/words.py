"""The index of the words in the rows, which is SQLite's full-text search (FTS5)."""

import json
import re
from sqlite3 import Connection

from metaal.project.settings import Layout

MAX_QUERY_WORDS = 30
_NOT_WORDS = ("number", "vector", "image")
# Thai, Japanese and Chinese put no spaces between words, so each of their characters is indexed as one.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def index_rows(db: Connection, layout: Layout, first_row: int) -> None:
    """Index the id and the texts of each stored row from `first_row` on."""
    shown = set(layout.shown)
    places = [
        place
        for place, name in enumerate(layout.dtypes)
        if name in shown and layout.kinds[name] not in _NOT_WORDS
    ]

    def text_of(id: str, stored: str) -> str:
        cells = json.loads(stored) if places else []
        texts = [cells[place] for place in places if isinstance(cells[place], str)]
        return _spaced(" ".join([id, *texts] if layout.id else texts))

    rows = db.execute("SELECT row, id, cells FROM rows JOIN ids USING (row) WHERE row >= ?", [first_row])
    texts = ((row, text_of(id, cells)) for row, id, cells in rows)
    db.executemany("INSERT INTO words (rowid, text) VALUES (?, ?)", texts)


def search(db: Connection, query: str, n: int) -> list[int]:
    """The rows that have a word that starts with each word of the query, the best first (by BM25)."""
    # Between double quotes, nothing is taken for the syntax of a query.
    words = re.sub('["\0]', " ", query).split()[:MAX_QUERY_WORDS]
    match = " ".join(f'"{_spaced(word)}"*' for word in words if re.search(r"[^\W_]", word))
    found = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rank LIMIT ?"
    return [row for (row,) in db.execute(found, [match, n])] if match else []


def _spaced(text: str) -> str:
    whole = text.encode(errors="replace").decode()  # SQLite can't take half of a surrogate pair.
    return _UNSPACED.sub(r" \g<0> ", whole)
