import csv
import json
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from metaal import MetaalError
from metaal.tables import read_rows, unguard, write_table
from metaal.tables.cells import guard

FORMATS = ["csv", "tsv", "xlsx", "parquet", "jsonl"]
FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", "{=A1}"]
TEXTS = [
    "007",
    "NA",
    "None",
    "-1",
    "<script>",
    'a "b", c',
    "two\nlines",
    " café ",
    "<r>&</r>",
    "_x000D_",
    "\x1b[0m",
]


@pytest.mark.parametrize("suffix", FORMATS)
def test_cells_come_back_unchanged(tmp_path, suffix):
    texts = TEXTS + FORMULAS
    frame = pd.DataFrame({"text": texts, "id": 2**60 + 1, "x": np.float32(-0.1), "gap": np.nan})
    frame["day"], frame["time"] = date(2024, 2, 1), datetime(2024, 2, 1, 9, 30)
    write_table([frame[:5], frame[5:]], tmp_path / f"t.{suffix}")
    header, *rows = (cells for _, cells in read_rows(tmp_path / f"t.{suffix}"))
    assert header == list(frame.columns)
    assert rows == [[text, str(2**60 + 1), "-0.1", "", "2024-02-01", "2024-02-01 09:30:00"] for text in texts]


def test_no_text_runs_as_a_formula(tmp_path):
    frame = pd.DataFrame({"=name": FORMULAS[:-1], "number": "-1.5e-3"})
    write_table(frame, tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=name", "number"],
            *([f"'{f}", "-1.5e-3"] for f in FORMULAS[:-1]),
        ]
    write_table(pd.DataFrame({"=name": FORMULAS}), tmp_path / "t.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in ["=name", *FORMULAS]]


@settings(derandomize=True)
@given(st.text("'=+-@ \t1a.", max_size=5))
def test_guarding_can_be_undone(text):
    assert unguard(guard(text)) == text
    assert not guard(text).lstrip().startswith(("=", "@"))


def test_parquet_takes_types_that_change_from_chunk_to_chunk(tmp_path):
    days = [date(2024, 2, 1), datetime(2024, 2, 1, 9, 30)]
    first = pd.DataFrame({"a": [None, None], "b": [1, 2], "c": [1, 2], "d": days}, dtype=object)
    second = pd.DataFrame({"a": ["x"], "b": [2.5], "c": ["many"], "d": [None]}, dtype=object)
    write_table([first, second], tmp_path / "t.parquet")
    assert pd.read_parquet(tmp_path / "t.parquet").fillna("").to_dict("list") == {
        "a": ["", "", "x"],
        "b": [1, 2, 2.5],
        "c": ["1", "2", "many"],
        "d": ["2024-02-01", "2024-02-01 09:30:00", ""],
    }


def test_json_lines_are_strict_json(tmp_path):
    write_table(pd.DataFrame({"x": [np.nan, np.inf], "v": [np.arange(2), None]}), tmp_path / "t.jsonl")
    lines = (tmp_path / "t.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in lines] == [{"x": None, "v": [0, 1]}, {"x": "inf", "v": None}]


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_table_without_rows_can_be_written(tmp_path, suffix):
    write_table(pd.DataFrame({"id": [], "label": []}), tmp_path / f"t.{suffix}")
    if suffix == "jsonl":
        assert (tmp_path / "t.jsonl").read_text() == ""
    else:
        assert [cells for _, cells in read_rows(tmp_path / f"t.{suffix}")] == [["id", "label"]]


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [
        ("t.xlsx", "a" * 40_000, "Row 3, column 'x' doesn't fit"),
        ("t.csv", b"\x89PNG" + bytes(60), "images"),
        ("t.doc", "a", "End its name"),
    ],
    ids=["long cell", "bytes", "suffix"],
)
def test_a_failure_leaves_the_old_file(tmp_path, name, cell, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(MetaalError, match=message):
        write_table(pd.DataFrame({"x": ["fine", cell]}), tmp_path / name)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "old")]


def test_a_missing_folder_is_explained(tmp_path):
    with pytest.raises(MetaalError, match="folder exists"):
        write_table(pd.DataFrame({"x": [1]}), tmp_path / "gone" / "t.csv")
