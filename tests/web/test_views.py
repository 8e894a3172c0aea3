"""Each screen of the page."""

import pandas as pd

from metaal import Project

from .browsers import CURSOR
from .servers import standing

TOPICS = [
    "parcel",
    "invoice",
    "password",
    "card",
    "refund",
    "address",
    "coupon",
    "battery",
    "screen",
    "cable",
    "manual",
]


def tickets(n=66, topics=TOPICS):
    return pd.DataFrame(
        {"message": [f"Please help with my {topics[row % len(topics)]}, case {row}" for row in range(n)]}
    )


def test_labeling_up_to_the_budget_and_raising_it(create, open_page):
    project = create(budget=22, audit=0.3)
    tab = open_page(project)
    given = {tab.answer(" "): "skipped", tab.answer("Delete"): "rejected"}
    for _ in range(22):
        high = int(tab.row()) >= 30
        given[tab.answer("2" if high else "1")] = "high" if high else "low"
    tab.sees("#stop", "budget of 22")
    assert tab.texts("#summary .done") == ["22of a budget of 22"]
    assert standing(project) == given and len(given) == 24
    tab.click("#raise-budget")
    tab.sees("dialog")
    tab.press(*"25", "Enter")
    tab.row()
    assert len(tab.ids()) == 3 and project.counts().budget == 25


def test_near_the_budget_a_new_tab_says_where_the_rows_are(create, serve, visit):
    server = serve(create(budget=8))
    visit(server.link).row()
    tab = visit(server.link)
    tab.sees("#nothing", "The rest of the budget is handed out: 8 rows")
    tab.click("#release")
    tab.click("dialog button", "Take over")
    tab.row()
    assert len(tab.ids()) == 8


def test_early_on_quality_is_told_in_words(create, open_page):
    tab = open_page(create(audit=0.2))
    for _ in range(10):
        tab.answer("2" if int(tab.row()) >= 30 else "1")
    tab.click("#to-progress")
    tab.sees("#report", "too little to tell")
    assert "%" not in tab.texts("#report section")[0]
    assert "random" not in open_page(create(name="unaudited", audit=0)).sees("#summary .status-note")


def test_progress_shows_each_class_and_downloads_the_export(create, open_page):
    project = create(pd.DataFrame({"x": [row / 7 for row in range(400)]}), audit=0.5)
    for _ in range(3):
        batch = project.ask(40)
        project.tell(batch["id"], ["high" if row >= 200 else "low" for row in batch.index])
    tab = open_page(project)
    tab.click("#to-progress")
    tab.sees("#report .accuracy", "100%")
    tab.sees("#report .chart")
    recall = project.status().by_class["high"].recall
    assert f"{recall.estimate:.0%}" in tab.texts("#report tr:nth-child(3) td")[3]
    with tab.page.expect_download() as download:
        tab.click("#download-csv")
    assert download.value.suggested_filename == "project-labeled.csv"
    assert (
        pd.read_csv(download.value.path())["label"]
        .dropna()
        .equals(project.export()["label"].dropna().astype("str"))
    )


def test_the_history_is_filtered_paged_and_corrected(create, open_page):
    project = create()
    project.tell(range(30), ["low"] * 25 + ["high"] * 5)
    project.skip([40, 41])
    tab = open_page(project)
    tab.click("#to-progress")
    tab.click("#list-skipped", "2")
    tab.row(CURSOR)
    assert sorted(tab.ids()) == ["40", "41"]
    tab.choose("#only", "Class: low")
    tab.click("#older")
    tab.until(lambda: len(tab.ids()) == 25)
    tab.click(".card[data-id='3'] .content")
    tab.press("2")
    tab.sees(".card[data-id='3'][data-state=labeled] .answer", "high")
    assert standing(project)["3"] == "high"


def test_a_likely_mistake_is_corrected_or_confirmed(create, open_page):
    labels = ["high"] * 2 + ["low"] * 98 + ["high"] * 100 + [""] * 10
    project = create(pd.DataFrame({"x": [row / 7 for row in range(210)], "label": labels}))
    tab = open_page(project)
    tab.click("#to-mistakes")
    tab.sees(f"{CURSOR} .suggested", "Looks like low")
    corrected, confirmed = tab.ids()
    tab.press("=", "2")
    tab.click("#to-mistakes")
    tab.sees("#nothing", "No label looks mistaken")
    assert [standing(project)[id] for id in (corrected, confirmed)] == ["low", "high"]


def test_a_second_opinion_is_blind_and_a_disagreement_waits_to_be_settled(create, open_page):
    project = create(overlap=1)
    first = Project(project.path, who="first")
    first.tell(first.ask(4)["id"], ["low"] * 4)
    tab = open_page(project)
    tab.row()
    shared = {id for id in tab.ids() if id in standing(project)}
    assert shared and not tab.texts(".answer")
    for _ in tab.ids():
        tab.answer("2")
    tab.sees("#to-disagreements .badge", str(len(shared)))
    tab.click("#to-disagreements")
    id = tab.row(CURSOR)
    assert set(tab.ids()) == shared
    assert sorted(tab.texts(f"{CURSOR} .opinion")) == sorted(["first: low", f"{project.author.who}: high"])
    tab.press("1")
    tab.saved()
    assert project.export()["label"][int(id)] == "low" and project.counts().disputed == len(shared) - 1
    tab.click("#to-progress")
    tab.sees("#report table", "first")


