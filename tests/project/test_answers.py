import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaal import MetaalError, Project
from metaal.spelling import id_key, one_slip_apart
from metaal.tables import ReadOptions, read_table


def test_a_shuffled_batch_whose_ids_lost_their_zeros_is_matched(project, truth, tmp_path, labels_of):
    batch = project.ask(30, tmp_path / "batch.csv")
    spreadsheet = pd.read_csv(tmp_path / "batch.csv").sample(frac=1, random_state=0)
    spreadsheet.assign(label=truth[spreadsheet["id"]]).to_csv(tmp_path / "batch.csv", index=False)
    receipt = project.tell(tmp_path / "batch.csv")
    assert (receipt.new, receipt.unasked) == (30, 0)
    assert labels_of(project) == dict(zip(batch["id"], truth[batch.index], strict=True))


def test_an_id_that_may_have_lost_its_zeros_is_refused_by_name(create, write, labels_of):
    project = create(pd.DataFrame({"id": ["007", "7", "8"], "x": [1.5, 2.5, 3.5]}), id="id")
    with pytest.raises(MetaalError, match="line 2: The id '7' may mean '007' or '7'"):
        project.tell(write("id,label\n7,a\n"))
    project.tell(write("id,label\n7,a\n007,b\n"))
    assert labels_of(project) == {"7": "a", "007": "b"}
    project.tell(write("id,label\n'7,c\n"))
    assert labels_of(project) == {"7": "c", "007": "b"}


def test_of_two_ids_that_look_alike_the_one_that_was_asked_for_is_meant(create, write, labels_of):
    project = create(pd.DataFrame({"id": ["007", "7"], "x": [1.5, 2.5]}), id="id")
    project.ask(2)
    project.release("7")
    project.tell(write("id,label\n7,a\n"))
    assert labels_of(project) == {"007": "a"}


def test_ids_and_labels_that_look_like_formulas_come_back(create, tmp_path, labels_of):
    project = create(pd.DataFrame({"id": ["=a", "@b"], "x": [1.5, 2.5]}), id="id")
    project.tell({"=a": "-", "@b": "+"})
    project.export(tmp_path / "all.csv")
    assert project.tell(tmp_path / "all.csv").unchanged == 2
    assert labels_of(project) == {"=a": "-", "@b": "+"}


@pytest.mark.parametrize("classes", [(), ("ham", "spam")])
def test_case_and_spaces_are_forgiven_and_a_typo_is_queried(create, write, labels_of, classes):
    project = create(classes=classes)
    with pytest.raises(MetaalError, match=r"line 4: 'spma' is not a class. Did you mean 'spam'\?"):
        project.tell(write("id,label\n001,Spam\n002,spam \n003,spma\n"))
    assert project.classes == list(classes)
    project.tell(write("id,label\n001,Spam\n002,spam \n"))
    assert labels_of(project) == {"001": "spam", "002": "spam"}
    assert project.tell({"003": "spma"}, new_classes=True).new_classes == ["spma"]


def test_odd_class_names_stay_apart_through_save_and_load(project, write, tmp_path):
    names = ["-1", "0", "NA", "None", "bill", "billing"]
    project.tell(
        write("id,label\n" + "".join(f"00{row},{name}\n" for row, name in enumerate(names))), new_classes=True
    )
    Project(project.path).export(tmp_path / "all.csv")
    assert pd.read_csv(tmp_path / "all.csv", dtype=str, keep_default_na=False)["label"][:6].tolist() == names


@pytest.mark.parametrize(
    ("last_line", "message"),
    [
        ("999,ham", "line 4: No row has the id '999'"),
        (",ham", "line 4: No row has the id ''"),
        ("1.23457E+11,ham", "line 4: .* A spreadsheet has rounded it"),
        ("001,spam", "line 4: This row is 'spam' here, but 'ham' at answers.csv, line 2"),
        ("003,eggs", "line 4: 'eggs' is not a class"),
        ('003,"ham\n004,ham', "line 4"),
    ],
)
def test_a_bad_line_is_named_and_changes_nothing(create, write, last_line, message):
    project = create(classes=["ham", "spam"])
    before = project.path.read_bytes()
    with pytest.raises(MetaalError, match=message):
        project.tell(write(f"id,label\n001,ham\n002,spam\n{last_line}\n"))
    assert project.path.read_bytes() == before


