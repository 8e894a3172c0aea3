"""Each kind of label is given on the page, and comes back from the export exactly."""

import json
import random

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from metaal.words import word_spans

from .browsers import CURSOR
from .servers import standing

ROWS = 50
TAGS = ["red", "green", "blue"]
# An emoji is two UTF-16 units, a family is five code points, and this é is two.
PREFIXES = ["", "😀 ", "👨‍👩‍👧 Cafe\u0301 ", "  𝒜 \r\n", "東京 "]  # noqa: RUF001
WORDS_IN_PREFIX = [0, 1, 2, 1, 2]


def exported(project, tmp_path):
    project.export(tmp_path / "export.jsonl")
    return [json.loads(line)["label"] for line in (tmp_path / "export.jsonl").read_text().splitlines()]


def label_all(tab, keys_for):
    for _ in range(ROWS):
        tab.press(*keys_for(int(tab.row())))
    tab.sees("#nothing", "Every row has an answer")


def test_fifty_rows_of_tags_by_keyboard(create, open_page, tmp_path):
    rng = random.Random(0)
    tags = [[tag for tag in TAGS if rng.random() < 0.4] for _ in range(ROWS)]
    texts = [f"Item {row} comes in {' and '.join(its) or 'white'}" for row, its in enumerate(tags)]
    project = create(pd.DataFrame({"text": texts}), task="multilabel", classes=TAGS)
    keys = {"red": ["1"], "green": [*"gr", "Enter"], "blue": ["3"]}
    slips = [[], ["2", "2"], ["1", "Backspace"]]
    label_all(
        open_page(project),
        lambda row: [*slips[row % 3], *(key for tag in tags[row] for key in keys[tag]), "Enter"],
    )
    assert [sorted(it) for it in exported(project, tmp_path)] == [sorted(it) for it in tags] and [] in tags


def test_fifty_numbers_by_keyboard_with_either_decimal_mark(create, open_page, tmp_path):
    numbers = [0.0, 1e-7, 1.234, *(round(row * 1.37 - 20, 2) for row in range(ROWS - 3))]
    project = create(pd.DataFrame({"x": [row / 7 for row in range(ROWS)]}), task="regression", classes=[])
    tab = open_page(project)
    id = tab.row()
    for no_number in ["1,234.5", "1e999", "12 kg", "0x10", ""]:
        tab.press(*no_number, "Enter")
        assert tab.of("#number", "ariaInvalid") == "true"
        tab.press("Escape", "Backspace")
    assert tab.row() == id and project.history().empty
    label_all(tab, lambda row: [*str(numbers[row]).replace(".", ".,"[row % 2]), "Enter"])
    assert exported(project, tmp_path) == numbers


def sentences():
    return [f"{PREFIXES[row % 5]}Zoe\u0308 Roe flew to Lima on day {row}." for row in range(ROWS)]


def span(text, words, label):
    return {"start": text.index(words), "end": text.index(words) + len(words), "label": label}


def test_fifty_rows_of_entities_by_keyboard(create, open_page, tmp_path):
    texts = sentences()
    project = create(pd.DataFrame({"text": texts}), task="entities", classes=["person", "place"])
    person, place = ["Shift+ArrowRight", "1"], ["ArrowRight", "ArrowRight", *"pl", "Enter"]

    def keys_for(row):
        marks = ["ArrowRight"] * WORDS_IN_PREFIX[row % 5] + person + place
        return [*marks, "Enter"] if row % 7 else ["2", "Home", "Backspace", "Enter"]

    label_all(open_page(project), keys_for)
    spans = [[span(text, "Zoe\u0308 Roe", "person"), span(text, "Lima", "place")] for text in texts]
    assert exported(project, tmp_path) == [its if row % 7 else [] for row, its in enumerate(spans)]


