"""From a labeled table to a dataset, with an account of what was used and what was left out."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from metaal.arrays import Array, Rows
from metaal.datasets.adopting import AdoptedLabels, adopt_labels, adopt_suggestions
from metaal.datasets.copies import first_of_each
from metaal.datasets.dataset import Dataset, one_number_each
from metaal.datasets.giveaways import labels_by_another_name, sole_predictors
from metaal.datasets.grouping import few_groups_warnings, find_groups, shared_id
from metaal.datasets.labeled_tables import LabeledTable
from metaal.datasets.roles import Roles, cells_of
from metaal.errors import MetaalError
from metaal.jobs import Job
from metaal.names import counted
from metaal.side_columns import cost_values, signal_values
from metaal.tables import Column, Encoder, non_features, parsing

MIN_ROWS = 15
MOST_COLUMNS_NAMED = 30


@dataclass(frozen=True, eq=False)
class Preparation:
    """What is the same for all the datasets of one call."""

    job: Job
    roles: Roles
    classes: Sequence[Any]
    embed: Any

    def dataset(self, name: str, table: LabeledTable) -> Dataset:
        labels = adopt_labels(table, self.job, self.classes)
        check_labels(labels.y)
        left_out = self._left_out(table, labels)
        dataset = self._encoded(name, table, labels, left_out)
        dataset, side_notes = self._with_side_columns(dataset, table.frame, labels)
        dataset, group_notes = self._with_groups(dataset, table.frame, labels.rows)
        notes = [*_column_notes(dataset, left_out), *labels.notes, *table.notes, *side_notes, *group_notes]
        warnings = (*_giveaway_warnings(dataset), *few_groups_warnings(dataset))
        return replace(dataset, summary="\n".join(notes), warnings=warnings)

    def _left_out(self, table: LabeledTable, labels: AdoptedLabels) -> dict[str, str]:
        """The columns that the learner must not see, each with the reason."""
        if table.numbers is not None and self.roles.ignore:
            raise MetaalError("`ignore` names columns of a table, and X is none. Drop them from X instead.")
        reasons = dict.fromkeys(table.for_people, "it is for people to read")
        reasons |= non_features(table.frame, table.label) | self.roles.reasons(table.frame, table.label)
        rest = table.frame.drop(columns=[table.label, *reasons]).iloc[labels.rows]
        renamings = labels_by_another_name(rest, one_number_each(labels.y))
        if len(renamings) < rest.shape[1]:
            reasons |= dict.fromkeys(renamings, "it is the label by another name")
        return reasons

    def _encoded(
        self, name: str, table: LabeledTable, labels: AdoptedLabels, left_out: dict[str, str]
    ) -> Dataset:
        kind, y, classes = self.job.target.name, labels.y, labels.classes
        if table.numbers is not None:
            X = table.numbers if len(y) == len(table.numbers) else table.numbers[labels.rows]
            return Dataset(name, X, y, kind, classes)
        cells = table.frame.drop(columns=[table.label, *left_out])
        reading: dict[str, Any] = {"date_order": table.reading.date_order, "decimal": table.reading.decimal}
        # Fitted to the unlabeled rows too, among which a row counter has no gaps.
        encoder = Encoder(**self.job.encoder_arguments(self.embed), **reading).fit(cells)
        cells = cells.iloc[labels.rows]
        originals = cells.reset_index(drop=True)
        return Dataset(
            name,
            encoder.transform(cells, own_rows=True),
            y,
            kind,
            classes,
            originals=originals,
            encoder=encoder,
        )

    def _with_side_columns(
        self, dataset: Dataset, frame: pd.DataFrame, labels: AdoptedLabels
    ) -> tuple[Dataset, list[str]]:
        roles, rows, notes = self.roles, labels.rows, []
        signals = {
            name: signal_values(cells_of(given, frame, "a signal").iloc[rows], name)
            for name, given in roles.signals_by_name.items()
        }
        dataset = replace(dataset, signals=signals)
        if roles.cost is not None:
            # A row without a label needs no price, but an error must count it.
            cells = cells_of(roles.cost, frame, "the cost").astype(object)
            prices = cost_values(cells.where(np.isin(np.arange(len(cells)), rows), cells.iloc[rows[0]]))
            dataset = replace(dataset, cost=prices[rows])
        if roles.suggestions is not None:
            suggestions, note = adopt_suggestions(
                cells_of(roles.suggestions, frame, "the suggestions"), labels
            )
            dataset = replace(dataset, suggestions=suggestions)
            notes.append(note)
        return dataset, notes

    def _with_groups(self, dataset: Dataset, frame: pd.DataFrame, rows: Rows) -> tuple[Dataset, list[str]]:
        if not self.roles.keeps_groups_together or not self.job.objective.has_test_set:
            return dataset, []
        if self.roles.group is not None:
            group = cells_of(self.roles.group, frame, "the group").iloc[rows]
        else:
            group = shared_id(dataset.originals[one.name] for one in _columns(dataset) if one.kind == "id")
        groups, notes = find_groups(dataset.X, dataset.y, group)
        return replace(dataset, groups=groups), notes


def check_labels(y: Array) -> None:
    distinct = len(np.unique(one_number_each(y)))
    if len(y) < MIN_ROWS or distinct < 2:
        raise MetaalError(
            f"It has {counted(len(y), 'labeled row')} and {counted(distinct, 'different label')}. "
            f"A dataset needs at least {MIN_ROWS} labeled rows and two different labels."
        )


def _columns(dataset: Dataset) -> list[Column]:
    return [] if dataset.encoder is None else dataset.encoder.columns


def _column_notes(dataset: Dataset, left_out: dict[str, str]) -> Iterator[str]:
    if dataset.encoder is None:
        yield f"Uses {counted(dataset.n_columns, 'column')} of numbers."
        return
    used = {column.name: column.kind for column in _columns(dataset) if column.used}
    unused = {column.name: column.note or column.kind for column in _columns(dataset) if not column.used}
    yield f"Uses {counted(len(used), 'column')}: {_by_remark(used)}."
    if left_out or unused:
        yield f"Leaves out {_by_remark(left_out | unused)}."
    if dataset.encoder.pretrained:
        yield f"Encoded with {dataset.encoder.pretrained}."


def _by_remark(remarks: Mapping[str, str]) -> str:
    """Such as: age, height (number); town (category)."""
    names = defaultdict(list)
    for name, remark in remarks.items():
        names[remark].append(name if name.isprintable() else repr(name))
    return "; ".join(f"{_some(its)} ({remark})" for remark, its in names.items())


def _some(names: list[str]) -> str:
    rest = len(names) - MOST_COLUMNS_NAMED
    return ", ".join(names[:MOST_COLUMNS_NAMED]) + f" and {rest:,} more" * (rest > 0)


def _giveaway_warnings(dataset: Dataset) -> Iterator[str]:
    # Copies would vouch for each other in every column.
    rows = np.arange(len(dataset)) if dataset.groups is None else first_of_each(dataset.groups)
    if dataset.n_columns == 1 or len(rows) < MIN_ROWS:
        return
    names = sole_predictors(_sortable_columns(dataset).iloc[rows], one_number_each(dataset.y)[rows])
    if names:
        subject = "the column" if len(names) == 1 else "each of the columns"
        yield (
            f"In {dataset.name}, {subject} {_some([repr(name) for name in names])} alone predicts the label. "
            "Leave out, with `ignore` (--ignore), whatever is not known before a row is labeled."
        )


def _sortable_columns(dataset: Dataset) -> pd.DataFrame:
    if dataset.encoder is None:
        return pd.DataFrame(dataset.X)
    columns: dict[str, Any] = {}
    for column in _columns(dataset):
        cells = dataset.originals[column.name]
        if column.kind == "number":
            columns[column.name] = parsing.as_numbers(cells, parsing.decimal_mark([cells]))
        elif column.kind in ("category", "date", "text"):
            columns[column.name] = np.array(parsing.as_texts(cells).to_pylist(), object)
    return pd.DataFrame(columns)
