"""Finding the row that an id means, even after a spreadsheet has reformatted it."""

import re
from sqlite3 import Connection
from typing import Any

from metaal.errors import MetaalError
from metaal.project.exchange.entries import texts
from metaal.project.store.questions import is_out
from metaal.project.store.rows import ids_like


def find_rows(db: Connection, ids: Any) -> list[int]:
    return [find_row(db, id, f"Id {place}") for place, id in enumerate(texts(ids))]


def find_row(db: Connection, id: str, place: str, retyped: bool = False) -> int:
    id = id.strip()
    alike = ids_like(db, id)
    if not alike and id.startswith("'"):
        # A spreadsheet's way of saying that this is text, to be taken exactly.
        return find_row(db, id[1:], place)
    if not alike:
        rounded = re.fullmatch(r"\d[.,]?\d*E\+\d+|\d{15,}0", id, re.IGNORECASE)
        advice = (
            "A spreadsheet has rounded it: ask for .xlsx batches, which keep ids as text." if rounded else ""
        )
        raise MetaalError(f"{place}: No row has the id {id!r}. {advice or 'Copy the id from the batch.'}")
    if id in alike and not (retyped and re.fullmatch(r"-?[1-9]\d*|0|-?\d+\.\d*[1-9]", id)):
        return alike[id]
    candidates = [row for row in alike.values() if is_out(db, row)] or list(alike.values())
    if len(candidates) > 1:
        raise MetaalError(
            f"{place}: The id {id!r} may mean {' or '.join(map(repr, alike))}, since spreadsheets reformat "
            f"numbers. Write the one you mean after an apostrophe, as in '{next(iter(alike))}"
        )
    return candidates[0]
