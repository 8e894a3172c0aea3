import numpy as np
import pandas as pd
import pytest

from metaal import MetaalError, Project
from metaal.project.exchange import adding


def test_all_answers_stay_and_the_new_rows_are_asked_for(create, mail, answer, truth):
    project = create(mail[:100])
    answer(project, truth, rounds=2)
    project.skip(project.ask(3)["id"][:1])
    history, before, elsewhere = project.history(), project.counts(), Project(project.path)
    elsewhere.status()
    added = project.add(mail[90:])
    assert (added.new, added.already_there, added.unlike) == (200, mail["id"][90:100].tolist(), False)
    assert project.history().equals(history) and project.counts().open == before.open + 200
    assert elsewhere.ask(30).index.max() >= 100
    pd.testing.assert_frame_equal(project.export()[list(mail)], mail)


@pytest.mark.parametrize("columns", [["id", "x", "y"], ["x", "y"]])
def test_the_same_file_twice_changes_nothing(create, mail, tmp_path, columns):
    project = create(mail[columns][:100])
    mail[columns][100:].to_csv(path := tmp_path / "more.csv", index=False)
    assert project.add(path).new == 200
    before = project.path.read_bytes()
    assert len(project.add(path).already_there) == 200 and project.path.read_bytes() == before


def test_without_ids_a_grown_file_adds_its_new_rows_and_a_chance_copy_is_kept(create, mail):
    data = mail[["x", "y"]]
    project = create(data[:100])
    assert project.add(data[:150]).new == 50
    assert project.add(data[149:]).new == 151


def test_added_rows_may_have_labels_and_columns_in_another_order_and_case(create, mail, labels_of):
    project = create(mail[:100].assign(label=["Ham", *[""] * 99]))
    added = project.add(
        mail[100:102].assign(label=["ham", "spam"], note="hi").rename(columns=str.upper).iloc[:, ::-1]
    )
    assert labels_of(project) == {"000": "Ham", "100": "Ham", "101": "spam"}
    assert "'NOTE'" in str(added) and project.counts().spent == 0


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda rows: rows.drop(columns="y"), "lack the column 'y'"),
        (lambda rows: rows.drop(columns="id"), "lack the column 'id'"),
        (lambda rows: rows.assign(id="a"), "share the id 'a'"),
        (lambda rows: rows.assign(label="eggs"), "no class 'eggs'"),
    ],
)
def test_bad_rows_are_refused_and_change_nothing(create, mail, spoil, message):
    project = create(mail[:100].assign(label=""), classes=["ham", "spam"])
    before = project.path.read_bytes()
    with pytest.raises(MetaalError, match=message):
        project.add(spoil(mail[100:]))
    assert project.path.read_bytes() == before


def test_two_additions_at_once_double_no_row(create, mail, monkeypatch):
    project, store = create(mail[:100]), adding._store

    def store_too_late(*arguments):
        monkeypatch.undo()
        Project(project.path).add(mail[100:])
        return store(*arguments)

    monkeypatch.setattr(adding, "_store", store_too_late)
    with pytest.raises(MetaalError, match="meanwhile"):
        project.add(mail[100:])
    assert project.counts().rows == 300


def test_the_audit_waits_for_rows_unlike_the_old_and_then_stands_for_all(create, answer):
    # The first rows are easy, and the added ones are a coin toss.
    rng = np.random.default_rng(0)
    truth, is_new = rng.choice(["no", "yes"], 1200), np.arange(1200) >= 600
    data = pd.DataFrame({"x": rng.normal(np.where(is_new, 0, np.where(truth == "yes", 5, -5)))})
    project = create(data[:600], strategy="random", audit=0.5, target=0.99)
    assert answer(project, truth, rounds=2, n=50).accuracy.estimate == 1
    assert project.add(data[600:]).unlike
    status = project.status()
    assert not status.informative and "are unlike the earlier rows" in " ".join(status.notes)
    status = answer(project, truth, rounds=2, n=100)
    with project.model() as model:
        assert abs(is_new[list(model.sample.labels)].mean() - 0.5) < 0.1
    assert status.accuracy.low < 0.75 < status.accuracy.high
