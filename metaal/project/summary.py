"""What `metaal init` says of the data: how each column was understood, and what is odd about the labels."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from metaal.project.classes import Classes
from metaal.tables import Column, describe

MANY_CLASSES = 20


def summary(
    columns: Sequence[Column], roles: Mapping[str | None, Any], classes: Classes, labels: Collection[str]
) -> str:
    """`roles` names the columns that hold the id, the label and the group."""
    shown = [replace(it, kind=roles[it.name], note="") if it.name in roles else it for it in columns]
    return "\n".join([describe(shown), *(_label_notes(classes, labels) if labels else ())])


def _label_notes(classes: Classes, labels: Collection[str]) -> Iterator[str]:
    """What was done about untidy labels, and what is left for the user to judge."""
    spellings = {label: classes.require(label) for label in sorted(set(labels))}
    if (used := len(set(spellings.values()))) > max(MANY_CLASSES, len(labels) / 2):
        yield (
            f"The {len(labels):,} labels make {used:,} classes. If they are measurements, use "
            'metaal.Loop(X, task="regression"): a project learns only classes.'
        )
    for label, name in spellings.items():
        if label != name:
            yield f"The label {label!r} was read as {name!r}."
    for name in classes.names:
        if (other := classes.lookalike(name)) and other < name:
            yield f"If {other!r} and {name!r} are one class, see `metaal classes --help` to merge them."