def test_rows_are_found_by_words_by_meaning_and_by_likeness(create, open_page):
    project = create(tickets())
    tab = open_page(project)
    tab.click("#to-search")
    tab.press(*"invoice", "Enter")
    id = tab.answer("2")
    assert sorted(map(int, tab.ids())) == list(range(1, 66, 11))
    tab.click(".similar")
    tab.sees("#intro", "most like")
    tab.row(CURSOR)
    assert "invoice" in tab.texts(".card .text")[0]
    tab.click("#to-search")
    tab.press(*"my passwords")
    tab.click("button", "By meaning")
    assert "password" in tab.sees(".card .text") and standing(project) == {id: "high"}


def test_with_many_classes_the_likeliest_come_first_and_none_is_preselected(create, open_page):
    project = create(tickets(), classes=[*(f"topic_{number}" for number in range(20)), *TOPICS])
    project.tell(range(33), TOPICS * 3)
    tab = open_page(project)
    tab.row()
    while not tab.texts("#likely .pick"):
        tab.press("ArrowDown")
    id, likely = tab.row(), tab.texts("#likely .title")
    assert len(likely) == 5 and TOPICS[int(id) % 11] in likely and not tab.texts(".cursor")
    assert tab.answer("Enter") == tab.answer("2") == id
    by_search = tab.answer(*"top 17", "Enter")
    tab.saved()
    assert standing(project)[id] == likely[1] and standing(project)[by_search] == "topic_17"


def test_classes_are_described_renamed_merged_and_deleted_and_markup_stays_text(create, open_page):
    markup = "<script>document.title = 'ran'</script> and <b>some</b> more words"
    project = create(tickets(12, [markup]), classes=["<i>a</i>", "b", "c", "d"])
    project.tell(range(3), ["b", "c", "d"])
    tab = open_page(project)
    tab.click("#to-setup")
    for field, text in {
        "#edit-guidelines": "<u>When</u> in doubt, skip.",
        "#class-list input": "<b>the first</b>",
    }.items():
        tab.page.fill(field, text)
    tab.click("[aria-label='Rename b']")
    tab.page.fill("dialog input", "<u>renamed</u>")
    tab.press("Enter")
    tab.sees("#class-list", "<u>renamed</u>")
    tab.click("[aria-label='Merge c']")
    tab.choose("dialog select", "renamed")
    tab.click("dialog button", "Merge")
    tab.sees("#class-list", "2 labels")
    tab.click("[aria-label='Delete d']")
    tab.click("dialog button", "Delete")
    tab.until(lambda: len(tab.texts("#class-list li")) == 2)
    tab.reload()
    assert markup in tab.sees(".card .text")
    assert tab.texts("#classes .title") == ["<i>a</i><b>the first</b>", "<u>renamed</u>"]
    assert tab.texts("#guidelines-text") == ["<u>When</u> in doubt, skip."]
    assert tab.run("document.body.querySelectorAll('script, b, i, u').length") == 0
    assert project.export()["label"].dropna().to_dict() == {0: "<u>renamed</u>", 1: "<u>renamed</u>"}


def test_skipped_rows_are_put_back_at_the_end(create, open_page):
    tab = open_page(create(tickets(2)))
    tab.answer("1")
    skipped = tab.answer(" ")
    tab.click("#put-back")
    assert tab.answer("2") == skipped
    tab.sees("#nothing", "Every row has an answer")


def test_a_project_file_out_of_reach_is_reported_and_no_answer_is_lost(create, serve, visit):
    project = create()
    server = serve(project)
    tab = visit(server.link)
    tab.row()
    moved = project.path.rename(project.path.with_name("moved"))
    id = tab.answer("1")
    tab.sees("#connection", "project.metaal")
    visit(server.link).sees("#problems", "The project can't be opened")
    moved.rename(project.path)
    tab.saved()
    assert standing(project) == {id: "low"}


def test_no_view_is_wider_than_a_phone(create, open_page):
    project = create(tickets(22, ["x" * 300]), classes=["a_long_name_" * 10, "b"])
    project.tell([0], ["a_long_name_" * 10])
    tab = open_page(project, viewport={"width": 360, "height": 640}, is_mobile=True, has_touch=True)
    for view, sign in {
        "label": ".card",
        "history": ".card",
        "search": "#query",
        "progress": "table",
        "setup": "#class-list",
    }.items():
        tab.click(f"#to-{view}")
        tab.sees(sign)
        assert tab.of("html", "scrollWidth") == 360 and tab.of("#main", "scrollWidth") <= 360