def test_a_missing_column_is_named(project, write):
    with pytest.raises(MetaalError, match="no column 'label'; it has 'id', 'answer'"):
        project.tell(write("id,answer\n001,ham\n"))


def test_a_file_can_skip_reject_and_leave_rows_pending(project, write):
    first, second, third = project.ask(3)["id"]
    project.tell(write(f"ID,Label\n{first},(Skip)\n{second},(reject)\n{third},\n"))
    status = project.status()
    assert (status.skipped, status.rejected, status.pending, status.classes) == (1, 1, 1, {})


def test_telling_a_file_again_adds_nothing_and_undoes_no_correction(project, write, labels_of):
    path = write("id,label\n001,ham\n002,ham\n")
    assert "2 of the new ones are for rows that were not asked for" in str(project.tell(path))
    project.tell("002", "spam")
    receipt = project.tell(path)
    assert (receipt.unchanged, receipt.outdated, len(project.history())) == (1, 1, 3)
    assert labels_of(project) == {"001": "ham", "002": "spam"}


def test_a_file_can_correct_itself_back_and_forth(project, write, labels_of):
    for label in ("ham", "spam", "ham"):
        project.tell(write(f"id,label\n001,{label}\n"))
        assert labels_of(project) == {"001": label}


def test_a_correction_replaces_the_answer_and_the_history_keeps_both(create, labels_of):
    project = create(audit=0)
    [id] = project.ask(1)["id"]
    Project(project.path, who="first").tell(id, "ham")
    Project(project.path, who="second").tell(id, "spam", settle=True)
    history = project.history()
    assert labels_of(project) == {id: "spam"}
    assert history[["label", "who", "strategy"]].to_numpy().tolist() == [
        ["ham", "first", "margin"],
        ["spam", "second", "margin"],
    ]
    assert abs(pd.Timestamp(history["time"][0]) - pd.Timestamp.now("UTC")) < pd.Timedelta(minutes=10)


def test_undo_goes_back_through_ones_own_steps_only(project, labels_of):
    first, second = project.ask(2)["id"]
    project.tell(first, "ham")
    project.tell(first, "spam")
    Project(project.path, who="other").tell(second, "ham")
    assert project.undo() == [first] and labels_of(project) == {first: "ham", second: "ham"}
    assert project.undo() == [first] and project.status().pending == 1
    assert project.undo() == [] and labels_of(project) == {second: "ham"}


def test_undo_leaves_the_labels_that_came_with_the_data(create, mail):
    assert create(mail.assign(label="ham")).undo() == []


def test_a_renamed_class_keeps_its_rows_and_its_old_name_still_works(project, labels_of):
    project.tell({"001": "ham", "002": "spam", "003": "junk"})
    project.rename_class("ham", "wanted")
    project.tell("004", "ham")
    with pytest.raises(MetaalError, match="--merge"):
        project.rename_class("junk", "spam")
    project.rename_class("junk", "spam", merge=True)
    assert labels_of(project) == {"001": "wanted", "002": "spam", "003": "spam", "004": "wanted"}
    assert sorted(project.classes) == ["spam", "wanted"]


def test_python_takes_numbers_arrays_and_a_filled_in_batch(project, labels_of):
    project.tell(np.array([1, 2]), np.array([0.0, 1.0]))
    project.tell(pd.DataFrame({"id": ["003", "004"], "label": [1, None]}))
    assert labels_of(project) == {"001": "0", "002": "1", "003": "1"}
    with pytest.raises(MetaalError, match="2 ids but 1 labels"):
        project.tell(["001", "002"], ["0"])
    with pytest.raises(MetaalError, match="index holds row numbers"):
        project.tell(project.ask(1).index, ["0"])
    with pytest.raises(MetaalError, match="No row has the id 'True'"):
        project.skip(np.array([True, False]))


def test_ask_writes_over_a_batch_only_once_its_answers_are_told(project, tmp_path):
    path = tmp_path / "batch.csv"
    project.ask(3).assign(label="ham").to_csv(path, index=False)
    with pytest.raises(MetaalError, match="Run `metaal tell` on it first"):
        project.ask(3, path)
    project.tell(path)
    assert len(project.ask(3, path)) == 3


