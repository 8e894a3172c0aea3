import numpy as np
import pandas as pd
import pytest

import metaal
from metaal import MetaalError, Project
from metaal.project import choosing


@pytest.mark.parametrize("strategy", ["margin", "learned"])
def test_a_project_picks_the_rows_that_a_loop_picks(create, truth, strategy):
    project = create(strategy=strategy, audit=0, seed=3)
    loop = metaal.Loop(project.table.features(2), "auto", strategy, seed=3)
    for _ in range(3):
        batch, rows = Project(project.path).ask(np.int64(5)), loop.ask(5)
        assert batch.index.tolist() == rows.tolist()
        project.tell(batch["id"], truth[rows])
        loop.tell(rows, truth[rows])


def test_the_project_keeps_its_own_copy_of_a_policy(create, tmp_path):
    metaal.load_policy("learned").save(tmp_path / "mine.json")
    project = create(strategy=tmp_path / "mine.json")
    (tmp_path / "mine.json").unlink()
    assert project.ask()["id"].tolist() == create(strategy="learned").ask()["id"].tolist()


def test_pending_skipped_and_rejected_rows_are_not_asked_again(create, mail):
    project = create(mail[:12])
    skipped, rejected, pending = project.ask(3)["id"]
    project.skip(skipped)
    project.reject(rejected)
    rest = project.ask(100)["id"]
    assert len(rest) == 9 and {skipped, rejected, pending}.isdisjoint(rest)
    assert project.ask().empty
    assert project.put_back() == 1 and project.ask()["id"].tolist() == [skipped]
    assert project.release() == 11 and set(project.ask(100)["id"]) == set(mail["id"][:12]) - {rejected}


def test_nine_rows_of_which_two_are_distinct_give_six_ids(create):
    assert create(pd.DataFrame({"x": [0.5] * 5 + [1.5] * 4})).ask(6)["id"].nunique() == 6


def test_rows_that_another_takes_while_they_are_being_chosen_are_replaced(project, monkeypatch):
    choose, theirs = choosing._choose, []

    def choose_too_slowly(*args):
        monkeypatch.undo()
        theirs.extend(Project(project.path).ask(10)["id"])
        return choose(*args)

    monkeypatch.setattr(choosing, "_choose", choose_too_slowly)
    assert len({*project.ask(10)["id"], *theirs}) == 20


def test_a_batch_spreads_over_groups(create, mail, truth):
    # The uncertain rows are all of one patient.
    patient = np.where(abs(mail["x"] + mail["y"] - 2) < 1, 0, np.arange(300) % 12)
    data = mail.assign(patient=patient, label=[*truth[:40], *[""] * 260])
    project = create(data, group="patient")
    assert project.layout.width == 2
    assert create(data, ignore=["patient"]).ask(10)["patient"].nunique() <= 3
    assert project.ask(10)["patient"].nunique() == 10
    project.configure(audit=0)
    assert sorted(project.ask(30)["patient"].value_counts()) == [2] * 6 + [3] * 6


def test_few_groups_take_few_calls_of_the_strategy(create, mail, truth, monkeypatch):
    project = create(mail.assign(site=np.arange(300) % 3, label=[*truth[:20], *[""] * 280]), group="site")
    calls, ask = [], metaal.Loop.ask
    monkeypatch.setattr(metaal.Loop, "ask", lambda loop, n: calls.append(n) or ask(loop, n))
    assert sorted(project.ask(200)["site"].value_counts()) == [66, 67, 67] and len(calls) < 15


def test_groups_never_keep_a_row_from_being_asked(create, mail):
    project = create(mail[:20].assign(patient=["a"] * 17 + ["b", "", ""]), group="patient")
    assert project.ask(20)["id"].nunique() == 20


def test_batches_of_one_get_their_share_of_audit_rows(project, answer, truth):
    answer(project, truth, rounds=20, n=1)
    assert project.history()["strategy"].value_counts().to_dict() == {"margin": 18, "audit": 2}


def test_audit_rows_have_no_fixed_place_in_a_batch(project, answer, truth):
    answer(project, truth, rounds=6)
    assert len(set(np.flatnonzero(project.history()["strategy"] == "audit") % 10)) > 2


def test_the_model_is_not_trained_on_audit_rows(create, answer, truth):
    project = create(audit=0.5)
    before, exported = answer(project, truth, rounds=4).accuracy, project.export()
    with project.model() as model:
        audited = model.sample.labels
    project.tell(list(audited), ["ham" if label == "spam" else "spam" for label in audited.values()])
    assert project.export()["confidence"].equals(exported["confidence"])
    assert before.estimate == (exported["predicted"] == truth)[list(audited)].mean()
    assert project.status().accuracy.estimate == pytest.approx(1 - before.estimate)


def test_the_audit_stays_like_the_rows_that_are_left(create):
    # A fifth of the rows are a coin toss, and margin takes those out. An audit that kept them would say 90%.
    rng = np.random.default_rng(0)
    truth = rng.choice(["no", "yes"], 500)
    x = np.where(np.arange(500) < 100, 0, np.where(truth == "yes", 3, -3)) + rng.normal(0, 0.1, 500)
    project = create(pd.DataFrame({"x": x}), audit=0.3)
    for n in (30, 100, 100):
        batch = project.ask(n)
        project.tell(batch["id"], truth[batch.index])
    accuracy = project.status().accuracy
    assert accuracy.estimate == 1 and accuracy.audited > 30
    assert accuracy.new_data_low < 0.9 < accuracy.low


def test_once_every_row_is_labeled_the_model_learns_from_all(create, mail, answer, truth):
    project = create(mail[:40])
    assert answer(project, truth).accuracy is None
    with project.model() as model:
        assert len(model.loop.labeled) == 40


@pytest.fixture
def half_hard(create):
    """Half of the rows are a coin toss, so no model is right on much over 75%. 200 rows are labeled."""
    rng = np.random.default_rng(0)
    truth = rng.choice(["no", "yes"], 1000)
    x = np.where(np.arange(1000) < 500, 0, np.where(truth == "yes", 3, -3)) + rng.normal(0, 0.1, 1000)
    project = create(pd.DataFrame({"x": x}), audit=0.5)
    for n in (50, 150):
        batch = project.ask(n)
        project.tell(batch["id"], truth[batch.index])
    return project, truth


@pytest.mark.parametrize("skipped", [False, True])
@pytest.mark.parametrize("answered", [0, 150])
def test_hard_rows_that_come_back_unanswered_do_not_flatter_the_model(half_hard, answered, skipped):
    project, truth = half_hard
    project.configure(audit=0.01)
    batch = project.ask(450)
    project.tell(batch["id"][:answered], truth[batch.index[:answered]])
    if skipped:
        project.skip(batch["id"][answered:])
    assert (project.put_back() if skipped else project.release()) == 450 - answered
    accuracy, exported = project.status().accuracy, project.export()
    on_open_rows = (exported["predicted"] == truth)[exported["label"].isna()].mean()
    assert accuracy.low < on_open_rows < accuracy.high and abs(accuracy.estimate - on_open_rows) < 0.1


def test_a_batch_that_cannot_be_written_costs_no_audit_row(half_hard, tmp_path):
    project, _ = half_hard
    before = project.status()
    with pytest.raises(MetaalError, match="can't be written"):
        project.ask(450, tmp_path / "nowhere" / "batch.csv")
    assert project.status() == before
