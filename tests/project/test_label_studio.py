import json
from xml.etree import ElementTree

import pandas as pd
import pytest

from metaal import MetaalError


def annotation(label=None, user=1):
    result = {"from_name": "label", "to_name": "record", "type": "choices", "value": {"choices": [label]}}
    return {"id": 5, "completed_by": user, "was_cancelled": not label, "result": [result] if label else []}


def exported(tasks, annotations):
    """As Label Studio exports tasks: under ids of its own."""
    pairs = enumerate(zip(tasks, annotations, strict=True), 100)
    return json.dumps([task | {"id": id, "annotations": its} for id, (task, its) in pairs])


@pytest.fixture
def project(create):
    return create(classes=["ham", "spam & <eggs>"])


@pytest.fixture
def tasks(project, tmp_path):
    project.ask(5, tmp_path / "tasks.json")
    return json.loads((tmp_path / "tasks.json").read_text())


def test_the_config_fits_the_tasks(tasks, tmp_path):
    table, choices = ElementTree.parse(tmp_path / "tasks.xml").getroot()
    assert (table.tag, choices.get("toName")) == ("Table", table.get("name"))
    assert list(tasks[0]["data"][table.get("value").removeprefix("$")]) == ["x", "y"]
    assert [choice.get("value") for choice in choices] == ["ham", "spam & <eggs>", "(reject)"]


def test_a_text_is_shown_as_text(create, tmp_path):
    texts = [f"the parcel number {number} never came to my door" for number in range(9)]
    create(pd.DataFrame({"message": texts}), classes=["a", "b"]).ask(1, tmp_path / "tasks.json")
    assert ElementTree.parse(tmp_path / "tasks.xml").find("Text").get("value") == "$text"
    assert json.loads((tmp_path / "tasks.json").read_text())[0]["data"]["text"] in texts


def test_an_export_brings_labels_skips_and_rejections(project, tasks, write, labels_of):
    annotations = [
        [annotation("ham", {"id": 2, "email": "a@example.com"})],
        [annotation("ham"), annotation(), annotation("spam & <eggs>", 3), annotation("spam & <eggs>", 4)],
        [annotation()],
        [annotation("(reject)")],
        [],
    ]
    project.tell(write(exported(tasks, annotations), "export.json"))
    ids, status = [task["data"]["metaal_id"] for task in tasks], project.status()
    assert labels_of(project) == {ids[0]: "ham", ids[1]: "spam & <eggs>"}
    assert (status.skipped, status.rejected, status.pending) == (1, 1, 1)
    assert project.history()["who"][:2].tolist() == ["a@example.com", "Label Studio user 3"]


def test_a_later_export_that_repeats_an_earlier_one_undoes_no_correction(project, tasks, write, labels_of):
    text, id = exported(tasks[:1], [[annotation("ham")]]), tasks[0]["data"]["metaal_id"]
    project.tell(write(text, "project-1-at-monday.json"))
    project.tell(id, "spam & <eggs>", settle=True)
    project.tell(write(text, "project-1-at-tuesday.json"))
    assert labels_of(project) == {id: "spam & <eggs>"}


def test_a_tie_is_left_to_the_team(project, tasks, write):
    annotations = [[annotation("ham")], [annotation("ham"), annotation("(reject)")]]
    with pytest.raises(MetaalError, match=r"task 2: .* split between"):
        project.tell(write(exported(tasks[:2], annotations), "export.json"))
    assert project.status().labeled == 0


@pytest.mark.parametrize("text", ['[{"data": {"x": 1}}]', '[{"data": {', "{}", "[1]", ""])
def test_other_json_is_refused(project, write, text):
    with pytest.raises(MetaalError, match="not an export of metaal's tasks|JSON|is empty"):
        project.tell(write(text, "export.json"))


def test_tasks_need_classes(create, tmp_path):
    project = create()
    with pytest.raises(MetaalError, match="needs the classes"):
        project.ask(5, tmp_path / "tasks.json")
    assert project.status().pending == 0


def test_a_wrong_path_is_explained(create, tmp_path):
    project = create(classes=["ham", "spam"])
    with pytest.raises(MetaalError, match="Check the path"):
        project.tell(tmp_path / "missing.json")
    with pytest.raises(MetaalError, match="Check that its folder exists"):
        project.ask(3, tmp_path / "nowhere" / "tasks.json")
