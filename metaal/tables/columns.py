"""Understanding what each column of a table holds."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from metaal.arrays import Array
from metaal.storage import storable
from metaal.tables import date_parsing, parsing
from metaal.tables.cells import GAP_WORDS
from metaal.tables.identifiers import ID_NAME, SERIAL_NAME, counts_the_rows, id_preference, unnamed_columns
from metaal.tables.images import holds_images, is_image
from metaal.tables.parsing import Texts, as_texts, matches

Kind: TypeAlias = Literal[
    "number", "category", "date", "text", "image", "vector", "id", "constant", "empty", "ignored"
]

MAX_CATEGORIES = 100
FEW_VALUES = 20
MOST = 0.9
DATE_NAME = re.compile(
    r"(?i:(.*[\W_])?(date|datetime|datum|fecha|timestamp)([\W_].*)?|.*ed_(at|on))|.*[a-z]Date"
)
NUMBER_LIKE = r"(?i)^[^\pL]{1,40}(e[-+]?\d+)?$|^[-+]?inf(inity)?$"
CODE_SHAPES = (
    r"(?i)^([a-z]{1,12}[-_/#]?\d[\d_/-]*|\d+-[a-z\d-]+|[\da-f-]{16,}|[^\s@]+@[^\s@]+"
    r"|.*\.(png|jpe?g|gif|bmp|tiff?|webp))$"
)


@storable("encoder.column")
@dataclass(frozen=True)
class Column:
    """How a column was understood."""

    name: str
    kind: Kind
    note: str = ""

    def __getstate__(self) -> dict[str, str]:
        """A note may quote a cell, and a saved model holds no text of the rows."""
        return {"name": self.name, "kind": self.kind}

    @property
    def used(self) -> bool:
        """Whether it is among the features."""
        return self.kind not in ("id", "constant", "empty", "ignored")


def understand(
    frame: pd.DataFrame, ignore: Collection[str] = (), text: Collection[str] = (), decimal: str | None = None
) -> list[Column]:
    """The kind of each column. Those in `ignore` and `text` have theirs already."""
    given: dict[str, Kind] = {**dict.fromkeys(text, "text"), **dict.fromkeys(ignore, "ignored")}
    written = (cells for name, cells in frame.items() if name not in given and not holds_images(cells))
    mark = parsing.decimal_mark(written, decimal or ".")
    alone = sum(name not in ignore for name in frame) == 1
    unnamed = unnamed_columns(frame.columns)
    columns = []
    for name, cells in frame.items():
        if name in given:
            columns.append(Column(name, given[name]))
        elif name in unnamed and not alone and _is_index(cells):
            columns.append(Column(name, "id", "an index without a name"))
        else:
            columns.append(Column(name, *_kind(cells, mark, alone)))
    return columns


def find_id(frame: pd.DataFrame) -> str | None:
    """The column that names the rows: one that looks like an id, is filled, and has no value twice."""
    labels = [name for name in frame if str(name).casefold() == "label"]
    ids = [column.name for column in understand(frame, labels) if column.kind == "id"]
    for name in sorted(ids, key=id_preference):
        distinct = pc.unique(as_texts(frame[name])).to_pylist()
        if len(distinct) == len(frame) and "" not in distinct:
            return name
    return None


def describe(columns: Sequence[Column]) -> str:
    """A line for each column. Long runs of one kind, such as an embedding, share a line."""
    lines = []
    for kind, group in groupby(columns, lambda column: column.kind):
        run = list(group)
        if len(run) > 2 * FEW_VALUES:
            run = [Column(f"{run[0].name} ... {run[-1].name}", kind, f"{len(run):,} columns")]
        for column in run:
            name = column.name if column.name.isprintable() else repr(column.name)
            lines.append((name, kind, _joined("" if column.used else "not used", column.note)))
    width = min(max((len(name) for name, _, _ in lines), default=0), 40)
    return "\n".join(f"{name:<{width}}  {kind:<8}  {note}".rstrip() for name, kind, note in lines)


def _kind(cells: pd.Series, mark: str, alone: bool) -> tuple[Kind, str]:
    """A column that is `alone` is never taken for an id, as nothing would be left."""
    if holds_images(cells):
        return "image", _gaps(cells.map(is_image).to_numpy(bool))
    if parsing.is_numeric(cells) and cells.notna().any():
        return _number_kind(cells, parsing.as_numbers(cells, mark), alone)
    if _holds_vectors(cells):
        return "vector", ""
    texts = as_texts(cells)
    filled = ~matches(texts, GAP_WORDS)
    n_values = parsing.count_categories(texts)
    if not filled.any():
        return ("empty", "") if n_values <= 1 else ("category", f"{n_values} values")
    if (
        not isinstance(cells.dtype, pd.CategoricalDtype)
        and matches(texts, NUMBER_LIKE)[filled].mean() >= MOST
    ):
        numbers = parsing.as_numbers(cells, mark)
        strays = filled & np.isnan(numbers)
        # Among a few values, one like "5+" is a category of its own rather than a slip.
        if strays.sum() <= (1 - MOST) * filled.sum() * (n_values > FEW_VALUES):
            kind, note = _number_kind(cells, numbers, alone)
            return kind, _joined(note, _spelling(cells, texts, numbers, strays))
    if n_values > 1 and matches(texts, date_parsing.DATE_SHAPES)[filled].mean() >= MOST:
        order = date_parsing.shown_order(texts) or date_parsing.customary_order(texts)
        dated = ~np.isnan(date_parsing.as_days(texts, order))
        if dated[filled].mean() >= MOST:
            return "date", _joined("day first" if order == "dmy" else "", _gaps(dated))
    return _word_kind(cells, texts.filter(filled), n_values, alone)


def _number_kind(cells: pd.Series, numbers: Array, alone: bool) -> tuple[Kind, str]:
    known = ~np.isnan(numbers)
    values = np.unique(numbers[known])
    if len(values) == 1 and np.isfinite(values[0]) and abs(values[0]) < 2**53:
        return ("constant", "") if known.all() else ("category", "2 values")
    may_be_dates = len(values) > 0 and date_parsing.may_be_serials(values).all()
    serial, date = (int(values[0]), date_parsing.serial_as_date(values[0])) if may_be_dates else (0, "")
    if may_be_dates and DATE_NAME.fullmatch(str(cells.name)) and _read_as_days(cells, known):
        return "date", _joined(f"{serial} is read as {date}", _gaps(known))
    if not alone and np.isfinite(values).all() and (values % 1 == 0).all():
        if ID_NAME.fullmatch(str(cells.name)):
            return _id_kind(len(pc.unique(as_texts(cells))), int(known.sum()))
        if len(values) == len(cells) and SERIAL_NAME.fullmatch(str(cells.name)):
            return "id", ""
        if counts_the_rows(cells, values):
            return "id", "counts the rows"
    doubt = may_be_dates and f"{serial} may be {date}: if so, save these as dates"
    return "number", _joined(_gaps(known), doubt or "")


def _read_as_days(cells: pd.Series, known: Array) -> bool:
    """An amount such as $45,887 is no serial number."""
    return not np.isnan(date_parsing.as_days(as_texts(cells), None)[known]).any()


def _word_kind(cells: pd.Series, words: Texts, n_values: int, alone: bool) -> tuple[Kind, str]:
    if n_values == 1:
        return "constant", ""
    if not alone and ID_NAME.fullmatch(str(cells.name)):
        return _id_kind(n_values, len(words))
    if not alone and n_values > MOST * len(words) > 1 and matches(words, CODE_SHAPES).mean() >= MOST:
        return "id", "a different code in each row"
    length = parsing.words_per_cell(words)
    few, repeated = n_values <= FEW_VALUES, n_values <= min(MAX_CATEGORIES, len(cells) / 2)
    if (few and length < 2) or (repeated and (few or length < 5)):
        return "category", f"{n_values} values"
    return "text", f"about {length:.0f} word{'s' * (length >= 1.5)}"


def _id_kind(n_values: int, n_filled: int) -> tuple[Kind, str]:
    """An id that many rows share, such as a store's, is a category."""
    return ("category", f"{n_values} values") if n_values <= min(MAX_CATEGORIES, n_filled / 2) else ("id", "")


