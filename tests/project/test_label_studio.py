import json
from xml.etree import ElementTree

import pandas as pd
import pytest
from PIL import Image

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
    with pytest.raises(MetaalError, match=r"not an export of metaal's tasks|JSON|is empty"):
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


def result(control, **value):
    return {"from_name": control, "to_name": "text", "value": value}


def test_a_table_goes_by_our_ids_and_not_by_those_of_the_tasks(create, mail, write, labels_of):
    project = create(mail[["x", "y"]])
    project.tell(write("annotation_id,annotator,id,label,metaal_id\n1,7,1,ham,9\n2,7,2,spam,0\n"))
    project.tell(write('[{"id": 3, "label": "ham", "metaal_id": "5"}]', "min.json"))
    assert labels_of(project) == {"9": "ham", "0": "spam", "5": "ham"}
    assert project.history()["who"][0] == "Label Studio user 7"


def test_other_controls_are_left_out_and_the_ground_truth_decides(project, tasks, write, labels_of):
    sure = {"result": [result("sure", choices=["yes"])]}
    annotations = [
        [{"result": annotation("ham")["result"] + sure["result"]}],
        [
            annotation("spam & <eggs>"),
            annotation("spam & <eggs>", 2),
            annotation("ham", 3) | {"ground_truth": True},
        ],
        [sure],
    ]
    project.tell(write(exported(tasks[:3], annotations), "export.json"))
    assert labels_of(project) == {task["data"]["metaal_id"]: "ham" for task in tasks[:2]}
    with pytest.raises(MetaalError, match=r"'sure'.*--label"):
        project.tell(write(exported(tasks[:1], [[sure]]), "export.json"))


def test_tasks_show_every_image_and_a_dollar_sign_is_no_variable(create, write, tmp_path):
    images = pd.Series([Image.new("L", (8, 8), shade) for shade in (0, 255)], dtype=object)
    project = create(pd.DataFrame({"front": images, "back": images}), classes=["under $50", "more"])
    project.ask(1, tmp_path / "tasks.json")
    config, tasks = (
        ElementTree.parse(tmp_path / "tasks.xml"),
        json.loads((tmp_path / "tasks.json").read_text()),
    )
    shown = [tasks[0]["data"][image.get("value")[1:]] for image in config.iter("Image")]
    assert len(shown) == 2 and all(address.startswith("data:image/png") for address in shown)
    choice = config.find("Choices/Choice").get("value")
    project.tell(write(exported(tasks, [[annotation(choice)]]), "export.json"))
    assert "$" not in choice and project.export()["label"].dropna().tolist() == ["under $50"]


TEXT = "🙂🙂 Ada met Zoe\u0308 in Oslo"
ADA = [{"start": 3, "end": 6, "label": "PER"}]


@pytest.mark.parametrize(
    ("task", "control", "value", "label"),
    [
        ("multilabel", "Choices", {"choices": ["PER", "LOC"]}, ["LOC", "PER"]),
        ("multilabel", "Choices", None, []),
        ("entities", "Labels", {"start": 3, "end": 6, "text": "Ada", "labels": ["PER"]}, ADA),
        ("entities", "Labels", {"start": 5, "end": 8, "text": "Ada", "labels": ["PER"]}, ADA),
        ("regression", "Number", {"number": 0}, 0),
    ],
)
def test_each_kind_of_label_makes_the_round_trip(create, write, tmp_path, task, control, value, label):
    classes = [] if task == "regression" else ["LOC", "PER"]
    data = pd.DataFrame({"text": [f"{TEXT} on day {day}" for day in range(3)]})
    project = create(data, task=task, classes=classes, embed="none", strategy="random")
    project.ask(2, tmp_path / "tasks.json")
    assert ElementTree.parse(tmp_path / "tasks.xml").find(control).get("name") == "label"
    given = [
        [{"result": [result("label", **value)] if value else []}],
        [{"result": [result("reject", choices=["(reject)"])]}],
    ]
    project.tell(write(exported(json.loads((tmp_path / "tasks.json").read_text()), given), "export.json"))
    first, second = project.history().itertuples()
    assert (first.label, second.state) == (label, "rejected")
