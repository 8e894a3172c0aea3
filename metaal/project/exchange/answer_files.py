"""Reading the answers in a file: a filled-in batch, or the export of a labeling tool."""

import re
from collections.abc import Collection, Sequence
from math import isclose
from pathlib import Path

from metaal.errors import MetaalError
from metaal.labels.conventions import MISSING
from metaal.project.answers import Author
from metaal.project.base import ProjectBase
from metaal.project.exchange import label_studio
from metaal.project.exchange.entries import Entry, answer_columns
from metaal.project.exchange.ids import find_row
from metaal.spelling import class_key
from metaal.tables.cells import cell_text
from metaal.tables.formats.file import DataFile
from metaal.tables.formats.label_studio import user_name
from metaal.tables.options import ReadOptions
from metaal.tables.reading import file_rows

ROWS_COMPARED = 100
COMMA_BEFORE_THREE_DIGITS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class AnswerFile:
    """A file of answers for a project.

    `label` names the column, or the control of Label Studio, that holds the labels.
    """

    def __init__(
        self, project: ProjectBase, path: Path, reading: ReadOptions | None = None, label: str | None = None
    ) -> None:
        self._project, self._label = project, label
        self.file = DataFile(path.expanduser(), reading or ReadOptions())
        self.header: list[str] = []

    def entries(self, classes: Collection[str] | None = None) -> list[Entry]:
        """With `classes`, a mark such as R's NA that is none of them counts as an empty cell."""
        if label_studio.holds_tasks(self.file):
            return label_studio.read_export(self.file, self._project, self._label)
        layout, lines = self._project.layout, file_rows(self.file)
        _, self.header = next(lines)
        ids, labels = answer_columns(self.header, layout, self.file.path.name, self._label)
        gaps, takes_numbers = self._gaps(classes), not self._project.target.has_classes
        entries: list[Entry] = []
        rows: list[tuple[Entry, dict[str, str]]] = []
        for line, cells in lines:
            place, label = f"{self.file.path.name}, line {line}", cells[labels].strip()
            if label and class_key(label) in gaps:
                self.file.note(f"{label!r} counts as no label. If it is a class, give --new-classes.")
                label = ""
            if takes_numbers:
                label = self._number(label, place)
            entries.append(Entry(cells[ids], label, place, self._annotator(cells)))
            if label and len(rows) < ROWS_COMPARED:
                rows.append((entries[-1], dict(zip(self.header, cells, strict=True))))
        _check_rows(self._project, rows)
        return entries

    def _gaps(self, classes: Collection[str] | None) -> set[str]:
        if self.file.options.unlabeled is not None:
            return set(map(class_key, self.file.options.unlabeled))
        return set() if classes is None else set(map(class_key, MISSING)) - set(map(class_key, classes))

    def _number(self, cell: str, place: str) -> str:
        if decimal := self.file.options.decimal:
            return cell.replace("," if decimal == "." else ".", "")
        if COMMA_BEFORE_THREE_DIGITS.fullmatch(cell):
            raise MetaalError(
                f"{place}: The comma in {cell} may part thousands. Name the decimal mark with --decimal."
            )
        return cell

    def _annotator(self, cells: list[str]) -> str | None:
        """Label Studio's tables say who gave each answer."""
        if not {"annotation_id", "annotator"} <= set(self.header):
            return None
        name = cells[self.header.index("annotator")]
        return user_name(int(name) if name.isdecimal() else name or None)


def file_author(author: Author, path: Path) -> Author:
    # Each of Label Studio's exports has a new name, and repeats the answers of the one before.
    return author._replace(source="Label Studio" if path.suffix.lower() == ".json" else f"file {path.name}")


def _check_rows(project: ProjectBase, answered: Sequence[tuple[Entry, dict[str, str]]]) -> None:
    """Refuse a file whose cells show that its ids mean other rows, as when a tool has numbered them anew."""
    layout = project.layout
    compared = [name for name in layout.shown if layout.kinds.get(name) in ("text", "number")]
    if not answered or not (shared := [name for name in compared if name in answered[0][1]]):
        return
    with project.database.reading() as db:
        rows = [find_row(db, entry.id, entry.place) for entry, _ in answered]
    strangers = []
    for (entry, given), cells in zip(answered, project.table.cells(rows), strict=True):
        own = dict(zip(layout.dtypes, map(cell_text, cells), strict=True))
        differing = [name for name in shared if _differ(own[name], given[name], layout.kinds[name])]
        if 2 * len(differing) > len(shared):
            strangers.append((entry, differing[0]))
    if 2 * len(strangers) > len(answered):
        entry, column = strangers[0]
        raise MetaalError(
            f"{entry.place}: The project's row {entry.id!r} has another {column!r}, as most rows do. "
            "The file may be of another project, or a tool may have replaced metaal's ids with its own. "
            "If the ids are right, tell a file that has only the ids and the labels."
        )


def _differ(own: str, given: str, kind: str) -> bool:
    """By more than a spreadsheet's rounding, or than a wrong encoding, can explain."""
    if kind == "text":
        own, given = (
            re.sub(r"[^a-z\d]", "", class_key(text[:1000]), flags=re.ASCII) for text in (own, given)
        )
        return not (own.startswith(given) or given.startswith(own))
    try:
        return not isclose(
            float(own), float(given), rel_tol=0.01, abs_tol=10 ** -len(given.partition(".")[2]) / 2
        )
    except ValueError:
        return False