def _is_index(cells: pd.Series) -> bool:
    """Row numbers, which repeat where tables were joined end to end, or a short name for each row."""
    if holds_images(cells):
        return False
    texts = as_texts(cells)
    n_values = len(pc.unique(texts))
    if matches(texts, r"^\d+(\.0)?$").all():
        return n_values > FEW_VALUES or n_values == len(cells)
    has_words = not matches(texts, NUMBER_LIKE).any()
    return has_words and n_values == len(cells) and parsing.words_per_cell(texts) < 3


def _holds_vectors(cells: pd.Series) -> bool:
    first = as_texts(cells.dropna().iloc[:FEW_VALUES])
    first = first.filter(pc.not_equal(first, ""))
    if not len(first) or not matches(first, r"^\[\s*-?\d[-+\d.eE\s]*,[-+\d.eE,\s]*\]$").all():
        return False
    return len(pc.unique(pc.count_substring(first, ","))) == 1


def _joined(*notes: str) -> str:
    return ", ".join(filter(None, notes))


def _gaps(known: Array) -> str:
    return "" if known.all() else f"{max(1 - known.mean(), 0.01):.0%} gaps"


def _spelling(cells: pd.Series, texts: Texts, numbers: Array, strays: Array) -> str:
    """Show how a doubtful cell was read."""
    if strays.any():
        first = int(strays.argmax())
        return f"{texts[first].as_py()[:30]!r} in {parsing.place(cells, first).split(',')[0]} counts as a gap"
    commas = matches(texts, ",")
    if not commas.any():
        return ""
    reads_both_ways = matches(texts, r"^\D*[1-9]\d?\d?,\d{3}\D*$")[commas].all()
    advice = " (see --decimal)" if reads_both_ways else ""
    return f"{texts[commas.argmax()].as_py()} is read as {numbers[commas.argmax()]:.10g}{advice}"
