"""From what people write to answers: reading their files, and finding the rows that their ids mean."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from metaal.errors import MetaalError
from metaal.project import ledger
from metaal.project.classes import REJECT, SKIP, Classes
from metaal.project.ledger import Answer, Author, NewClasses, Receipt, State
from metaal.project.settings import Layout
from metaal.project.spelling import gist

_STATES: dict[str, State] = {SKIP: "skipped", REJECT: "rejected"}


class Entry(NamedTuple):
    """An id and a label, as they were written. An empty label is no answer."""

    id: str
    label: str
    place: str
    who: str | None = None


def read_entries(path: Path, layout: Layout) -> list[Entry]:
    """The lines of an answers file, or the tasks of a Label Studio export."""
    if is_label_studio(path):
        from metaal.project.label_studio import read_export

        return read_export(path)
    from metaal.tables import read_rows

    lines = read_rows(path)
    _, header = next(lines)
    ids, labels = _answer_columns(header, layout, path.name)
    return [Entry(cells[ids], cells[labels], f"{path.name}, line {line}") for line, cells in lines]


def given_entries(ids: Any, labels: Any, layout: Layout) -> list[Entry]:
    """Entries from ids and labels, a mapping of one to the other, or a batch as a DataFrame."""
    if labels is None and hasattr(ids, "columns"):
        columns = _answer_columns([str(name) for name in ids.columns], layout, "The DataFrame")
        ids, labels = (ids.iloc[:, column] for column in columns)
    elif labels is None and isinstance(ids, Mapping):
        ids, labels = ids.keys(), ids.values()
    elif labels is None:
        raise MetaalError("Give ids and their labels, a dict from id to label, or a batch with its labels.")
    elif layout.id and type(ids).__name__.endswith("Index") and ids.name != layout.id:
        raise MetaalError(f"A batch's index holds row numbers. Give its ids: batch[{layout.id!r}].")
    ids, labels = texts(ids), texts(labels)
    if len(ids) != len(labels):
        raise MetaalError(f"There are {len(ids)} ids but {len(labels)} labels. Give one label per id.")
    return [Entry(ids[place], label, f"Answer {place}") for place, label in enumerate(labels)]


def texts(values: Any) -> list[str]:
    """One value or several, as text."""
    from metaal.tables import cell_text

    if hasattr(values, "columns"):
        raise MetaalError("Give one column of the DataFrame, not all of it.")
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [cell_text(value) for value in (values if several else [values])]


def file_author(author: Author, path: Path) -> Author:
    # Each of Label Studio's exports has a new name, and repeats the answers of the one before.
    return author._replace(source="Label Studio" if is_label_studio(path) else f"file {path.name}")


def is_label_studio(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _answer_columns(header: Sequence[str], layout: Layout, source: str) -> tuple[int, int]:
    """Where the ids and the labels are."""

    def position(*names: str | None) -> int:
        for name in filter(None, names):
            found = [place for place, heading in enumerate(header) if gist(heading) == gist(name)]
            if found:
                return header.index(name) if name in header else found[0]
        raise MetaalError(
            f"{source} has no column {names[0]!r}; it has {', '.join(map(repr, header[:20]))}. "
            f"Answers need the columns {layout.id_heading!r} and {layout.label_heading!r}."
        )

    return position(layout.id_heading), position(layout.label_heading, layout.label)


def to_answers(db: Connection, entries: Sequence[Entry], *, retyped: bool) -> list[Answer]:
    """`retyped` says that a spreadsheet may have reformatted the ids."""
    from metaal.tables import unguard

    # One id that has kept its zeros shows that all of them have.
    retyped = retyped and not any(re.match(r"0\d", entry.id) for entry in entries)
    answers = []
    for entry in entries:
        if label := unguard(entry.label.strip()):
            row, state = find_row(db, entry.id, entry.place, retyped), _STATES.get(gist(label), "labeled")
            answers.append(Answer(row, state, label if state == "labeled" else "", entry.place, entry.who))
    return answers


def find_rows(db: Connection, ids: Any) -> list[int]:
    return [find_row(db, id, f"Id {place}") for place, id in enumerate(texts(ids))]


def find_row(db: Connection, id: str, place: str, retyped: bool = False) -> int:
    id = id.strip()
    alike = _ids_like(db, id)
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
    candidates = [row for row in alike.values() if _was_asked(db, row)] or list(alike.values())
    if len(candidates) > 1:
        raise MetaalError(
            f"{place}: The id {id!r} may mean {' or '.join(map(repr, alike))}, since spreadsheets reformat "
            f"numbers. Write the one you mean after an apostrophe, as in '{next(iter(alike))}"
        )
    return candidates[0]


def _was_asked(db: Connection, row: int) -> bool:
    return db.execute("SELECT 1 FROM asked WHERE row = ?", [row]).fetchone() is not None


def _ids_like(db: Connection, id: str) -> dict[str, int]:
    return dict(db.execute("SELECT id, row FROM ids WHERE gist = ? ORDER BY row", [gist(id)]))


def tell(
    db: Connection, entries: Sequence[Entry], author: Author, new_classes: NewClasses, *, from_file: bool
) -> Receipt:
    """Record the entries that bring news."""
    known = Classes(db).names
    resolved = ledger.resolve(db, to_answers(db, entries, retyped=from_file), new_classes)
    outcomes = [_outcome(db, answer, author.source if from_file else None) for answer in resolved]
    told = list(zip(resolved, outcomes, strict=True))
    ledger.record(db, (answer for answer, outcome in told if outcome in ("new", "corrected")), author)
    unasked = sum(outcome == "new" and not _was_asked(db, answer.row) for answer, outcome in told)
    return Receipt(**Counter(outcomes), unasked=unasked, new_classes=Classes(db).names[len(known) :])


def untold(db: Connection, entries: Sequence[Entry], author: Author) -> list[Answer]:
    """The answers of a file that the project doesn't have."""
    classes = Classes(db)
    given = to_answers(db, entries, retyped=True)
    spelled = [answer._replace(label=classes.find(answer.label) or answer.label) for answer in given]
    return [answer for answer in spelled if _outcome(db, answer, author.source) in ("new", "corrected")]


def _outcome(db: Connection, answer: Answer, file: str | None) -> str:
    """The field of `Receipt` under which an answer counts."""
    said = answer.state, answer.label or None
    standing = db.execute("SELECT state, label FROM answers WHERE row = ?", [answer.row]).fetchone()
    # One labeler's skip says nothing against another's label.
    if standing == said or (file and standing and answer.state == "skipped"):
        return "unchanged"
    if file and _last_said(db, answer.row, file) == said:
        return "outdated"
    return "corrected" if standing else "new"


def _last_said(db: Connection, row: int, source: str) -> tuple[str, str | None] | None:
    """What a source last said of a row, unless the row has been asked for anew since."""
    query = (
        "SELECT state, label FROM events WHERE row = ?1 AND NOT undone AND (source = ?2 OR "
        "state = 'open' AND EXISTS (SELECT 1 FROM asked WHERE row = ?1)) ORDER BY event DESC"
    )
    return db.execute(query, [row, source]).fetchone()
