"""Adopting the labels that came with a table, and saying what was made of them."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from metaal import tables
from metaal.errors import MetaalError, unknown
from metaal.labels.cells import listed_items, read_cell
from metaal.labels.conventions import EMPTY_LIST, apparent_task, unlabeled_values
from metaal.names import counted
from metaal.spelling import class_key, commonest_first, one_slip_apart, tidy
from metaal.tables.header import repeats_of

if TYPE_CHECKING:
    from pandas import DataFrame, Series

    from metaal.targets import Target

LIST_COLUMNS = ["labels", "spans", "entities"]
"""What other tools call a column of tags or spans."""
MOST_CLASSES_NAMED = 30


@dataclass(frozen=True)
class LabelColumn:
    labels: list[Any]
    """One for each row, or None."""
    classes: list[str]
    """Those that were declared, or else those of the labels in alphabetical order."""
    notes: list[str]
    """Sentences for the user: the classes, where they came from, and what counted as no label."""


def label_column(frame: "DataFrame", name: str | None, target: "Target") -> str | None:
    """The column called `name`, in any case. By default it is `label`, or one that is plainly the labels."""
    if name not in (None, "label"):
        return tables.find_label(frame, name)
    names = [*LIST_COLUMNS, "tags"] if target.empty_label is not None else LIST_COLUMNS
    others = filter(None, (tables.find_label(frame, other) for other in names))
    usable = (other for other in others if target.empty_label is not None or _holds_lists(frame[other]))
    return tables.find_label(frame) or next(usable, None)


def read_labels(
    frame: "DataFrame",
    column: str,
    target: "Target",
    classes: Sequence[str] = (),
    options: "tables.ReadOptions | None" = None,
    *,
    text_column: str = "text",
    known: Sequence[str] = (),
) -> LabelColumn:
    """The labels in `column`, with one spelling for each class.

    `frame` needs only the label and, for spans, the text, but its other columns' names tell which tool
    wrote it. If `classes` are declared, any other is refused. `known` classes, such as those of earlier
    rows, are never taken for a gap.
    """
    options = options or tables.ReadOptions()
    cells = _cells(frame, column, target)
    counts = Counter(filter(None, cells))
    gaps = _gaps(counts, frame, target, classes or known, options)
    if not classes:
        _check_task(Counter({cell: n for cell, n in counts.items() if cell not in gaps}), column, target)
    cells = ["" if cell in gaps else cell for cell in cells]
    if not target.has_classes:
        cells = _plain_numbers(frame[column], cells, options.decimal)
    labels = _parsed(cells, frame, column, text_column, target)
    used = Counter(name for label in labels if label is not None for name in target.classes_in(label))
    spellings = _spellings(used, classes, labels, frame[column], target)
    names = list(classes) or sorted(set(spellings.values()), key=class_key)
    labels = [None if label is None else target.renamed(label, spellings) for label in labels]
    notes = [
        *_class_notes(labels, column, target, spellings),
        *(f"{gap!r} in {counted(counts[gap], 'row')} counts as no label." for gap in sorted(gaps)),
        *['If that is wrong, give --unlabeled="" or declare it in --classes.'] * bool(gaps),
    ]
    return LabelColumn(labels, names, notes)


def _holds_lists(cells: "Series") -> bool:
    return any(listed_items(tables.cell_text(cell)) for cell in cells.dropna().array[:1000])


def _cells(frame: "DataFrame", column: str, target: "Target") -> list[str]:
    """Jira writes a row's tags in several columns of one name. Those make one list."""
    repeats = repeats_of(column, frame.columns) if target.empty_label is not None else []
    columns = [[tables.cell_text(cell).strip() for cell in frame[name].array] for name in (column, *repeats)]
    if not repeats:
        return columns[0]
    return [json.dumps([*filter(None, tags)]) if any(tags) else "" for tags in zip(*columns, strict=True)]


