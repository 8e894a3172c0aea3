import io
import shutil
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from PIL import Image
from pyarrow import parquet

from metaal import MetaalError, Project
from metaal.project.exchange import chunks, creating
from metaal.project.store import table


def test_an_id_column_is_found_and_kept_out_of_the_features(project):
    assert (project.layout.id, project.layout.width) == ("id", 2)
    assert [line.split()[:2] for line in project.layout.summary.splitlines()] == [
        ["id", "id"],
        ["x", "number"],
        ["y", "number"],
    ]


def test_without_an_id_rows_go_by_position_whatever_the_index(create):
    project = create(pd.DataFrame({"size": [0.5, 1.5, 2.5, 3.5]}, index=[30, 10, 20, 40]))
    batch = project.ask(4).sort_index()
    assert batch[["id", "size"]].to_numpy().tolist() == [["0", 0.5], ["1", 1.5], ["2", 2.5], ["3", 3.5]]


def test_labels_that_came_with_the_data_are_neither_features_nor_asked_for(create, mail, truth):
    project = create(mail.assign(kind=[*truth[:290], *[""] * 10]), label="kind")
    assert project.layout.width == 2
    assert sorted(project.ask(50).index) == list(range(290, 300))


def test_untidy_labels_in_the_data_are_reported(create, mail):
    project = create(mail[:6].assign(label=["spam", "spam", "Spam", "ham", "spma", None]))
    assert project.status().classes == {"ham": 1, "spam": 3, "spma": 1}
    assert "'Spam' was read as 'spam'" in project.layout.summary
    assert "'spam' and 'spma' are two classes" in project.layout.summary


def test_declared_classes_may_differ_only_in_case(create, mail):
    project = create(mail[:3].assign(label=["a", "A", "A"]), classes=["a", "A"])
    assert project.status().classes == {"a": 1, "A": 2}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("id,x\n", {}, "no rows"),
        ("id,x\na,1\nb,2\na,3\n", {"id": "id"}, "Lines 2 and 4 share the id 'a'"),
        ("id,x\na,1\n,2\n", {"id": "id"}, "Line 3 has no id"),
        ("id,size\na,1\nb,2\n", {"ignore": ["sise"]}, "no column 'sise'. Did you mean 'size'"),
        ("x,label\n1,a\n2,c\n", {"classes": ["a", "b"]}, "Line 3, column 'label': There is no class 'c'"),
        ('x,note\n1,a\n2,"b\n3,c\n', {}, "line 3"),
        ("x\n1.5\ninf\n2.5\n", {}, "infinite value in line 3"),
        ("x\n1\n2\n", {"strategy": "margn"}, "Did you mean 'margin'"),
        ("x\n1\n2\n", {"learner": "logistc"}, "Did you mean 'logistic'"),
        ("x\n1\n2\n", {"target": 90}, "0.9 for 90%"),
        ("x\n1\n2\n", {"budgit": 90}, "Did you mean 'budget'"),
        ("x\n1\n2\n", {"strategy": lambda pool, n, rng: pool.open[:n]}, "stores no code"),
    ],
)
def test_bad_input_is_named_and_leaves_no_file(create, write, tmp_path, text, options, message):
    with pytest.raises(MetaalError, match=message):
        create(write(text, "data.csv"), **options)
    assert [path.name for path in tmp_path.iterdir()] == ["data.csv"]


def test_a_project_is_never_replaced(project, mail):
    with pytest.raises(MetaalError, match="may hold answers"):
        Project.create(mail, project.path, strategy="random")


def test_too_many_rows_are_refused(create, monkeypatch):
    monkeypatch.setattr(creating, "MAX_ROWS", 299)
    with pytest.raises(MetaalError, match="over 299 rows"):
        create()


def test_the_size_of_the_chunks_changes_nothing(create, answer, truth, monkeypatch):
    whole = create()
    monkeypatch.setattr(chunks, "ROWS_PER_CHUNK", 70)
    monkeypatch.setattr(table, "CELLS_PER_CHUNK", 130)
    chunked = create()
    assert answer(whole, truth, 2) == answer(chunked, truth, 2)
    pd.testing.assert_frame_equal(whole.export(), chunked.export())


