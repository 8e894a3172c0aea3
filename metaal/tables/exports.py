"""Recognizing what an export wrote, so that it never comes back as a feature."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from metaal.names import split_names
from metaal.spelling import class_key
from metaal.tables.cells import cell_text
from metaal.tables.header import repeats_of

PREFIX = "metaal_"
STATUS = "metaal_status"
"""Every export has this column."""
IGNORED = "metaal_ignored"
"""The column in which an export lists those that its project kept from the model."""
FINAL_LABEL, ORIGIN = "metaal_final_label", "metaal_origin"
PROBABILITY = "metaal_probability_"

BOOKKEEPING = {
    # A column that only this tool writes, and all those that it adds.
    "annotation_id": ("Label Studio", "annotation_id annotator created_at updated_at lead_time agreement"),
    "_input_hash": ("Prodigy", "_input_hash _task_hash _view_id _timestamp _annotator_id _session_id answer"),
}
SAMPLE_ROWS = 20_000


def find_label(frame: pd.DataFrame, name: str = "label") -> str | None:
    """The column called `name`, in the same case or else in any. An export's own labels come first."""
    if name == "label" and f"{PREFIX}label" in frame.columns:
        return f"{PREFIX}label"
    alike = [column for column in frame.columns if str(column).casefold() == name.casefold()]
    return name if name in alike else next(iter(alike), None)


def non_features(frame: pd.DataFrame, label: str | None) -> dict[str, str]:
    """The columns that would give the label away, each with the reason. `frame` includes the label."""
    sample = frame.iloc[:: max(len(frame) // SAMPLE_ROWS, 1)]
    reasons = dict.fromkeys(_copies_of(label, sample), "it repeats the label")
    for signature, (tool, columns) in BOOKKEEPING.items():
        if signature in frame.columns:
            reasons |= dict.fromkeys(columns.split(), f"{tool} wrote it")
    if IGNORED in frame.columns:
        listed = (name for cell in frame[IGNORED].unique() for name in split_names(cell_text(cell)))
        reasons |= dict.fromkeys(listed, "the exported project ignored it")
    if STATUS in frame.columns:
        reasons[find_label(frame) or ""] = "it holds the exported labels"
    reasons |= dict.fromkeys(_likely_predictions(frame), "it looks like a prediction of metaal")
    reasons |= dict.fromkeys(written_by_metaal(sample, label), "metaal wrote it")
    return {name: reasons[name] for name in frame.columns if name in reasons and name != label}


def written_by_metaal(frame: pd.DataFrame, label: str | None) -> list[str]:
    """The columns that `export` or `predict` surely added, and that the next one replaces."""
    names = [str(name) for name in frame.columns]
    written = [name for name in names if name.startswith(PREFIX) and name != label]
    # Where the data had a column of such a name, metaal gave its own the prefix.
    plain = [name for name in ("predicted", "confidence") if name in names and PREFIX + name not in names]
    if STATUS in names or (("predicted", "confidence") in pairwise(names) and _predicts(frame, label)):
        written += plain
    return written


def earlier_predictions(frame: pd.DataFrame) -> list[str]:
    """The columns that new predictions take the place of."""
    names = [str(name) for name in frame.columns]
    prefixed = [
        name for name in names if name.startswith((f"{PREFIX}predicted", f"{PREFIX}confidence", PROBABILITY))
    ]
    is_own_pair = ("predicted", "confidence") in pairwise(names) and f"{PREFIX}predicted" not in names
    return prefixed + ["predicted", "confidence"] * is_own_pair


def _predicts(frame: pd.DataFrame, label: str | None) -> bool:
    """Whether `predicted` is a prediction of the label, and not of something else."""
    if label is None:
        return False
    pairs = _labeled_pairs(frame[label], frame["predicted"])
    return 2 * sum(given == predicted for given, predicted in pairs) > len(pairs)


def _likely_predictions(frame: pd.DataFrame) -> list[str]:
    """What is left of metaal's two columns in a file that was edited, or that `predict` wrote."""
    names = [str(name) for name in frame.columns]
    after_label = [name for before, name in pairwise(names) if before.casefold() == "label"]
    is_pair = ("predicted", "confidence") in pairwise(names)
    return [name for name in ("predicted", "confidence") if is_pair or name in after_label]


def _copies_of(label: str | None, frame: pd.DataFrame) -> list[str]:
    """Columns that have the label's name and a number, or that agree with it wherever both are filled."""
    if label is None:
        return []
    repeats = repeats_of(label, frame.columns)
    labeled = frame[[cell_text(cell).strip() != "" for cell in frame[label].array]]
    return [
        name
        for name in frame.columns
        if name in repeats
        or (name == "predicted" and _predicts(labeled, label))
        or _is_copy(labeled[label], labeled[name])
    ]


def _is_copy(labels: pd.Series, cells: pd.Series) -> bool:
    # Few columns pass on the first rows, which saves reading all of a wide table.
    if any(given != other for given, other in _labeled_pairs(labels.iloc[:20], cells.iloc[:20]) if other):
        return False
    pairs = [pair for pair in _labeled_pairs(labels, cells) if pair[1]]
    # Any column of mostly one value agrees with labels of mostly that value.
    telling = len(pairs) - max(Counter(pairs).values(), default=0)
    return telling >= 10 and all(given == other for given, other in pairs)


def _labeled_pairs(labels: pd.Series, cells: pd.Series) -> Sequence[tuple[str, str]]:
    keys = (
        (class_key(cell_text(one)), class_key(cell_text(other)))
        for one, other in zip(labels.array, cells.array, strict=True)
    )
    return [pair for pair in keys if pair[0]]