def _gaps(
    counts: Counter[str],
    frame: "DataFrame",
    target: "Target",
    classes: Sequence[str],
    options: "tables.ReadOptions",
) -> set[str]:
    """The values that stand for no label."""
    from metaal.tables.exports import STATUS

    if options.unlabeled is not None:
        stated = set(map(class_key, options.unlabeled))
        return {cell for cell in counts if class_key(cell) in stated}
    if STATUS in frame.columns:  # metaal's own export leaves the cell empty.
        return set()
    candidates = [cell for cell in counts if target.has_classes or class_key(cell) != "-1"]
    gaps = unlabeled_values(candidates, classes, frame.columns)
    return gaps | ({EMPTY_LIST} & set(counts) if target.empty_label is None else set())


def _check_task(counts: Counter[str], column: str, target: "Target") -> None:
    task = apparent_task(counts)
    if task not in (None, target.name):
        example = max(counts, key=lambda cell: min(len(cell), 60))[:60]
        raise MetaalError(
            f"The labels in {column!r}, such as {example!r}, look like those of another task: give "
            f"--task {task}. If each is one class, declare them with --classes."
        )


def _plain_numbers(column: "Series", cells: list[str], decimal: str | None) -> list[str]:
    """Only the whole column shows whether 1,200 is a thousand or has a decimal comma."""
    from metaal.tables import parsing

    numbers = parsing.as_numbers(column, decimal or parsing.decimal_mark([column])).tolist()
    return [
        repr(number) if cell and number == number else cell
        for cell, number in zip(cells, numbers, strict=True)
    ]


def _parsed(
    cells: list[str], frame: "DataFrame", column: str, text_column: str, target: "Target"
) -> list[Any]:
    needs_text = target.empty_label is not None and text_column in frame.columns
    texts = (
        [tables.cell_text(cell) for cell in frame[text_column].array] if needs_text else [None] * len(cells)
    )
    known: dict[tuple[str, str | None], Any] = {}
    for position, key in enumerate(zip(cells, texts, strict=True)):
        try:
            if key not in known:
                known[key] = read_cell(key[0], target, key[1])
        except MetaalError as error:
            raise MetaalError(f"{_place(frame[column], position)}: {error}") from None
    return [known[key] for key in zip(cells, texts, strict=True)]


def _spellings(
    used: Counter[str], declared: Sequence[str], labels: list[Any], column: "Series", target: "Target"
) -> dict[str, str]:
    """The class of each spelling: the declared one, or else the commonest."""
    by_key = {class_key(name): name for name in reversed(declared)}
    spellings = {}
    for name in commonest_first(used):
        if declared and class_key(name) not in by_key:
            row = next(
                i for i, label in enumerate(labels) if label is not None and name in target.classes_in(label)
            )
            raise MetaalError(
                f"{_place(column, row)}: {unknown('class', name, declared)} If it is a class, add it to "
                "`classes` (--classes). If it means no label, give it to --unlabeled."
            )
        spellings[name] = (
            tidy(name) if tidy(name) in declared else by_key.setdefault(class_key(name), tidy(name))
        )
    return spellings


def _class_notes(
    labels: Iterable[Any], column: str, target: "Target", spellings: dict[str, str]
) -> Iterator[str]:
    given = [label for label in labels if label is not None]
    sizes = Counter(name for label in given for name in target.classes_in(label))
    named = [f"{name} ({size:,})" for name, size in sizes.most_common(MOST_CLASSES_NAMED)]
    more = f", and {len(sizes) - len(named):,} more" * (len(sizes) > len(named))
    if given:
        yield f"Adopted {counted(len(given), 'label')} from {column!r}" + (
            f": {', '.join(named)}{more}." if named else "."
        )
    for spelling, name in sorted(spellings.items()):
        if spelling != name:
            yield f"The label {spelling!r} was read as {name!r}."
    names = sorted(name for name, _ in sizes.most_common(10 * MOST_CLASSES_NAMED))
    for position, name in enumerate(names):
        for other in filter(lambda other: one_slip_apart(name, other), names[position + 1 :]):
            yield f"{name!r} and {other!r} are two classes, though one may be a typo of the other."


def _place(column: "Series", position: int) -> str:
    return (
        f"{'Line' if column.index.name == 'line' else 'Row'} {column.index[position]}, column {column.name!r}"
    )