SAVERS = {
    "excel.csv": lambda it, path: it.to_csv(path, index=False, sep=";", decimal=",", encoding="cp1252"),
    "unicode.txt": lambda it, path: it.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "book.xlsx": lambda it, path: it.to_excel(path, index=False),
    "columns.parquet": lambda it, path: it.to_parquet(path),
    "lines.jsonl": lambda it, path: it.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", SAVERS)
def test_the_same_table_gives_the_same_batch_however_it_is_saved(create, mail, truth, tmp_path, name):
    data = mail.assign(town=["Zürich", "Genève", "Bern"] * 100, label=[*truth[:20], *[None] * 280])
    SAVERS[name](data, tmp_path / name)
    assert create(tmp_path / name).ask()["id"].tolist() == create(data).ask()["id"].tolist()


def test_an_export_has_every_row_in_order_with_its_cells_unchanged(create, write, tmp_path):
    lines = ["007,1.50,NA", '008,2.0,"two\nlines"', "009,3e2,=1+1", "010,,<script>", "011,4, padded "]
    project = create(write("\n".join(["id,x,note", *lines]), "data.csv"))
    project.tell({"007": "a", "009": "b"})
    project.reject("011")
    project.ask(1)
    project.export(tmp_path / "all.csv")
    exported = pd.read_csv(tmp_path / "all.csv", dtype=str, keep_default_na=False)
    assert list(exported) == ["id", "x", "note", "label", "predicted", "confidence", "metaal_status"]
    assert exported.iloc[:, :4].to_numpy().tolist() == [
        ["007", "1.50", "NA", "a"],
        ["008", "2.0", "two\nlines", ""],
        ["009", "3e2", "'=1+1", "b"],
        ["010", "", "<script>", ""],
        ["011", "4", " padded ", ""],
    ]
    assert (exported["predicted"] != "").tolist() == [True, True, True, True, False]


def test_types_survive_an_export(create, tmp_path):
    data = pd.DataFrame(
        {
            "count": pd.array([2**60 + 1, None, 3], "Int64"),
            "share": np.array([0.1, np.nan, 0.3], "float32"),
            "when": pd.to_datetime(["2024-01-02 03:04", None, "2025-06-07 00:00"], utc=True),
            "day": [date(2024, 1, 2), date(2024, 5, 6), None],
            "flag": [True, False, True],
        }
    )
    create(data).export(tmp_path / "all.parquet")
    assert parquet.read_table(tmp_path / "all.parquet").select(list(data)).equals(pa.table(data))


def test_a_formula_stays_text_in_a_workbook(create, tmp_path):
    create(pd.DataFrame({"note": ["=1+1", "=2+2"]})).ask(1, tmp_path / "batch.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "batch.xlsx").active["B2"]
    assert cell.data_type == "s" and cell.value.startswith("=")


def test_added_columns_hide_none_of_the_users(create, mail):
    project = create(mail.assign(label="red", confidence=7, kind=""), label="kind")
    batch = project.ask(2)
    project.tell(batch.assign(metaal_label=["a", "b"]))
    exported = project.export().loc[batch.index]
    assert exported[["label", "confidence", "metaal_label"]].to_numpy().tolist() == [
        ["red", 7, "a"],
        ["red", 7, "b"],
    ]
    assert "metaal_confidence" in exported


def test_new_data_gets_the_predictions_that_the_export_has(project, answer, truth, mail):
    project.tell("000", truth[0])
    assert project.export()["confidence"].isna().all()
    with pytest.raises(MetaalError, match="two classes first"):
        project.predict(mail)
    answer(project, truth, 3)
    predicted, exported = project.predict(mail[["y", "x"]]), project.export()
    assert predicted["predicted"].tolist() == exported["predicted"].tolist()
    assert (predicted["predicted"] == truth).mean() > 0.85
    with pytest.raises(MetaalError, match="lack the column 'y'"):
        project.predict(mail[["x"]])


def test_a_folder_of_images_is_copied_into_the_project(create, tmp_path):
    folder, rng = tmp_path / "pictures", np.random.default_rng(0)
    folder.mkdir()
    for number in range(12):
        pixels = rng.integers(40, size=(16, 16), dtype="uint8")
        pixels[(slice(6, 10), ...) if number % 2 else (..., slice(6, 10))] = 255
        Image.fromarray(pixels).save(folder / f"{number:02}.png")
    project = create(folder)
    project.tell({"00.png": "upright", "01.png": "flat", "02.png": "upright", "03.png": "flat"})
    predicted = project.predict(folder)["predicted"]
    assert predicted.tolist() == project.export()["predicted"].tolist()
    assert (predicted == ["upright", "flat"] * 6).mean() > 0.8
    shutil.rmtree(folder)
    assert np.array_equal(Image.open(io.BytesIO(project.export()["image"][11])), pixels)
    project.ask(2, tmp_path / "batch.csv")
    assert list(pd.read_csv(tmp_path / "batch.csv")) == ["file", "label"]


def test_labels_that_look_like_measurements_are_pointed_out(create, mail, truth):
    with pytest.raises(MetaalError, match="--task regression"):
        create(mail, label="y")
    assert "regression" not in create(mail.assign(label=truth)).layout.summary


def test_a_project_made_from_an_export_does_not_learn_from_its_predictions(create, project, answer, truth):
    answer(project, truth, rounds=3)
    again = create(project.export())
    assert again.layout.width == project.layout.width
    assert again.layout.kinds["predicted"] == again.layout.kinds["confidence"] == "ignored"
