import csv
import io
import json
import subprocess
import sys
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from metaal import MetaalError
from metaal.tables import cell_text, delimited, read_chunks, read_rows, read_table, reading

HEADER = ["id", "text", "label"]
ROWS = [["007", "café, to go", "NA"], ["8", 'a 5" nail; €2', "None"], ["9", "two\nlines", ""]]


def as_csv(rows=(HEADER, *ROWS), **options):
    buffer = io.StringIO()
    csv.writer(buffer, **{"lineterminator": "\n", **options}).writerows(rows)
    return buffer.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            sheet.sheet_state = "hidden" if name == "hidden" else "visible"
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "table.xlsx")
        return tmp_path / "table.xlsx"

    return save


SAVED_WAYS = {
    "plain": as_csv(),
    "byte order mark": as_csv().encode("utf-8-sig"),
    "windows-1252": as_csv(lineterminator="\r\n").encode("cp1252"),
    "utf-16 with tabs": as_csv(delimiter="\t").encode("utf-16"),
    "big-endian utf-16": ("\ufeff" + as_csv()).encode("utf-16-be"),
    "old mac": as_csv(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "semicolons": as_csv(delimiter=";"),
    "pipes": as_csv(delimiter="|"),
    "separator hint": "sep=;\n" + as_csv(delimiter=";"),
    "titles": "Tickets\nExported on Monday\n\n" + as_csv(),
    "padded title": "Tickets,,\n,,\n" + as_csv(),
    "empty rows": as_csv([HEADER, [], ROWS[0], ["", " ", ""], *ROWS[1:], []]),
    "empty margins": as_csv([["", *row, "", ""] for row in (HEADER, *ROWS)]),
    "spaced header": as_csv([[" id", "text ", " label "], *ROWS]),
    "joined files": as_csv([HEADER, ROWS[0]]) + "\ufeff" + as_csv([HEADER, *ROWS[1:]]),
    "no last newline": as_csv().rstrip("\n"),
}


@pytest.mark.parametrize("way", SAVED_WAYS)
def test_a_table_reads_the_same_however_it_was_saved(saved, way):
    table = read_table(saved(SAVED_WAYS[way]))
    assert list(table.columns) == HEADER
    assert table.to_numpy().tolist() == ROWS


def test_the_index_is_the_line_on_which_each_row_starts(saved):
    table = read_table(saved('Title\n\nid,text\n1,"a\nb"\n\n2,c\n'))
    assert table.index.tolist() == [4, 7]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.text('ab ,;\t"\né', max_size=6), min_size=2, max_size=2), max_size=6),
    st.sampled_from(",;\t"),
)
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, cells, delimiter):
    rows = [[f"r{i}", *row] for i, row in enumerate(cells)]
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    path.write_bytes(as_csv([HEADER, *rows], delimiter=delimiter).encode())
    assert [row for _, row in read_rows(path)] == [HEADER, *rows]


def test_one_column_keeps_its_semicolons_and_a_row_like_its_header(saved):
    assert read_table(saved("text\na; b\ntext\nc\nd e\n"))["text"].tolist() == ["a; b", "text", "c", "d e"]


def test_tab_separated_text_need_not_be_quoted(saved):
    table = read_table(saved('id\ttext\n1\t"Hi" she said\n2\tbye\n3\t"so\n', "table.tsv"))
    assert table["text"].tolist() == ['"Hi" she said', "bye", '"so']


def test_the_unnamed_index_of_pandas_is_a_column(saved):
    assert list(read_table(saved(",text\n0,a\n1,b\n")).columns) == ["column 1", "text"]


