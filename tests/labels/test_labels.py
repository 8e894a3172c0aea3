import numpy as np
import pandas as pd
import pytest

from metaal import MetaalError
from metaal.labels import label_column, read_labels
from metaal.tables import ReadOptions, non_features
from metaal.targets import target_named

SPAN = {"start": 2, "end": 5, "label": "PER"}


def adopted(cells, task="classification", classes=(), others=None, **options):
    frame = pd.DataFrame({"text": "🙂 Ada left", "label": pd.Series(cells, dtype=object), **(others or {})})
    return read_labels(frame, "label", target_named(task), classes, ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["Sick", "sick", "sick ", "well", ""], ["sick", "sick", "sick", "well", None]),
        (["3.1", "3.10", "03.1", "1", "1.0", 1.0], ["3.1", "3.10", "03.1", "1", "1", "1"]),
        (["a", "NA", "None", "N/A", None], ["a", None, "None", "N/A", None]),
        ([0, 1, 2, -1], ["0", "1", "2", None]),
        ([-1, 1], ["-1", "1"]),
        ([-2, -1, 0, 1], ["-2", "-1", "0", "1"]),
        ([["billing"], [], "['login']", np.array(["login"])], ["billing", None, "login", "login"]),
        (["[10-20)", "[other]", "wait; retry"], ["[10-20)", "[other]", "wait; retry"]),
    ],
)
def test_classes_are_what_their_writer_meant(cells, labels):
    assert adopted(cells).labels == labels


def test_the_notes_say_what_was_adopted_and_what_was_not():
    notes = " ".join(adopted(["Sick", "sick", "sick", "NA", "billing", "biling"]).notes)
    for said in ("5 labels from 'label': sick (3)", "'Sick' was read as 'sick'", "'NA' in 1 row", "typo"):
        assert said in notes


def test_a_mark_for_no_label_is_a_class_where_it_is_declared():
    assert adopted(["NA", "EU", "-1"], classes=["EU", "NA"]).labels == ["NA", "EU", None]
    assert adopted(["NA", "EU"], unlabeled=[]).labels == ["NA", "EU"]
    assert adopted(["todo", "EU"], unlabeled=["TODO"]).labels == [None, "EU"]
    with pytest.raises(MetaalError, match=r"Row 1, column 'label': There is no class 'US'"):
        adopted(["EU", "US"], classes=["EU"])


def test_minus_one_beside_zero_and_one_is_not_guessed_at():
    with pytest.raises(MetaalError, match="--unlabeled"):
        adopted([-1, 0, 1])
    assert adopted([-1, 0, 1], unlabeled=["-1"]).labels == [None, "0", "1"]
    assert adopted([-1, 0, 1], classes=["-1", "0", "1"]).labels == ["-1", "0", "1"]


@pytest.mark.parametrize(
    ("cells", "task"),
    [
        ([["a", "b"], ["a"]], "multilabel"),
        (["a;b", "a", "c"], "multilabel"),
        ([[[2, 5, "PER"]], []], "entities"),
        (np.linspace(0, 9, 30), "regression"),
        (np.random.default_rng(0).integers(100, 900, 200), "regression"),
    ],
)
def test_labels_of_another_task_name_the_option(cells, task):
    with pytest.raises(MetaalError, match=f"--task {task}"):
        adopted(cells)


def test_a_few_labels_of_many_numbered_classes_are_classes():
    assert len(adopted(range(0, 77, 3)).classes) == 26


def test_numbers_are_read_with_the_mark_of_their_column():
    assert adopted(["1,200", "3.5", "-1", "NA"], "regression").labels == [1200, 3.5, -1, None]
    assert adopted(["1,200", "3,5"], "regression").labels == [1.2, 3.5]
    with pytest.raises(MetaalError, match=r"Row 1.*'inf'"):
        adopted(["1", "inf"], "regression")


def test_a_column_of_lists_called_labels_is_the_label_and_one_of_words_is_not():
    target = target_named("classification")
    assert label_column(pd.DataFrame({"labels": [["a", "b"]]}), None, target) == "labels"
    assert label_column(pd.DataFrame({"Labels": ["urgent"]}), None, target) is None


@pytest.mark.parametrize(
    ("columns", "left_out"),
    [
        ({"predicted": "ab" * 15, "confidence": "1" * 30}, ["predicted", "confidence"]),
        ({"x": "aabb" * 7 + "aa", "predicted": "ab" * 14 + "ba"}, ["predicted"]),
        (
            {"metaal_predicted": "a" * 30, "metaal_confidence": "1" * 30},
            ["metaal_predicted", "metaal_confidence"],
        ),
        ({"category": [*"AB" * 12, *[""] * 6]}, ["category"]),
        ({"label 2": "b" * 30}, ["label 2"]),
        ({"note": "x" * 30, "metaal_ignored": ["note, gone"] * 30}, ["note", "metaal_ignored"]),
        ({"annotation_id": range(30), "lead_time": range(30)}, ["annotation_id", "lead_time"]),
        ({"x": "a" * 30, "predicted": "xy" * 15, "y": "a" * 30, "confidence": range(30)}, []),
    ],
)
def test_what_gives_the_label_away_is_no_feature(columns, left_out):
    frame = pd.DataFrame({"label": [*"ab" * 15]} | {name: list(cells) for name, cells in columns.items()})
    assert list(non_features(frame, "label")) == left_out


@pytest.mark.parametrize("cell", [["b", "a"], "a; b", "['a', 'b']", "['a' 'b']", '{"choices": ["a", "b"]}'])
def test_tags_are_read_as_any_tool_writes_them(cell):
    assert adopted([cell, [], ""], "multilabel").labels == [["a", "b"], [], None]


@pytest.mark.parametrize(
    "span",
    [
        SPAN,
        [2, 5, "PER"],
        {"id": 9, "start_offset": 2, "end_offset": 5, "label": "PER"},
        {"start": 2, "end": 5, "text": "Ada", "labels": ["PER"]},
    ],
)
def test_spans_are_read_as_any_tool_writes_them(span):
    assert adopted([[span]], "entities").labels == [[SPAN]]


def test_a_span_outside_its_text_names_the_row():
    with pytest.raises(MetaalError, match=r"Row 1.*outside the text"):
        adopted([[SPAN], [[2, 50, "PER"]]], "entities")


def test_what_nobody_opened_in_doccano_has_no_label():
    assert adopted([["a"], []], "multilabel", others={"Comments": "[]"}).labels == [["a"], None]


def test_tags_in_columns_of_one_name_make_one_list():
    assert adopted(["a", "b", ""], "multilabel", others={"label 2": ["c", "", ""]}).labels == [
        ["a", "c"],
        ["b"],
        None,
    ]


def test_a_class_of_earlier_rows_is_no_gap():
    frame = pd.DataFrame({"label": ["NA", "-1", "new"]})
    assert read_labels(frame, "label", target_named("classification"), known=["NA", "-1"]).labels == [
        "NA",
        "-1",
        "new",
    ]
