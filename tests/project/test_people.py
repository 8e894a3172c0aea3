import krippendorff
import numpy as np
import pandas as pd
import pytest

from metaal import Project
from metaal.project.agreement import krippendorff_alpha
from metaal.targets import target_named


@pytest.fixture
def team(create):
    def team(**options):
        path = create(**options).path
        return [Project(path, who=name) for name in ("first", "second", "third")]

    return team


def test_an_agreeing_answer_is_kept(team, labels_of):
    first, second, _ = team()
    first.tell("001", "ham")
    assert second.tell("001", "ham").agreed == 1 and second.tell("001", "ham").unchanged == 1
    assert first.history()["who"].tolist() == ["first", "second"] and labels_of(first) == {"001": "ham"}


def test_a_disagreement_waits_until_it_is_settled_whoever_comes_last(team, labels_of):
    first, second, third = team()
    first.tell("001", "ham")
    assert second.tell("001", "spam").disputed == 1 and third.tell("001", "spam").disputed == 1
    assert labels_of(first) == {} and first.status().disputed == 1 and not first.state().trained
    assert first.disagreements()["label"].tolist() == ["ham", "spam", "spam"]
    assert "001" not in set(first.ask(300)["id"])
    assert third.tell("001", "ham", settle=True).settled == 1 and labels_of(first) == {"001": "ham"}
    assert first.status().agreement.people["third"].share == 0.5
    third.undo()
    assert first.status().disputed == 1
    assert first.tell("001", "spam").settled == 1 and labels_of(first) == {"001": "spam"}


def test_a_skip_says_nothing_against_another_persons_label(team, labels_of):
    first, second, _ = team()
    first.tell("001", "ham")
    second.skip(["001", "002"])
    first.tell("002", "spam")
    assert labels_of(first) == {"001": "ham", "002": "spam"} and first.status().agreement is None


def test_anyone_may_correct_a_label_that_came_with_the_data(team, mail, labels_of):
    first, *_ = team(data=mail.assign(label=["ham", *[""] * 299]))
    assert first.tell("000", "spam").corrected == 1 and labels_of(first) == {"000": "spam"}


def test_the_overlap_goes_to_a_second_person_even_once_the_budget_is_spent(team, answer, truth):
    first, second, third = team(overlap=0.2, budget=100)
    assert answer(first, truth, n=50).agreement is None
    batch = second.ask(100)
    assert 19 <= len(batch) <= 21 and set(batch["label"]) == {""} and third.ask().empty
    second.tell(batch["id"], truth[batch.index])
    status = first.status()
    assert (status.agreement.rows, status.agreement.alpha, status.labeled) == (len(batch), 1, 100)
    assert third.ask().empty and "Krippendorff's alpha is 1.00" in " ".join(status.notes)


def test_a_second_opinion_that_is_skipped_goes_to_a_third_person(team):
    first, second, third = team(overlap=1, budget=1)
    [id] = first.ask()["id"]
    first.tell(id, "ham")
    second.skip(second.ask()["id"])
    assert second.ask().empty and third.ask()["id"].tolist() == [id]


def test_the_status_has_the_alpha_of_an_independent_implementation(team):
    rng, people = np.random.default_rng(0), team()
    given = np.where(rng.random((3, 80)) < 0.7, rng.integers(3, size=80), rng.integers(3, size=(3, 80)))
    given = np.where(rng.random((3, 80)) < 0.3, np.nan, given)
    for person, labels in zip(people, given, strict=True):
        rows = np.flatnonzero(~np.isnan(labels))
        person.tell(rows, labels[rows])
    found = people[0].status().agreement
    assert found.alpha == pytest.approx(krippendorff.alpha(given, level_of_measurement="nominal"))
    same = pd.DataFrame(given[1:] - given[0]).stack().dropna() == 0
    assert found.people["first"].share == pytest.approx(same.mean())


def test_numbers_agree_by_how_close_they_are():
    given = np.random.default_rng(0).normal(np.arange(30), 3, (2, 30)).round()
    alpha = krippendorff_alpha(given.T.tolist(), target_named("regression").distance)
    assert alpha == pytest.approx(krippendorff.alpha(given, level_of_measurement="interval"))


def test_the_link_outlasts_a_restart_until_it_is_revoked(project):
    token = project.token()
    assert Project(project.path).token() == token
    assert token != Project(project.path).token(renew=True) == project.token()
