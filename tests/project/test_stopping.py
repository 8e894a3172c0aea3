from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, binomtest

from metaal.project.audit.intervals import anytime_interval, exact_interval, share_interval
from metaal.project.mistakes import cross_validated_mistakes


@pytest.mark.parametrize(("right", "wrong"), [(0, 5), (5, 0), (19, 1), (300, 200)])
def test_the_interval_for_one_look_is_clopper_and_pearsons(right, wrong):
    assert exact_interval(right, wrong) == pytest.approx(binomtest(right, right + wrong).proportion_ci())


def test_only_the_anytime_interval_survives_a_look_after_every_row():
    rights = (np.random.default_rng(0).random((1000, 120)) < 0.85).cumsum(1)
    misses = {}
    for interval in (exact_interval, anytime_interval):
        missed = np.zeros(len(rights), bool)
        for size, counts in enumerate(rights.T, 1):
            for count in np.unique(counts):
                low, high = interval(count, size - count)
                missed |= (counts == count) & (not low <= 0.85 <= high)
        misses[interval] = missed.mean()
    assert misses[anytime_interval] < 0.05 < 0.1 < misses[exact_interval]


@pytest.mark.parametrize("left", [1, 5, 20, 2000])
def test_the_interval_holds_however_few_rows_are_left(left):
    coverage = 0
    for correct in range(101):
        low, high = share_interval(correct, 100 - correct, 0, left=left, watched=False)
        inside = [count for count in range(left + 1) if low <= count / left <= high]
        coverage += binom.pmf(correct, 100, 0.8) * binom.pmf(inside, left, 0.8).sum()
    assert coverage >= 0.95


def test_a_budget_counts_new_labels_and_is_never_overshot(create, mail, answer, truth):
    project = create(mail.assign(label=[*truth[:10], *[""] * 290]), budget=25)
    project.skip(project.ask(3)["id"])
    status = answer(project, truth)
    assert (status.labeled, status.stop.rule) == (35, "budget")
    project.configure(budget=None)
    assert len(project.ask(10)) == 10


def test_a_target_stops_only_once_the_whole_interval_is_above_it(create, answer, truth):
    project = create(target=0.75)
    status = answer(project, truth)
    assert status.stop.rule == "target" and "95% confidence" in status.stop.message
    assert status.accuracy.low >= 0.75 and status.labeled < 200
    exported = project.export()
    on_open_rows = (exported["predicted"] == truth)[exported["label"].isna()].mean()
    assert status.accuracy.low <= on_open_rows <= status.accuracy.high


def test_a_target_out_of_reach_does_not_fire(create, answer):
    coin_tosses = np.random.default_rng(5).choice(["ham", "spam"], 300)
    assert answer(create(target=0.6, budget=200), coin_tosses, n=25).stop.rule == "budget"


def test_stable_predictions_stop_and_say_how_little_that_proves(create, answer, truth):
    status = answer(create(stable=0.95), truth)
    assert status.stop.rule == "stable" and "weak evidence" in status.stop.message
    assert status.labeled >= 60


def test_a_model_that_says_one_thing_to_everything_is_not_stable(create, answer):
    status = answer(create(stable=0.9), ["ham"] * 300, rounds=2, n=50)
    assert status.stop is None and status.stability.agreement == 0


def test_wrong_answers_are_listed_until_they_have_had_a_second_look(create, truth):
    x = np.where(truth == "spam", 2, -2) + np.random.default_rng(0).normal(0, 0.4, 300)
    given = truth.copy()
    given[[7, 50]] = np.where(truth[[7, 50]] == "ham", "spam", "ham")
    project = create(pd.DataFrame({"x": x, "label": given}))
    listed = project.mistakes().sort_index()
    assert listed.index.tolist() == [7, 50]
    assert listed["predicted"].tolist() == truth[[7, 50]].tolist()
    project.tell(7, truth[7])
    assert project.mistakes()["id"].tolist() == ["50"]


def test_audit_rows_are_never_listed_as_mistakes(create, answer, truth):
    project = create(audit=0.5)
    answer(project, truth, rounds=2, n=50)
    with project.model() as model:
        audited = model.sample.labels
    project.put_back(list(audited))
    project.tell(list(audited), ["ham" if label == "spam" else "spam" for label in audited.values()])
    assert project.status().accuracy.estimate < 0.2
    assert not any(it.row in audited for it in cross_validated_mistakes(project))


def test_stability_takes_one_fit_until_the_labels_change(create, answer, truth, monkeypatch):
    project = create(stable=0.999, audit=0)
    before = answer(project, truth, rounds=1, n=70).stability
    with project.model() as model:
        monkeypatch.setattr(model, "trained_on", counting := Mock(wraps=model.trained_on))
    assert project.status().stability == before and counting.call_count == 0
    project.undo()
    project.tell(range(200), truth[:200])
    assert project.status().stability.labels == 50 and counting.call_count == 1
