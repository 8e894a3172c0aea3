"""Label Studio's files: tasks and a labeling config go out, and its JSON export comes back."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from pydantic import BaseModel, TypeAdapter, ValidationError

from metaal.errors import MetaalError
from metaal.project.answers import REJECT, SKIP
from metaal.project.exchange.entry import Entry
from metaal.project.store.table import Record

# Label Studio numbers tasks itself, so our id travels among the data, under a name that it leaves alone.
ID = "metaal_id"
MOST_CHOICES_SHOWN_AT_ONCE = 12


def write_tasks(path: Path, records: Sequence[Record], classes: Sequence[str], form: str) -> None:
    """Write the tasks to `path`, and the labeling config beside it, ending in .xml."""
    from metaal.tables.writing import replacing

    tasks = [{"data": {ID: record.id, form: _content(record, form)}} for record in records]
    view = Element("View")
    tag = {"text": "Text", "picture": "Image", "record": "Table"}[form]
    SubElement(view, tag, name=form, value=f"${form}")
    choices = SubElement(view, "Choices", name="label", toName=form, choice="single", required="true")
    if len(classes) > MOST_CHOICES_SHOWN_AT_ONCE:
        choices.set("layout", "select")
    for name in [*classes, REJECT]:
        SubElement(choices, "Choice", value=name)
    indent(view)
    with replacing(path.with_suffix(".xml")) as config_file, replacing(path) as tasks_file:
        config_file.write_text(tostring(view, "unicode") + "\n", "utf-8")
        tasks_file.write_text(json.dumps(tasks, indent=1), "utf-8")


def _content(record: Record, form: str) -> Any:
    if form == "record":
        return record.texts
    return next(iter((record.pictures if form == "picture" else record.texts).values()), "")


class _Value(BaseModel):
    choices: list[str] = []


class _Result(BaseModel):
    value: _Value = _Value()


class _Annotation(BaseModel):
    result: list[_Result] = []
    was_cancelled: bool = False
    completed_by: Any = None

    @property
    def choices(self) -> list[str]:
        return [] if self.was_cancelled else [it for result in self.result for it in result.value.choices]

    @property
    def who(self) -> str:
        user = self.completed_by
        name = user.get("email") or user.get("id") if isinstance(user, dict) else user
        return name if isinstance(name, str) else f"Label Studio user {name or ''}".strip()


class _Data(BaseModel, coerce_numbers_to_str=True):
    metaal_id: str


class _Task(BaseModel):
    data: _Data
    annotations: list[_Annotation] = []


def read_export(path: Path) -> list[Entry]:
    try:
        tasks = TypeAdapter(list[_Task]).validate_python(json.loads(path.read_bytes()))
    except OSError as error:
        raise MetaalError(f"{path} can't be read ({error.strerror}). Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise MetaalError(
            f"{path.name} is not an export of metaal's tasks from Label Studio ({_cause(error)}). "
            "Export them in the format JSON, not JSON-MIN."
        ) from None
    return [_entry(task, f"{path.name}, task {number}") for number, task in enumerate(tasks, 1)]


def _cause(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    task, *field = first["loc"] or [0]
    return f"task {int(task) + 1}, {'.'.join(map(str, field))}: {first['msg']}" if field else first["msg"]


def _entry(task: _Task, place: str) -> Entry:
    """The label that most of the task's annotations give."""
    votes = Counter(choice for annotation in task.annotations for choice in annotation.choices).most_common(2)
    if not votes:
        skipper = next((it.who for it in task.annotations if it.was_cancelled), None)
        return Entry(task.data.metaal_id, SKIP if skipper else "", place, skipper)
    if len(votes) == 2 and votes[0][1] == votes[1][1]:
        raise MetaalError(
            f"{place}: The annotations of {task.data.metaal_id!r} are split between {votes[0][0]!r} and "
            f"{votes[1][0]!r}. Settle it in Label Studio and export again."
        )
    label = votes[0][0]
    return Entry(
        task.data.metaal_id, label, place, next(it.who for it in task.annotations if label in it.choices)
    )