def test_an_accent_late_in_a_large_file_decides_the_encoding(saved, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    table = read_table(saved(("id,text\n" + "1,plain\n" * 50 + "2,café\n").encode("cp1252")))
    assert table["text"].iloc[-1] == "café"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3 has a stray double quote"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,"c"\n4,d\n', "line 3 has a stray double quote"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n4,d"\n5,e\n', "line 3 has a stray double quote"),
        ("t.csv", "id,text\n1,a\n2,b,c\n3,d\n", "line 3 has more cells"),
        ("t.csv", "text\nhello\nwell, no\nbye\nagain\n", "line 3 has more cells"),
        ("t.csv", "id,text,label\n1,a,x\n2,b\n3,c,y\n", "line 3 has only 2 of the 3"),
        ("t.csv", "id,label,label\n1,a,b\n", "2 columns named 'label'"),
        ("t.csv", "5.1,3.5,1.4,setosa\n4.9,3.0,1.4,setosa\n", "line 1 holds numbers"),
        ("t.csv", "item,mass,length\n,kg,m\na,1,2\nb,3,4\nc,5,6\n", "line 2 .* units"),
        ("t.csv", "item,mass\na,1\nb,3\nTotal,4\n", "line 4 is a row of totals"),
        ("t.csv", "", "is empty"),
        ("t.csv", b"id,text\n1,a\x00\x01\n", "line 2 is not readable text"),
        ("t.csv", ",".join(f"c{i}" for i in range(20_001)), "limit is 20,000"),
        ("t.csv", "id,text\n1," + "a" * 10_000_000, "line 2 is over the limit"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2 is not valid JSON"),
        ("t.jsonl", '[{"a": 1}]\n', "line 1 is not a JSON object"),
        ("t.jsonl", '{"a": ' + "[" * 100_000, "nested too deeply"),
        ("t.xlsx", "id,text\n1,a\n", "can't be opened as a workbook"),
        ("t.xlsx", "", "can't be opened as a workbook"),
        ("t.parquet", "PAR1 and no more", "not a whole Parquet file"),
        ("t.npy", "", "cut short"),
        ("t.npz", "PK\x03\x04", "cut short"),
        ("t.docx", "text", "not a kind of file"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_file_is_refused_with_its_cause(saved, name, content, message):
    with pytest.raises(MetaalError, match=message):
        read_table(saved(content, name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(MetaalError, match=r"no file or folder .*gone\.csv"):
        read_table(tmp_path / "gone.csv")


def test_a_header_alone_is_a_table_without_rows(saved):
    assert read_table(saved("id,label\n")).shape == (0, 2)


def test_a_workbook_keeps_its_types_and_row_numbers(workbook):
    rows = [[], [None, "Tickets"], [None, "id", "day", "x"], [None, "007", date(2024, 2, 1), 2.5], [None, 8]]
    table = read_table(
        workbook(notes=[["Read me"], ["first"], ["a"], ["b"], ["c"], ["d"]], hidden=ROWS, data=rows)
    )
    assert table.index.tolist() == [4, 5]
    assert table.map(cell_text).to_numpy().tolist() == [["007", "2024-02-01", "2.5"], ["8", "", ""]]


def test_a_workbook_with_two_tables_is_not_guessed_at(workbook):
    with pytest.raises(MetaalError, match=r"several sheets \(train, test\)"):
        read_table(workbook(train=[HEADER, *ROWS], test=[HEADER, *ROWS]))


def test_a_stray_cell_far_from_the_table_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "text", "oops"
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(MetaalError, match="reaches cell XFD1000000"):
        read_table(tmp_path / "far.xlsx")


def test_json_lines_may_differ_in_their_keys(saved):
    records = [{"id": 2**60 + 1, "a": [1, 2]}, {"b": {"c": "é"}, "id": None}]
    path = saved("\n\n".join(map(json.dumps, records)), "t.jsonl")
    assert list(read_rows(path))[1:] == [(1, [str(2**60 + 1), "[1, 2]", ""]), (3, ["", "", '{"c": "é"}'])]


def test_parquet_keeps_long_ids_beside_gaps_and_a_named_index(tmp_path):
    frame = pd.DataFrame({"n": pd.array([2**60 + 1, None], "Int64"), "kind": pd.Categorical(["a", "b"])})
    frame.set_axis(pd.Index(["x", "y"], name="id")).to_parquet(tmp_path / "t.parquet")
    assert list(read_rows(tmp_path / "t.parquet")) == [
        (0, ["n", "kind", "id"]),
        (1, [str(2**60 + 1), "a", "x"]),
        (2, ["", "b", "y"]),
    ]


def test_the_images_of_a_hugging_face_dataset_arrive_as_bytes(tmp_path):
    parquet.write_table(pa.table({"image": [{"bytes": b"data", "path": "a.png"}]}), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["image"].tolist() == [b"data"]


def test_numpy_files_give_columns_and_labels(tmp_path):
    X = np.arange(6, dtype=">f4").reshape(3, 2)
    np.save(tmp_path / "t.npy", X)
    np.savez(tmp_path / "t.npz", X=X, y=np.array([b"a", b"b", b"a"]), id=[7, 8, 9], version=1)
    assert np.array_equal(read_table(tmp_path / "t.npy"), X)
    assert read_table(tmp_path / "t.npz").loc[2].to_dict() == {"x0": 2, "x1": 3, "label": "b", "id": 8}


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"train": np.ones((3, 2)), "test": np.ones((3, 2))}, r"holds train \(3, 2\), test"),
        ({"X": np.ones((3, 2)), "y": np.ones(4)}, r"'y' has shape \(4,\)"),
        ({"X": np.ones((3, 7, 7, 7))}, "neither a table nor images"),
    ],
)
def test_unclear_arrays_are_refused(tmp_path, arrays, message):
    np.savez(tmp_path / "t.npz", **arrays)
    with pytest.raises(MetaalError, match=message):
        read_table(tmp_path / "t.npz")


class LeavesATrace:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_a_pickle_is_never_loaded(tmp_path):
    np.save(tmp_path / "t.npy", np.array([LeavesATrace(tmp_path / "trace")]))
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive:
        archive.write(tmp_path / "t.npy", "X.npy")
    for name in ("t.npy", "t.npz"):
        with pytest.raises(MetaalError, match="pickled"):
            read_table(tmp_path / name)
    assert not (tmp_path / "trace").exists()


@pytest.mark.parametrize("suffix", ["csv", "parquet", "npy"])
def test_chunks_are_bounded_and_hold_every_row_once(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(reading, "MAX_ROWS_PER_CHUNK", 10)
    frame = pd.DataFrame({"x0": range(25), "x1": 1})
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_parquet(tmp_path / "t.parquet")
    np.save(tmp_path / "t.npy", frame)
    chunks = list(read_chunks(tmp_path / f"t.{suffix}"))
    assert [len(chunk) for chunk in chunks] == [10, 10, 5]
    assert pd.concat(chunks).index.is_unique
    assert np.array_equal(pd.concat(chunks).astype(int), frame)


def test_reading_answers_imports_nothing_heavy(saved):
    code = (
        "import sys; from metaal.tables import read_rows, unguard; rows = list(read_rows(sys.argv[1]));"
        "print(len(rows), {'numpy', 'pandas', 'pyarrow', 'sklearn'} & set(sys.modules))"
    )
    path = saved(SAVED_WAYS["byte order mark"])
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "4 set()"