def test_ask_writes_over_no_other_file(create, mail, tmp_path):
    for name, data in {"plain.csv": mail, "partly.csv": mail.assign(label=["ham", *[""] * 299])}.items():
        data.to_csv(tmp_path / name, index=False)
        with pytest.raises(MetaalError, match="Choose another name"):
            create(tmp_path / name).ask(3, tmp_path / name)


def test_a_batch_that_cannot_be_written_leaves_no_row_pending(project, tmp_path):
    with pytest.raises(MetaalError, match="can't be written"):
        project.ask(3, tmp_path / "nowhere" / "batch.csv")
    assert project.status().pending == 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(0, 10**14), st.integers(0, 10**14), st.integers(0, 3), st.sampled_from(["", ".0", ",00"]))
def test_two_numbers_have_one_key_only_if_they_are_equal(first, second, zeros, ending):
    assert id_key(f"{'0' * zeros}{first}{ending}") == id_key(str(first))
    assert (id_key(f"{first}{ending}") == id_key(str(second))) == (first == second)


def test_what_may_be_thousands_is_not_read_as_a_decimal():
    assert id_key("1,000") != id_key("1") != id_key("1.000")


@pytest.mark.parametrize("pair", ["male female", "type_a type_b", "top1 top2", "cat car", "bill billing"])
def test_common_pairs_of_classes_are_no_typos(pair):
    assert not one_slip_apart(*pair.split())


def test_ids_that_a_tool_has_numbered_anew_are_refused(create, mail, tmp_path):
    project = create(mail[["x", "y"]])
    project.ask(5).assign(id=range(1, 6), label="ham").to_csv(tmp_path / "back.csv", index=False)
    with pytest.raises(MetaalError, match="has another 'x'"):
        project.tell(tmp_path / "back.csv")
    project.ask(5).round(1).assign(label="ham").to_csv(tmp_path / "back.csv", index=False)
    assert project.tell(tmp_path / "back.csv").new == 5


def test_classes_that_are_equal_only_as_numbers_stay_apart(create, write, labels_of):
    project = create()
    project.tell({"000": "3.10"})
    with pytest.raises(MetaalError, match=r"Did you mean '3\.10'"):
        project.tell(write("id,label\n001,3.1\n"))
    project.tell(write("id,label\n001,3.1\n"), new_classes=True)
    assert labels_of(project) == {"000": "3.10", "001": "3.1"}
    declared = create(classes=["01", "02"])
    declared.tell(write("id,label\n001,1\n"))
    assert labels_of(declared) == {"001": "01"}


def test_the_na_of_r_is_no_answer(project, write, labels_of):
    receipt = project.tell(write('"id","label"\n"000","ham"\n"001",NA\n'))
    assert (labels_of(project), receipt.empty) == ({"000": "ham"}, 1)


def test_a_named_index_names_the_rows(create, mail, truth, labels_of):
    frame = mail[["x", "y"]].set_axis(pd.Index(range(299, -1, -1), name="case"))
    project, y = create(frame), pd.Series(truth, frame.index)
    project.tell(y[:2].to_dict())
    project.tell(y[2:4])
    assert project.export()["label"][:4].tolist() == truth[:4].tolist()


def test_a_comma_that_may_part_thousands_is_not_guessed_at(create, write):
    project, path = create(task="regression", strategy="random"), write('id,label\n000,"1,200"\n001,"2,5"\n')
    with pytest.raises(MetaalError, match="--decimal"):
        project.tell(path)
    project.tell(path, reading=ReadOptions(decimal=","))
    assert project.history()["label"].tolist() == [1.2, 2.5]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
@pytest.mark.parametrize(
    ("task", "labels"),
    [
        ("multilabel", [["a", "b"], [], ["x;y"]]),
        ("entities", [[{"start": 2, "end": 5, "label": "PER"}], [], []]),
    ],
)
def test_tags_and_spans_come_back_from_an_export(create, tmp_path, task, labels, suffix):
    data = pd.DataFrame({"text": [f"🙂 Ada wrote letter {number} of four" for number in range(4)]})
    options = {"task": task, "embed": "none", "strategy": "random"}
    project, told = create(data, **options), create(data, **options)
    project.tell("0", labels[0])
    project.tell(["1", "2"], labels[1:])
    project.export(path := tmp_path / f"all.{suffix}")
    assert create(path, **options).history()["label"].tolist() == labels
    numbered = read_table(path).assign(id=range(4))
    told.tell(numbered)
    assert told.history()["label"].tolist() == labels
