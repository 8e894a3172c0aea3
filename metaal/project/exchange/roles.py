"""What each column of a new project is for, and how `init` reports it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from metaal import tables
from metaal.errors import MetaalError
from metaal.labels import label_column, read_labels
from metaal.project.settings import Layout
from metaal.tables.exports import written_by_metaal
from metaal.targets import target_named


@dataclass(frozen=True)
class Options:
    """What the user said about the data and the job. `Project.create` describes each."""

    id: str | None
    label: str | None
    group: str | None
    ignore: Sequence[str]
    classes: Mapping[str, str | None]
    embed: str | None
    task: str
    signals: Sequence[str]
    cost: str | None
    suggestions: str | None
    find: str | None
    reading: tables.ReadOptions | None

    @property
    def side_columns(self) -> list[str]:
        return [name for name in (self.group, self.cost, self.suggestions, *self.signals) if name]

    @property
    def named_columns(self) -> list[str]:
        return [name for name in (self.id, self.label, *self.side_columns, *self.ignore) if name]


@dataclass(frozen=True)
class Roles:
    """The options, with what the user left open settled by a sample of the rows."""

    id: str | None
    label: str | None
    text: str | None
    ignore: list[str]
    """All the columns that the learner must not see."""
    stale: list[str]
    giveaways: dict[str, str]
    """Columns that would give the label away, each with the reason."""

    @classmethod
    def settle(cls, sample: pd.DataFrame, options: Options, source: tables.Source) -> Self:
        target = target_named(options.task)
        label = options.label or label_column(sample.drop(columns=options.side_columns), None, target)
        if label:  # Labels of another task are refused now, and not after the slow encoding.
            read_labels(sample, label, target, list(options.classes), options.reading)
        giveaways = tables.non_features(sample, label)
        stale = [name for name in written_by_metaal(sample, label) if name not in options.named_columns]
        taken = {label, *options.side_columns, *source.ignored, *stale}
        id = options.id or source.id or tables.find_id(sample[[name for name in sample if name not in taken]])
        left_out = {id, *taken, *options.ignore, *giveaways}
        kept = [name for name in sample if name not in left_out]
        return cls(
            id=id,
            label=label,
            text=_text_column(kept) if target.needs_text else None,
            ignore=[name for name in sample if name in left_out],
            stale=stale,
            giveaways=giveaways,
        )


def column_summary(encoder: tables.Encoder, layout: Layout, giveaways: Mapping[str, str]) -> list[str]:
    """How each column was understood, and what encodes it."""
    roles: dict[str, Any] = dict.fromkeys(layout.signals, "signal")
    roles |= {getattr(layout, role): role for role in ("id", "label", "group", "cost", "suggestions")}
    columns = [
        replace(column, kind=roles[column.name], note="")
        if column.name in roles
        else replace(column, note=giveaways.get(column.name, column.note))
        for column in encoder.columns
    ]
    model = encoder.pretrained and f"Encoded with {encoder.pretrained}."
    return [line for line in (tables.describe(columns), model, encoder.advice) if line]


def _text_column(columns: Sequence[str]) -> str:
    """The column that spans refer to: the one called `text`, or the only one."""
    candidates = [name for name in columns if name.casefold() == "text"] or columns
    if len(candidates) != 1:
        raise MetaalError(
            f"Spans refer to one text, and the data has the columns {', '.join(map(repr, columns[:20]))}. "
            "Give all but the text to --ignore."
        )
    return candidates[0]
