"""Label Studio's files: tasks and a labeling config go out, and its JSON export comes back."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from metaal.errors import MetaalError
from metaal.project.answers import REJECT, SKIP
from metaal.project.base import ProjectBase
from metaal.project.exchange.entries import OWN_ID, Entry
from metaal.project.settings import Layout
from metaal.project.store.table import Record
from metaal.tables.cells import cell_text
from metaal.tables.formats.file import DataFile
from metaal.tables.formats.json_files import json_objects
from metaal.tables.formats.label_studio import Annotation, annotations, is_task, prevailing
from metaal.tables.reading import opening

if TYPE_CHECKING:
    from metaal.targets import Target

LABEL_CONTROL, REJECT_CONTROL = "label", "reject"
MOST_CHOICES_SHOWN_AT_ONCE = 12
OPTION_TAGS = {"Choices": "Choice", "Labels": "Label"}


def tasks(records: Sequence[Record], layout: Layout) -> str:
    """Label Studio numbers tasks itself, so our id travels among the data."""
    return json.dumps(
        [{"data": {OWN_ID: record.id} | _content(record, layout)} for record in records], indent=1
    )


def labeling_config(layout: Layout, target: "Target", classes: Sequence[str]) -> str:
    view, shown = Element("View"), _shown(layout)
    for name, tag in shown.items():
        SubElement(view, tag, name=name, value=f"${name}")
    first, (tag, attributes) = next(iter(shown)), target.label_studio
    control = SubElement(view, tag, attributes, name=LABEL_CONTROL, toName=first)
    if tag == "Choices" and len(classes) > MOST_CHOICES_SHOWN_AT_ONCE:
        control.set("layout", "select")
    for name in classes:
        # The editor takes $50 for a variable. A full-width dollar sign is read back as the same class.
        SubElement(control, OPTION_TAGS[tag], value=name.replace("$", "\uff04"))
    if attributes.get("choice") == "single":
        control.set("required", "true")
    else:
        control = SubElement(view, "Choices", name=REJECT_CONTROL, toName=first, choice="multiple")
    SubElement(control, "Choice", value=REJECT)
    indent(view)
    return tostring(view, "unicode") + "\n"


def holds_tasks(file: DataFile) -> bool:
    if file.suffix != ".json":
        return False
    with opening(file):
        return is_task(next(json_objects(file), (0, {}))[1])


def read_export(file: DataFile, project: ProjectBase, control: str | None) -> list[Entry]:
    """For each task, the answer of its ground truth, or else that of most of its annotations."""
    id_heading, empty_label, control = (
        project.layout.id_heading,
        project.target.empty_label,
        control or LABEL_CONTROL,
    )
    entries, controls = [], set[str]()
    for number, task in json_objects(file):
        place = f"{file.path.name}, task {number}"
        id, given = _own_id(task, id_heading, place), annotations(task, place)
        controls.update(name for annotation in given for name in annotation.values)
        entries.append(_entry(id, given, control, empty_label, place))
    if (others := controls - {REJECT_CONTROL}) and control not in others:
        raise MetaalError(
            f"No annotation in {file.path.name} has the control {control!r}; they have "
            f"{', '.join(map(repr, sorted(others)))}. If one of those holds the labels, name it with --label."
        )
    return entries


def _shown(layout: Layout) -> dict[str, str]:
    """The name and the tag of each thing that a task shows. The first is what is labeled."""
    shown = {"text": "Text"} if _text_column(layout) else {}
    shown |= dict.fromkeys(_picture_names(layout).values(), "Image")
    return shown | ({"record": "Table"} if _record_columns(layout) or not shown else {})


def _content(record: Record, layout: Layout) -> dict[str, Any]:
    content: dict[str, Any] = {
        "text": record.texts.get(_text_column(layout) or ""),
        "record": {column: record.texts[column] for column in _record_columns(layout)},
        **{name: record.pictures.get(column, "") for column, name in _picture_names(layout).items()},
    }
    return {name: content[name] for name in _shown(layout)}


def _text_column(layout: Layout) -> str | None:
    return layout.text or (layout.shown[0] if layout.form == "text" else None)


def _picture_names(layout: Layout) -> dict[str, str]:
    return {column: f"picture{number or ''}" for number, column in enumerate(layout.pictures)}


def _record_columns(layout: Layout) -> list[str]:
    return [name for name in layout.shown if name not in (_text_column(layout), *layout.pictures)]


def _own_id(task: dict[str, Any], id_heading: str, place: str) -> str:
    data = task["data"] if is_task(task) else {}
    if OWN_ID not in data and id_heading not in data:
        raise MetaalError(
            f"{place} has no {OWN_ID!r} in its data, so this is not an export of metaal's tasks. "
            "Make the tasks with `metaal ask --out tasks.json`."
        )
    return cell_text(data.get(OWN_ID, data.get(id_heading)))


def _entry(id: str, given: list[Annotation], control: str, empty_label: Any, place: str) -> Entry:
    controls = [control, REJECT_CONTROL]
    # An annotation with nothing in it means no tags, or no spans. It gives no class and no number.
    voters = [it for it in given if empty_label is not None or any(name in it.values for name in controls)]
    winner = prevailing(voters, controls, place)
    if winner is None:
        skipper = next((it.who for it in given if it.is_skip), None)
        return Entry(id, SKIP if skipper else "", place, skipper)
    label = winner.values.get(control, empty_label)
    is_rejected = any(winner.values.get(name) == [REJECT] for name in controls)
    return Entry(id, REJECT if is_rejected else cell_text(label), place, winner.who)
