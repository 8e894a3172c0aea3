from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from metaal import MetaalError, Project
from metaal.project import Conflict, Session


def tab(project, who="first", name=None):
    """On a server that has just started."""
    return Session(Project(project.path), who, name or who, project.id)


def say(session, card, label, state="labeled"):
    return session.answer(uuid4().hex, card.row, state, label, card.version)


@pytest.fixture
def project(create):
    return create(classes=["ham", "spam"], budget=30)


def test_a_tab_of_another_project_is_refused(project, create):
    with pytest.raises(Conflict, match="another project"):
        Session(create(), "first", "tab", project.id)
    old_id = project.id
    create().path.replace(project.path)
    with pytest.raises(Conflict, match="another project"):
        Session(project, "first", "tab", old_id)


def test_a_request_is_carried_out_once_even_after_an_undo(project):
    session = tab(project)
    first, second, *_ = session.next_rows()
    say(session, first, "ham")
    for _ in range(2):
        assert session.answer("answer", second.row, "labeled", "spam").outcome == "new"
    for _ in range(2):
        assert [card.row for card in session.undo("undo")] == [second.row]
    session.answer("answer", second.row, "labeled", "spam")
    assert project.history()["undone"].tolist() == [False, True]


def test_an_undo_may_overtake_its_answer(project):
    session = tab(project)
    session.undo("undo", of="answer")
    assert session.answer("answer", 3, "labeled", "ham").card.answer is None


def test_a_tab_keeps_its_rows_through_a_restart(project):
    rows = [card.row for card in tab(project).next_rows(20)]
    assert [card.row for card in tab(project).next_rows(20)] == rows
    others = [card.row for card in tab(project, "second").next_rows(20)]
    assert len(others) == 10 and not set(others) & set(rows)
    tab(project).leave()
    assert tab(project).renew() == [] and project.counts().pending == 10


def test_an_unseen_answer_is_disputed_and_a_seen_one_is_replaced(project):
    first, second = tab(project), tab(project, "second")
    [card] = first.next_rows(1)
    project.release()
    say(second, card, "ham")
    saved = say(first, card, "spam")
    assert saved.outcome == "disputed" and [it["label"] for it in saved.card.opinions] == ["ham", "spam"]
    [disputed] = second.disagreements()
    assert say(second, disputed, "spam").outcome == "settled" and second.disagreements() == []
    assert say(first, first.history()[0], "ham").card.answer["label"] == "ham"


def test_ones_own_answer_from_another_tab_is_not_replaced_unseen(project):
    here, there = tab(project), tab(project, name="another")
    [card] = here.next_rows(1)
    say(there, card, "ham")
    with pytest.raises(Conflict, match="elsewhere"):
        say(here, card, "spam")
    assert say(there, card, "spam").outcome == "corrected"


def test_a_late_answer_is_refused_once_its_share_of_the_budget_has_gone(project):
    session = tab(project)
    late, in_time = session.next_rows(2)
    project.configure(strategy="random", seed=1)
    project.release()
    say(session, in_time, "ham")
    assert late.id not in set(project.ask(100)["id"])
    for tell in (lambda: say(session, late, "ham"), lambda: project.tell(late.id, "ham")):
        with pytest.raises(Conflict, match="past the budget of 30"):
            tell()


def test_a_late_answer_to_an_audit_row_is_not_trained_on(create, truth):
    project = create(audit=0.5, classes=["ham", "spam"])
    cards = tab(project).next_rows()
    audit = project.state().audit
    project.release()
    for card in cards:
        say(tab(project), card, truth[card.row])
    assert len(audit) >= 4 and project.state().trained.keys() == {card.row for card in cards} - audit


def test_a_second_person_sees_the_first_answer_nowhere(create):
    project = create(overlap=1, classes=["ham", "spam"])
    first, second = tab(project), tab(project, "second")
    [card] = first.next_rows(1)
    say(first, card, "ham")
    assert second.history() == [] and second.search(card.id)[0].answer is None
    [again] = second.next_rows(1)
    assert again == card and say(second, again, "ham").outcome == "agreed"
    assert len(second.history()) == 1


def test_undo_takes_back_only_ones_own_answers_from_any_tab(project):
    [mine], [theirs] = tab(project).next_rows(1), tab(project, "guest").next_rows(1)
    say(tab(project), mine, "ham")
    say(tab(project, "guest"), theirs, "ham")
    new_tab = tab(project, name="new")
    assert [card.row for card in new_tab.undo("one")] == new_tab.renew() == [mine.row]
    assert new_tab.undo("two") == [] and project.undo() == []


@pytest.mark.parametrize(("row", "label"), [(-1, "ham"), (300, "ham"), (1, "eggs"), (1, ["ham"]), (1, None)])
def test_a_bad_answer_is_refused(project, row, label):
    with pytest.raises(MetaalError):
        tab(project).answer("request", row, "labeled", label)
    assert project.history().empty


def test_audit_rows_get_no_hints_and_most_rows_without_hints_are_no_audit_rows(create):
    rng = np.random.default_rng(0)
    truth = np.arange(700) % 12
    data = pd.DataFrame(rng.normal(np.eye(12)[truth] * 4), columns=list("abcdefghijkl"))
    project = create(data.assign(label=[*truth[:60], *[None] * 640]), strategy="random")
    cards = tab(project).next_rows(300)
    plain, audit = {card.row for card in cards if not card.likely}, project.state().audit
    assert audit <= plain and 0.2 < len(audit) / len(plain) < 0.45
    assert np.mean([str(truth[card.row]) in card.likely for card in cards if card.likely]) > 0.95
    assert all(card.answer is None and card.suggested is None for card in cards)


def test_a_deleted_class_opens_its_rows_and_comes_back_with_an_undo(project, labels_of):
    project.tell({"001": "ham", "002": "spam", "003": "spam"})
    assert project.delete_class("spam") == 2
    assert (project.classes, labels_of(project), project.counts().open) == (["ham"], {"001": "ham"}, 299)
    project.undo()
    assert project.status().classes == {"ham": 1, "spam": 2}


def test_merging_two_classes_ends_a_disagreement_between_them(project):
    project.tell("001", "ham")
    Project(project.path, who="second").tell("001", "spam")
    assert project.similar_class("spma") == "spam"
    project.rename_class("spam", "ham", merge=True)
    assert (project.counts().disputed, project.status().classes) == (0, {"ham": 1})
