import pandas as pd
from PIL import Image
from playwright.sync_api import expect

expect.set_options(timeout=30_000)
WAITING = ".card[aria-current=true][data-state=pending]"


def press(page, *keys):
    """Answer the active row, wait until that is saved, and return the row's id."""
    id = page.get_attribute(WAITING, "data-id")
    with page.expect_response("**/api/answer"):
        for key in keys:
            page.keyboard.press(key)
    return id


def standing(project):
    history = project.history().query("not undone")
    return dict(zip(history["id"], history["label"].fillna(history["state"]), strict=True))


def test_labeling_by_keyboard_up_to_the_budget(create, open_page):
    project = create(budget=22, audit=0.3)
    page, given = open_page(project), {}
    expect(page.locator(".card")).to_have_count(10)
    given[press(page, "Space")] = "skipped"
    given[press(page, "Delete")] = "rejected"
    for _ in range(22):
        high = int(page.get_attribute(WAITING, "data-id")) >= 30
        given[press(page, "2" if high else "1")] = "high" if high else "low"
    expect(page.locator("#stop")).to_contain_text("budget of 22 labels is spent")
    expect(page.locator("#labeled")).to_have_text("22")
    expect(page.locator("#chart circle")).to_be_visible()
    assert standing(project) == given and len(given) == 24


def test_the_next_batch_comes_ahead_and_undo_reaches_back_into_the_last(create, open_page):
    project = create()
    page = open_page(project)
    with page.expect_response("**/api/batch"):
        for _ in range(9):
            press(page, "1")
    assert project.status().pending == 11
    last = press(page, "1")
    page.keyboard.press("Control+z")
    expect(page.locator(WAITING)).to_have_attribute("data-id", last)
    assert press(page, "2") == last and standing(project)[last] == "high"
    waiting = page.get_attribute(WAITING, "data-id")
    page.reload()
    expect(page.locator(WAITING)).to_have_attribute("data-id", waiting)


def test_searching_77_classes_and_adding_one(create, open_page):
    project = create(classes=[*(f"topic_{number}" for number in range(75)), "card_lost", "lost_parcel"])
    page = open_page(project)
    given = {
        press(page, *"lo", "Space", *"pa", "Enter"): "lost_parcel",
        press(page, *"lost", "ArrowDown", "Enter"): "card_lost",
        press(page, *"topic_7", "Enter"): "topic_7",
    }
    page.keyboard.type("refund\n")
    expect(page.locator("#classes")).to_contain_text("Enter again")
    assert "refund" not in project.classes
    given[press(page, "Enter")] = "refund"
    assert standing(project) == given


def test_correcting_in_the_history_and_at_a_second_look(create, open_page):
    labels = ["low"] * 100 + ["high"] * 100 + [""] * 10
    labels[0] = labels[1] = "high"
    project = create(pd.DataFrame({"x": [row / 7 for row in range(210)], "label": labels}))
    page = open_page(project)
    page.fill("#who", "checker")
    id = page.get_attribute(WAITING, "data-id")
    page.click("#classes >> text=low")
    page.click("text=History")
    expect(page.locator(".card").first).to_have_attribute("data-id", id)
    expect(page.locator(".card").first).to_contain_text("checker")
    page.keyboard.press("2")
    expect(page.locator(".card .answer").first).to_have_text("high")
    page.click("text=Likely mistakes")
    expect(page.locator(".card .note")).to_contain_text(["looks like low"] * 2)
    page.keyboard.type("12")
    page.click("text=Likely mistakes")
    expect(page.locator("#nothing")).to_have_text("No label looks mistaken.")
    assert [standing(project)[row] for row in (id, "0", "1")] == ["high", "low", "high"]


def test_an_answer_that_was_not_saved_says_so_and_comes_back(create, open_page):
    page = open_page(create())
    page.route("**/api/answer", lambda route: route.abort())
    page.reload()  # A request that follows the new route at once may slip past it.
    id = page.get_attribute(WAITING, "data-id")
    page.keyboard.press("1")
    expect(page.locator("#error")).to_contain_text(f"The answer for {id} was not saved")
    expect(page.locator(WAITING)).to_have_attribute("data-id", id)


def test_markup_stays_text_and_skipped_rows_can_be_reopened(create, open_page):
    markup = "<script>document.title = 'ran'</script> and <b>some</b> more words"
    project = create(pd.DataFrame({"message": [markup, f"{markup} here"]}), classes=["<i>class</i>"])
    page = open_page(project)
    expect(page.locator(".card").first).to_contain_text(markup)
    page.once("dialog", lambda dialog: dialog.accept("<u>renamed</u>"))
    page.click(".rename")
    expect(page.locator("#classes .title")).to_have_text("<u>renamed</u>")
    press(page, "1")
    assert page.locator("body").locator("script, b, i, u").count() == 0
    skipped = press(page, "Space")
    page.click("#reopen-skipped")
    expect(page.locator(WAITING)).to_have_attribute("data-id", skipped)


def test_pictures_are_shown_and_a_digit_is_its_own_key(create, open_page, tmp_path):
    (tmp_path / "pictures").mkdir()
    for number in range(4):
        Image.new("L", (20, 20), 60 * number).save(tmp_path / "pictures" / f"{number}.png")
    project = create(tmp_path / "pictures", classes=["0", "1"])
    page = open_page(project)
    expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 20)
    id = press(page, "1")
    assert standing(project) == {id: "1"}
