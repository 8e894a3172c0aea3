import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_score, recall_score

from metaal.project.answers import SKIP
from metaal.project.audit.intervals import jackknife_interval
from metaal.project.audit.sample import draw_tickets


@pytest.fixture
def third_hard():
    """A third of 900 rows are a coin toss, so no model is right on much over 83%."""
    rng = np.random.default_rng(0)
    truth, is_hard = rng.choice(["no", "yes"], 900), np.arange(900) % 3 == 0
    x = np.where(is_hard, 0, np.where(truth == "yes", 3, -3)) + rng.normal(0, 0.1, 900)
    return pd.DataFrame({"x": x}), truth, is_hard


def on_open_rows(project, truth):
    with project.model() as model:
        rows = model.open_rows
    return (project.export()["predicted"] == truth)[rows].mean()


@pytest.mark.parametrize("in_place_of_a_label", [SKIP, ""])
def test_hard_rows_that_get_no_label_reach_no_target(create, answer, third_hard, in_place_of_a_label):
    data, truth, is_hard = third_hard
    project = create(data, strategy="random", audit=0.5, target=0.9)
    status = answer(project, np.where(is_hard, in_place_of_a_label, truth), rounds=4, n=100)
    assert status.stop is None and status.accuracy.estimate == 1 and status.accuracy.unanswered > 30
    assert status.accuracy.low < on_open_rows(project, truth) < 0.9
    assert "without a label" in " ".join(status.notes)


def test_rows_that_people_pick_for_themselves_leave_the_interval_true(create, answer, third_hard):
    data, truth, is_hard = third_hard
    project = create(data, strategy="random", audit=0.5)
    before = answer(project, truth, rounds=2, n=150).accuracy
    easy = project.similar(1, 300).index.difference(project.state().rows.taken)
    easy = easy.union(project.similar(np.flatnonzero(~is_hard & (truth != truth[1]))[0], 200).index)
    easy = easy.difference(project.state().rows.taken)
    project.tell(easy.tolist(), truth[easy])
    after, true_accuracy = project.status().accuracy, on_open_rows(project, truth)
    assert after.audited == before.audited and after.low < true_accuracy < before.low


def test_precision_and_recall_are_those_of_the_audit_rows(create, answer, truth):
    project = create(audit=0.5)
    status = answer(project, truth, rounds=2, n=60)
    with project.model() as model:
        rows = list(model.sample.labels)
    predicted = project.export()["predicted"][rows].tolist()
    for name, found in status.by_class.items():
        assert found.precision.estimate == precision_score(truth[rows], predicted, pos_label=name)
        assert found.recall.estimate == recall_score(truth[rows], predicted, pos_label=name)
        assert found.recall.low < found.recall.estimate <= found.recall.high
    assert "Recall (95% interval)" in str(status)


@pytest.mark.parametrize(("gap", "rule"), [(0, "budget"), (8, "target")])
def test_a_model_that_misses_a_rare_class_reaches_no_target(create, answer, gap, rule):
    rng = np.random.default_rng(0)
    truth = np.where(np.arange(1500) % 16 == 0, "rare", "common")
    data = pd.DataFrame({"x": rng.normal(gap * (truth == "rare"))})
    status = answer(create(data, strategy="random", target=0.8, budget=500), truth, n=100)
    assert status.accuracy.low >= 0.8 and status.stop.rule == rule


def test_a_sample_of_two_is_told_in_words(project, answer, truth):
    status = answer(project, truth, rounds=2)
    assert not status.informative and "too little to tell" in status.notes[0] and "%" not in status.notes[0]


def test_without_an_audit_nothing_is_said_of_random_rows(create, answer, truth):
    assert "turned off" in answer(create(audit=0), truth, rounds=1).notes[0]


def test_every_lot_of_rows_has_its_share_of_the_lowest_tickets():
    tickets = draw_tickets([1000, 3000], seed=0)
    assert np.array_equal(tickets[:1000], draw_tickets([1000], seed=0))
    assert (tickets[:1000] < 0.01).sum() == 10 and (tickets[1000:] < 0.01).sum() == 30


def test_the_interval_of_an_error_holds_about_as_often_as_it_says():
    def rmse(truth, predicted):
        return np.sqrt(np.mean((truth - predicted) ** 2))

    errors = np.random.default_rng(0).normal(size=(300, 30))
    intervals = [jackknife_interval(rmse, np.zeros(30), run)[1:] for run in errors]
    assert np.mean([low <= 1 <= high for low, high in intervals]) >= 0.93
