"""An answer is saved once, in its own project, whatever the network and other people do."""

import pytest

from metaal import Project

from .browsers import CURSOR, eventually
from .servers import standing

pytestmark = pytest.mark.firefox_too


def test_an_old_tab_writes_nothing_into_another_project(create, serve, visit):
    first, second = create(), create(name="second")
    server = serve(first)
    tab = visit(server.link)
    tab.row()
    server.stop()
    id = tab.answer("2")
    server.start(second)
    tab.sees("#connection", "another project")
    tab.press("1")
    assert tab.texts("#saving") == ["1 not saved yet"] and not tab.texts("[data-state=labeled]")

    server.stop()
    server.start(first)
    tab.saved()
    assert standing(first) == {id: "high"} and second.history().empty


def test_a_released_row_that_two_people_answer_keeps_both_answers(create, serve, visit):
    project = create()
    tab = visit(serve(project).link)
    id = tab.row()
    project.release()
    Project(project.path, who="second").tell([id], ["high"])
    tab.press("1")
    tab.sees("#toast", "Both answers")
    assert project.counts().disputed == 1 and project.counts().labeled == 0
    assert sorted(project.history()["label"]) == ["high", "low"]


def test_the_cursor_stays_on_a_released_row_and_then_passes_over_the_others(create, open_page):
    project = create()
    tab = open_page(project)
    id = tab.row()
    project.release()
    taken = set(project.ask(50)["id"])
    tab.run("void dispatchEvent(new Event('focus'))")
    tab.sees(".note", "released")
    assert tab.row(CURSOR) == id
    tab.press("1")
    tab.row()
    assert not set(tab.ids()) & taken and standing(project) == {id: "low"}


def test_a_duplicated_tab_gets_other_rows_and_a_reloaded_one_its_own(create, serve, visit):
    server = serve(create())
    tab = visit(server.link)
    tab.row()
    rows = tab.ids()
    duplicate = visit(f"{server.link}styles/base.css", beside=tab)
    duplicate.run(f"void Object.assign(sessionStorage, {tab.run('JSON.stringify(sessionStorage)')})")
    duplicate.goto(server.link)
    duplicate.row()
    assert not set(duplicate.ids()) & set(rows)
    others = duplicate.ids()
    duplicate.reload()
    duplicate.row()
    assert duplicate.ids() == others


def test_a_restart_keeps_the_budget_and_the_audit_rows(create, serve, visit):
    project = create(budget=12, audit=0.3)
    server = serve(project)
    tab = visit(server.link)
    tab.row()
    server.stop()
    server.start(Project(project.path))
    by_file = project.ask(10)["id"]
    project.tell(by_file, ["low", "high"])
    for _ in range(10):
        tab.answer("2" if int(tab.row()) >= 30 else "1")
    tab.sees("#stop", "budget of 12")
    assert project.counts().labeled == 12
    tab.click("#to-history")
    tab.sees(".card")
    assert sum("at random, to measure" in note for note in tab.texts(".note")) == 3


def test_a_save_that_fails_late_is_retried_and_the_cursor_stays(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    server.faults["answer"] = "hang"
    given = {tab.answer("1"): "low", tab.answer("2"): "high", tab.answer("1"): "low"}
    fourth = tab.row()
    server.faults["answer"] = "fail"
    tab.sees("#connection", "3 answers are kept")
    assert tab.answer("2") == fourth
    tab.sees("#connection", "4 answers are kept")
    server.faults.clear()
    tab.saved()
    assert standing(project) == given | {fourth: "high"} and tab.texts("#connection") == [""]


def test_a_refused_answer_is_reported_until_dismissed_and_the_cursor_stays(create, serve, visit):
    project = create(classes=["low", "high", "odd"])
    server = serve(project)
    tab = visit(server.link)
    server.faults |= {"answer": "delay", "renew": "delay"}
    refused, second = tab.answer("3"), tab.answer("1")
    third = tab.row()
    project.delete_class("odd")
    server.faults.clear()
    tab.sees("#problems", f"Your answer for #{refused} was not saved")
    assert tab.answer("2") == third
    tab.saved()
    assert standing(project) == {second: "low", third: "high"}
    tab.click("#problems button", "Show the row")
    assert tab.answer("2") == refused
    tab.click("#problems button", "Dismiss")
    assert tab.texts("#problems") == [""]


def test_a_hanging_network_is_reported_and_its_answers_outlive_a_reload(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    tab.row()
    server.faults["answer"] = "hang"
    given = {tab.answer("1"): "low" for _ in range(8)}
    tab.sees("#connection", "8 answers are kept")
    tab.reload()
    tab.sees("#saving", "8 not saved yet")
    server.faults.clear()
    assert tab.row() not in given
    assert standing(project) == given and len(project.history()) == 8


def test_a_lost_reply_is_saved_once_and_never_called_unsaved(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    kept = tab.answer("1")
    tab.saved()
    server.faults |= {"answer": "lose", "undo": "lose"}
    undone = tab.answer("2")
    tab.press("Control+z")
    eventually(lambda: server.requests.count("answer") >= 3)
    del server.faults["answer"]
    eventually(lambda: server.requests.count("undo") >= 2)
    server.faults.clear()
    assert tab.row() == undone and tab.texts("#problems") == [""]
    assert standing(project) == {kept: "low"} and len(project.history()) == 2


def test_a_batch_that_fails_is_asked_for_again_and_keys_meanwhile_do_nothing(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    tab.row()
    server.faults["batch"] = "fail"
    given = {tab.answer("1"): "low" for _ in range(10)}
    tab.sees("#end .waiting")
    tab.sees("#connection", "keeps trying")
    tab.press("2", "2", " ", "Delete")
    server.faults.clear()
    assert tab.row() not in given and standing(project) == given


def test_guests_answer_under_their_own_names_and_the_host_cannot_undo_them(create, serve, visit):
    project = create()
    server = serve(project, shared=True)
    guest = visit(f"{server.link}?token={project.token()}")
    guest.sees("dialog", "What is your name?")
    guest.press(*"guest 1", "Enter")
    id = guest.answer("2")
    guest.saved()
    assert project.undo() == [] and standing(project) == {id: "high"}
    assert project.history()["who"].tolist() == ["guest 1"]
    guest.reload()
    guest.row()
    assert guest.texts("#who") == ["guest 1"]


def test_the_stop_goes_when_it_no_longer_holds(create, open_page):
    project = create(budget=3)
    tab = open_page(project)
    last = [tab.answer("1") for _ in range(3)][-1]
    assert "`" not in tab.sees("#stop", "budget of 3")
    tab.press("Control+z")
    assert tab.row() == last and not tab.texts("#stop") and project.status().stop is None
    tab.press("2")
    tab.sees("#stop")
    project.undo()
    tab.run("void dispatchEvent(new Event('focus'))")
    tab.row(CURSOR)
    assert not tab.texts("#stop")