@pytest.mark.firefox_too
def test_entities_by_mouse_and_inside_a_word(create, open_page, tmp_path):
    text = sentences()[2]
    project = create(pd.DataFrame({"text": [text, text + "."]}), task="entities", classes=["person", "place"])
    tab = open_page(project)
    row, words = int(tab.row()), f"{CURSOR} [data-unit]"
    tab.click(words, "Zo")
    tab.press("2")
    tab.mouse(tab.center(words, "Roe"), tab.center(words, "Zo"))
    tab.click("#classes .pick", "person")
    tab.click(words, "Caf")
    tab.press(".", "Shift+ArrowLeft", "2")
    assert tab.of(f"{CURSOR} .text", "textContent").startswith(text)
    tab.click("#confirm", "2 entities")
    tab.press("Control+z")
    tab.sees("#toast", "Took back")
    tab.click("#confirm", "2 entities")
    tab.saved()
    assert exported(project, tmp_path)[row] == [
        span(text, "Caf", "place"),
        span(text, "Zoe\u0308 Roe", "person"),
    ]


def test_the_page_cuts_any_text_into_the_words_that_the_learner_sees(create, open_page):
    page = open_page(create()).page
    pieces = [
        "a",
        "Z",
        "7",
        "e\u0301",
        "ß",
        "\U0001d49c",
        "東",
        "か",
        "😀",
        "👍🏽",
        "👨‍👩‍👧",
        ",",
        "-",
        " ",
        "\r\n",
    ]
    cut = "async (text) => (await import('/scripts/widgets/words.js')).unitsOf(text, false)"

    @given(st.lists(st.sampled_from(pieces)).map("".join))
    def check(text):
        assert [(it["start"], it["end"]) for it in page.evaluate(cut, text)] == list(
            map(tuple, word_spans(text))
        )

    check()


def test_entities_by_two_taps(create, open_page):
    project = create(pd.DataFrame({"text": sentences()[:3]}), task="entities", classes=["person"])
    tab = open_page(project, has_touch=True)
    for word in ("Zo", "Roe"):
        tab.page.touchscreen.tap(*tab.center(f"{CURSOR} [data-unit]", word))
    tab.click("#classes .pick")
    assert tab.texts(".entity") == ["Zoe\u0308 Roe"]


def test_a_suggestion_is_shown_and_taken_by_one_key(create, open_page):
    guesses = ["low", "high"] * 30
    project = create(
        pd.DataFrame({"x": [row / 7 for row in range(60)], "guess": guesses}), suggestions="guess", audit=0
    )
    tab = open_page(project)
    tab.sees(f"{CURSOR} .suggested", f"Suggested: {guesses[int(tab.row())]}")
    assert tab.texts(f"{CURSOR} dt") == ["x"]
    id = tab.answer("Enter", "=")
    tab.saved()
    assert standing(project) == {id: guesses[int(id)]}


def test_screening_with_two_keys_to_an_ris_file(create, open_page):
    topics = ["Sleep in mice" if row % 4 == 0 else "Steel bridges" for row in range(12)]
    records = {
        "abstract": [
            f"We studied {topic.lower()} (C++) for {row} years, sleeping little."
            for row, topic in enumerate(topics)
        ],
        "title": [f"{topic}, part {row}" for row, topic in enumerate(topics)],
    }
    tab = open_page(create(pd.DataFrame(records), find="include", classes=[]))
    tab.click("#side button", "Add keywords")
    tab.page.fill("#edit-keywords", "SLEEP, c++, eel")
    tab.click("#to-label")
    tab.sees(f"{CURSOR} .text mark")
    assert set(tab.texts(f"{CURSOR} .text mark")) - {"sleep"} == {"C++", "sleeping"}
    assert tab.of(f"{CURSOR} h2", "offsetTop") < tab.of(f"{CURSOR} .text", "offsetTop")
    for _ in topics:
        tab.answer("2" if int(tab.row()) % 4 else "1")
    tab.sees("#summary .done", "3found in 12 read")
    tab.sees("#summary .recall", "at least 100%")
    with tab.page.expect_download() as download:
        tab.click("#download-ris")
    ris = download.value.path().read_text()
    assert ris.count("Sleep in mice") == 3 and "Steel" not in ris
