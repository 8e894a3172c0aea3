import csv
import gzip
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
from metaal.tables import ReadOptions, Source, cell_text, header, read_chunks, read_rows, read_table
from metaal.tables.formats import file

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
    monkeypatch.setattr(file, "BLOCK_BYTES", 64)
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
        ("t.csv", "5.1,3.5,1.4,setosa\n4.9,3.0,1.4,setosa\n", "line 1 looks like an item.*--header 0"),
        ("t.tsv", "hi\tham\nwin\tspam\nyo\tham\nok\tham\n", "line 1 looks like an item"),
        ("t.csv.gz", gzip.compress(b"id,text\n1,a\n", mtime=0)[:-9], "can't be read"),
        ("t.json", '[{"a": 1},\n{"a": 2},\n]', "line [23] is not valid JSON"),
        ("t.csv", "item,mass,length\n,kg,m\na,1,2\nb,3,4\nc,5,6\n", "line 2 .* units"),
        ("t.csv", "item,mass\na,1\nb,3\nTotal,4\n", "line 4 is a row of totals"),
        ("t.csv", "", "is empty"),
        ("t.csv", b"id,text\n1,a\x00\x01\n", "line 2 is not readable text"),
        ("t.csv", ",".join(f"c{i}" for i in range(20_001)), "limit is 20,000"),
        ("t.csv", "id,text\n1," + "a" * 10_000_000, "line 2 is over the limit"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 2 is not valid JSON"),
        ("t.json", '[{"a": 1}, 2]\n', "item 2 is not a JSON object"),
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
    table = read_table(workbook(notes=[["Read me"], ["first"], ["a"]], hidden=ROWS, data=rows))
    assert table.index.tolist() == [4, 5]
    assert table.map(cell_text).to_numpy().tolist() == [["007", "2024-02-01", "2.5"], ["8", "", ""]]


def test_a_workbook_with_two_tables_is_not_guessed_at(workbook):
    path = workbook(train=[HEADER, *ROWS], test=[HEADER, ROWS[1]])
    with pytest.raises(MetaalError, match=r"several sheets \(train, test\).*--sheet"):
        read_table(path)
    assert read_table(path, ReadOptions(sheet="test"))["id"].tolist() == ["8"]


def test_one_column_of_data_beats_a_short_codebook(workbook):
    texts = [f"ticket {i}" for i in range(30)]
    codebook = [["code", "meaning"], ["a", "billing"], ["b", "login"]]
    source = Source(workbook(codes=codebook, data=[["text"], *([text] for text in texts)]))
    assert source.table()["text"].tolist() == texts
    assert "'data'" in source.notes[0]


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
    monkeypatch.setattr(header, "MAX_ROWS_PER_CHUNK", 10)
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


CODE_PAGES = {
    "gbk": ["快递什么时候能到", "我忘记了密码", "请开一张发票"],
    "big5": ["快遞什麼時候能到", "我忘記了密碼", "請開一張發票"],
    "cp932": ["荷物が届きません", "ログインできません"],
    "cp1251": ["Где моя посылка", "Не могу войти"],  # noqa: RUF001
    "cp1250": ["Gdzie jest moja przesyłka", "Nie mogę się zalogować"],
    "cp1256": ["أين طلبي", "لا أستطيع الدخول"],
    "cp1252": ["my card isn\u2019t working", "it\u2019s late again"],
}


@pytest.mark.parametrize("encoding", CODE_PAGES)
def test_a_code_page_is_recognized_and_shown(saved, encoding):
    texts = CODE_PAGES[encoding]
    source = Source(saved(as_csv([["id", "text"], *enumerate(texts)]).encode(encoding)))
    assert source.table()["text"].tolist() == texts
    assert texts[0] in source.notes[0] and "--encoding" in source.notes[0]


def test_a_few_cyrillic_labels_among_english_texts_decide_the_encoding(saved):
    rows = [[f"a question about card {i}", ["да", "нет"][i % 2]] for i in range(20)]
    assert read_table(saved(as_csv([["text", "label"], *rows]).encode("cp1251"))).to_numpy().tolist() == rows


@pytest.mark.parametrize(
    ("content", "options", "table"),
    [
        ("a,b\n1,crème\n".encode("mac_roman"), {"encoding": "mac_roman"}, {"a": ["1"], "b": ["crème"]}),
        ("5.1,3.5\n4.9,3\n", {"header": 0}, {"column 1": ["5.1", "4.9"], "column 2": ["3.5", "3"]}),
        ("by,me\na,b\n1,2\n", {"header": 2}, {"a": ["1"], "b": ["2"]}),
        ("a,b\nkg,m\n1,2\nTotal,2\n", {"skip_lines": [2, 4]}, {"a": ["1"], "b": ["2"]}),
        ("a,b\nBP,1\nTotal,2\n", {"header": 1}, {"a": ["BP", "Total"], "b": ["1", "2"]}),
        ("a  b\n1  2\n", {"separator": "space"}, {"a": ["1"], "b": ["2"]}),
        ("text\nwell, no\nyes\n", {"separator": "none"}, {"text": ["well, no", "yes"]}),
        ('a, b\n1, "x, y"\n2, "z, w"\n', {}, {"a": ["1", "2"], "b": ["x, y", "z, w"]}),
        ("a,a,a 2,a\nw,x,y,z\n", {}, {"a": ["w"], "a 3": ["x"], "a 2": ["y"], "a 4": ["z"]}),
    ],
)
def test_an_option_settles_each_doubt(saved, content, options, table):
    assert read_table(saved(content), ReadOptions(**options)).to_dict("list") == table


@pytest.mark.parametrize(
    "options",
    [{"encoding": "zlib"}, {"separator": "::"}, {"header": -1}, {"date_order": "x"}, {"decimal": ";"}],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(MetaalError):
        ReadOptions(**options)


@pytest.mark.parametrize(
    "lines",
    [
        ["where is my parcel", "I can't log in", '"Never" again'],
        ["Hello, where is my parcel?", "Sorry, I can't log in", "Well, no"],
        ["one", "two", "three"],
    ],
)
def test_each_line_of_a_text_file_is_a_document(saved, lines):
    assert read_table(saved("\r\n".join(lines), "lines.txt")).to_dict("list") == {"text": lines}


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_text_file_may_hold_a_table(saved, delimiter):
    assert read_table(saved(as_csv(delimiter=delimiter), "t.txt")).to_numpy().tolist() == ROWS


def test_gzip_and_json_arrays_read_like_the_plain_file(saved):
    objects = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
    for path in (
        saved(gzip.compress(as_csv().encode()), "t.CSV.gz"),
        saved(json.dumps(objects, indent=2), "t.json"),
        saved(gzip.compress("\n".join(map(json.dumps, objects)).encode()), "t.json.gz"),
    ):
        assert read_table(path).to_numpy().tolist() == ROWS


def test_several_files_are_one_table(saved):
    first, second = saved("a,b\n1,x\n", "1.csv"), saved("b;a\ny;2\n", "2.csv")
    assert Source([first, second]).table().to_dict("index") == {
        1: {"a": "1", "b": "x"},
        2: {"a": "2", "b": "y"},
    }
    with pytest.raises(MetaalError, match=r"3\.csv .* differ in the column 'b'"):
        Source([first, saved("a,c\n3,z\n", "3.csv")]).table()


def test_a_frame_keeps_its_named_index_and_may_be_of_polars():
    source = Source(pd.DataFrame({"x": [1, 2]}, pd.Index([7, 5], name="case")))
    assert (source.table().to_dict("list"), source.id) == ({"case": [7, 5], "x": [1, 2]}, "case")
    assert Source(pd.DataFrame({"x": [1, 2]}, [30, 10])).table().to_dict() == {"x": {0: 1, 1: 2}}
    polars = pytest.importorskip("polars")
    assert Source(polars.DataFrame({"x": [1, 2]})).table().to_dict("list") == {"x": [1, 2]}


def test_hugging_face_classes_get_their_names(tmp_path):
    features = {"label": {"names": ["neg", "pos"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(pa.table({"label": [1, -1, 0]}, metadata=metadata), tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet")["label"].map(cell_text).tolist() == ["pos", "", "neg"]


def test_too_many_rows_of_parquet_are_refused_before_any_is_read(tmp_path, monkeypatch):
    parquet.write_table(pa.table({"x": range(11)}), tmp_path / "t.parquet")
    monkeypatch.delattr(parquet.ParquetFile, "iter_batches")
    with pytest.raises(MetaalError, match="over 10 rows"):
        Source(tmp_path / "t.parquet", max_rows=10).table()


@pytest.mark.parametrize("name", ["t.conll", "train.txt"])
def test_conll_gives_texts_and_spans_in_every_scheme(saved, name):
    iob2 = "-DOCSTART- -X- O\n\n# id 1\nAda NN B-PER\nKing NN I-PER\nBob NN B-PER\n# # O\nOslo NN I-LOC\n"
    bioes = "\n\n🙂\tO\nNew\tB-LOC\nYork\tE-LOC\nRome\tS-LOC\n"
    table = read_table(saved(iob2 + bioes, name))
    found = [[(text[s["start"] : s["end"]], s["label"]) for s in spans] for text, spans in table.to_numpy()]
    assert table["text"].tolist() == ["Ada King Bob # Oslo", "🙂 New York Rome"]
    assert found == [
        [("Ada King", "PER"), ("Bob", "PER"), ("Oslo", "LOC")],
        [("New York", "LOC"), ("Rome", "LOC")],
    ]


def test_what_prodigy_turned_down_is_no_label(saved):
    rows = [
        {"text": "a", "label": "X", "_input_hash": 1, "answer": answer} for answer in ("accept", "reject")
    ]
    assert read_table(saved(json.dumps(rows), "t.json"))["label"].tolist() == ["X", None]
