"""No key or click does what its user can't see."""

import json

import pandas as pd
import pytest
from PIL import Image

from .browsers import CURSOR, OPEN_ROW
from .servers import standing


@pytest.mark.firefox_too
def test_what_is_typed_in_the_search_box_is_what_is_saved(create, open_page):
    project = create(classes=["refund", "billing", "Échange"])
    tab = open_page(project)
    tab.row()
    tab.click("#search")
    given = {
        tab.answer(*"2FA", "Enter", "Enter"): "2FA",
        tab.answer(*"fund", "Enter", "Enter"): "fund",
        tab.answer(*"ech", "Enter"): "Échange",
        tab.answer("2", "Enter"): "2FA",
        tab.answer("1"): "refund",
        tab.answer("x", "Backspace", "Backspace", "Escape", "3"): "Échange",
    }
    tab.saved()
    assert standing(project) == given and len(given) == 6


@pytest.mark.firefox_too
def test_a_key_during_a_load_a_double_click_and_space_in_the_history_do_no_harm(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    id = tab.row()
    tab.click("#classes .pick", "high", clicks=2)
    server.faults["mistakes"] = "delay"
    tab.click("#to-mistakes")
    tab.sees("#end .waiting")
    tab.press("1", " ", "Delete")
    server.faults.clear()
    tab.sees("#nothing", "No label looks mistaken")
    tab.click("#to-history")
    assert tab.row(CURSOR) == id
    tab.press(" ")
    tab.sees("#toast", "can't be skipped")
    tab.click("#to-progress")
    tab.press("1", "Control+z")
    tab.saved()
    assert standing(project) == {id: "high"} and len(project.history()) == 1


def test_a_row_that_was_scrolled_away_is_shown_before_it_is_answered(create, open_page):
    project = create()
    tab = open_page(project, viewport={"width": 1000, "height": 420})
    id = tab.row()
    tab.run("document.getElementById('main').scrollTo(0, 9999)")
    tab.press("1")
    assert tab.of("#main", "scrollTop") < 20 and tab.texts("#saving") == ["All saved"]
    tab.page.keyboard.down("2")
    tab.page.keyboard.down("2")  # The key repeats, as it is held.
    tab.saved()
    assert standing(project) == {id: "high"}


def test_number_keys_outlast_an_eleventh_class(create, open_page):
    project = create(classes=list("abcdefghij"))
    tab = open_page(project)
    given = {tab.answer(*"kilo", "Enter", "Enter"): "kilo", tab.answer("0"): "j"}
    tab.saved()
    tab.reload()
    given[tab.answer("3")] = "c"
    tab.saved()
    assert standing(project) == given


def test_a_typo_of_a_class_is_queried(create, open_page):
    project = create(classes=["billing", "other"])
    tab = open_page(project)
    id = tab.answer(*"biling", "Enter", "Enter")
    tab.sees("dialog", "Did you mean “billing”?")
    tab.press("Enter")
    tab.sees(".answer", "billing")
    tab.saved()
    assert standing(project) == {id: "billing"} and project.classes == ["billing", "other"]


def test_undo_works_in_a_new_tab_with_caps_lock_and_in_a_russian_layout(create, serve, visit):
    project = create()
    server = serve(project)
    first = visit(server.link)
    ids = [first.answer(key) for key in ("1", "Backspace", "Delete", " ")]
    first.saved()
    assert list(standing(project).values()) == ["low", "rejected", "rejected", "skipped"]
    tab = visit(server.link, beside=first)
    tab.row()
    for key, code, modifier in [
        ("z", "KeyZ", "ctrl"),
        ("Z", "KeyZ", "ctrl"),
        ("я", "KeyZ", "ctrl"),
        ("z", "KeyY", "meta"),
    ]:
        keystroke = json.dumps({"key": key, "code": code, f"{modifier}Key": True})
        tab.run(f"dispatchEvent(new KeyboardEvent('keydown', {keystroke}))")
        assert tab.row() == ids.pop() and list(standing(project)) == ids


def test_the_next_batch_comes_ahead_and_undo_reaches_back_into_the_last(create, open_page):
    project = create()
    tab = open_page(project)
    for _ in range(9):
        tab.answer("1")
    tab.until(lambda: project.counts().pending == 11)
    last = tab.answer("1")
    tab.row()
    tab.press("Control+z")
    assert tab.answer("2") == last
    tab.saved()
    assert standing(project)[last] == "high"


def test_page_down_scrolls_a_long_text(create, open_page):
    tab = open_page(create(pd.DataFrame({"story": [f"A line of story {row}.\n" * 200 for row in range(3)]})))
    tab.answer("PageDown")
    assert tab.of(f"{CURSOR} .content", "scrollTop") > 300


def test_a_photo_grows_by_click_or_enter_fits_a_phone_and_shrinks_by_escape(create, open_page, tmp_path):
    (tmp_path / "pictures").mkdir()
    for number in range(4):
        Image.new("L", (300, 900), 60 * number).save(tmp_path / "pictures" / f"{number}.png")
    project = create(tmp_path / "pictures", classes=["0", "1"])
    tab = open_page(project, viewport={"width": 390, "height": 700})
    id, photo = tab.row(), f"{OPEN_ROW} img"
    small = tab.of(photo, "clientHeight")
    for enlarge in (lambda: tab.click(photo), lambda: tab.press("Enter")):
        enlarge()
        inner, outer = (tab.of(it, "getBoundingClientRect().toJSON()") for it in (photo, "#main"))
        assert (
            inner["height"] > 1.5 * small
            and outer["top"] <= inner["top"] < inner["bottom"] <= outer["bottom"]
        )
        tab.press("Escape")
        assert tab.of(photo, "clientHeight") == small
    tab.press("1")
    tab.saved()
    assert standing(project) == {id: "1"}
