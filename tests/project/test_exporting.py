import io
import os
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import rispy
from typer.testing import CliRunner

from metaal import Loop, MetaalError, load_model
from metaal.cli import app
from metaal.labels.class_files import named_classes
from metaal.tables import non_features, read_table


@pytest.fixture
def metaal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False).stdout


@pytest.fixture
def labeled(create, mail, truth):
    return create(mail.assign(label=[*truth[:60], *[""] * 240]))


def features_of(project):
    return [name for name, kind in project.layout.kinds.items() if kind != "ignored"]


def test_round_trips_bring_back_no_feature_and_pile_up_no_column(create, mail, truth, tmp_path):
    data = mail.assign(category=[*truth[:8], *[""] * 292], verdict=truth)
    project, headers = create(data, label="category", ignore=["verdict"]), []
    for trip in range(3):
        project.export(tmp_path / f"{trip}.csv", probabilities=True)
        table = read_table(tmp_path / f"{trip}.csv")
        assert set(table) - set(non_features(table, "label")) == {"id", "x", "y", "label"}
        project = create(tmp_path / f"{trip}.csv")
        assert features_of(project) == ["x", "y"]
        assert "predicted" not in project.ask(1)
        headers.append(list(table))
    assert headers[0] == headers[1] == headers[2]
    assert features_of(create(table.drop(columns="confidence"))) == ["x", "y"]
    assert features_of(create(table, label="category")) == ["x", "y"]


def test_classes_that_look_like_formulas_or_gaps_survive_a_round_trip(create, mail, tmp_path):
    names = ["+", "-", "NA", "-1", "3.1", "3.10"]
    create(mail[:6].assign(label=names), classes=names).export(tmp_path / "all.csv")
    assert create(tmp_path / "all.csv").export()["label"].tolist() == names


def test_the_export_says_how_each_row_stands(create, mail):
    project = create(mail[:6])
    project.tell({"000": "ham", "001": "(skip)", "002": "(reject)", "003": "spam"})
    project.ask(1)
    statuses = project.export()["metaal_status"].tolist()
    assert statuses[:4] == ["labeled", "skipped", "rejected", "labeled"]
    assert sorted(statuses[4:]) == ["open", "pending"]
    assert project.export(only="SPAM")["id"].tolist() == ["003"]


def test_the_export_tells_answers_from_suggestions_and_predictions(create, mail, truth):
    project = create(mail.assign(guess=[*truth[:200], *[""] * 100]), suggestions="guess")
    project.tell(mail["id"][:20], truth[:20])
    exported = project.export()
    origin, final = exported["metaal_origin"], exported["metaal_final_label"]
    assert (origin[:20] == "answer").all() and (origin[200:] == "prediction").all()
    assert ((origin == "suggestion") == (final == exported["guess"]))[20:].all()
    assert exported["label"].notna().sum() == 20 and (final == truth).mean() > 0.85


def test_probabilities_are_those_of_the_saved_model(labeled, mail, tmp_path):
    labeled.save_model(tmp_path / "m.model")
    expected = load_model(tmp_path / "m.model").predict_proba(mail)
    for frame in (labeled.export(probabilities=True), labeled.predict(mail, probabilities=True)):
        found = frame[["metaal_probability_ham", "metaal_probability_spam"]]
        assert np.allclose(found, expected, atol=1e-5)


def test_a_saved_model_predicts_from_the_command_line(metaal, labeled, mail):
    mail.to_csv("new.csv", index=False, sep=";", decimal=",")
    metaal(f"export {labeled.path.name} --model m.model")
    expected = labeled.export()["predicted"].tolist()
    assert pd.read_csv(io.StringIO(metaal("predict m.model new.csv")))["predicted"].tolist() == expected
    for _ in range(2):
        metaal("predict m.model new.csv --out p.csv")
    metaal("predict m.model p.csv --out again.csv")
    assert list(read_table("again.csv")) == ["id", "x", "y", "predicted", "confidence"]
    with pytest.raises(MetaalError, match="--overwrite"):
        metaal("predict m.model new.csv --out new.csv")


def test_a_model_of_a_matrix_predicts_a_file_of_numbers(metaal, mail, truth):
    loop = Loop(mail[["x", "y"]].to_numpy(), strategy="random")
    loop.tell(range(40), truth[:40])
    loop.save_model("m.model")
    mail[["x", "y"]].to_csv("new.csv", index=False)
    found = pd.read_csv(io.StringIO(metaal("predict m.model new.csv")))
    assert found["predicted"].tolist() == loop.predict(mail[["x", "y"]].to_numpy()).tolist()


def test_a_bad_cell_of_new_data_is_named_by_its_line(labeled, write):
    with pytest.raises(MetaalError, match="line 4"):
        labeled.predict(write("x,y\n1,2\n\n1,inf\n", "new.csv"))


def test_only_a_file_that_the_project_wrote_and_nobody_changed_is_replaced(create, mail, tmp_path):
    mail.to_csv(source := tmp_path / "data.csv", index=False)
    project, out = create(source), tmp_path / "all.csv"
    for _ in range(2):
        project.export(out)
    project.ask(2, batch := tmp_path / "batch.csv")
    for path in (out, batch):
        path.write_text(path.read_text("utf-8") + "299,0,0,ham\n", "utf-8")
    for path in (source, out, batch):
        before = path.read_bytes()
        with pytest.raises(MetaalError, match="--overwrite"):
            project.export(path)
        assert path.read_bytes() == before
    project.export(source, overwrite=True)
    assert "predicted" in read_table(source)


def test_ask_leaves_alone_what_is_more_than_a_batch(create, mail, write, tmp_path):
    project = create(classes=["ham", "spam"])
    mail[:5].assign(label="").to_csv(tmp_path / "part.csv", index=False)
    write("<mine/>", "mine.xml")
    project.ask(2, tmp_path / "batch.xlsx")
    book = openpyxl.load_workbook(tmp_path / "batch.xlsx")
    book.create_sheet("notes").append(["my notes"])
    book.save(tmp_path / "batch.xlsx")
    for name in ("part.csv", "mine.json", "batch.xlsx"):
        with pytest.raises(MetaalError, match="--overwrite"):
            project.ask(2, tmp_path / name)
    assert (tmp_path / "mine.xml").read_text() == "<mine/>" and project.counts().pending == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes.")
def test_a_replaced_export_stays_private(project, tmp_path):
    project.export(out := tmp_path / "all.parquet")
    out.chmod(0o600)
    project.export(out)
    assert stat.S_IMODE(out.stat().st_mode) == 0o600
    assert sorted(path.name for path in tmp_path.iterdir()) == ["all.parquet", project.path.name]


def ris(*numbers):
    return "".join(
        f"TY  - JOUR\nTI  - Tea trial {n}\nAU  - Chen, B.\nAU  - Ito, K.\nAB  - We gave {n} cups of tea.\n"
        f"DO  - 10.1/{n}\nER  - \n"
        for n in numbers
    )


def test_two_searches_go_in_and_the_included_records_come_out(metaal, write):
    for name, numbers in {"a": range(6), "b": range(4, 9), "c": (8, 9), "d": (0,)}.items():
        write(ris(*numbers), f"{name}.ris")
    assert "2 duplicates" in metaal("init a.ris b.ris r.metaal --find include --embed none --strategy random")
    for name in "ccdd":
        metaal(f"add r.metaal {name}.ris")
    write("id,label\n1,include\n2,exclude\n9,include\n")
    metaal("tell r.metaal answers.csv")
    said = metaal("export r.metaal --out included.ris")
    counts = [int(line.split()[-1]) for line in said.splitlines()[3:]]
    assert counts == [14, 6, 5, 2, 1, 4, 7, 3, 1, 2]
    records = rispy.load(Path("included.ris"), encoding="utf-8")
    assert [(it["title"], it["doi"], it["authors"]) for it in records] == [
        (f"Tea trial {n}", f"10.1/{n}", ["Chen, B.", "Ito, K."]) for n in (1, 9)
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.csv", 'class,description\nrefund,"wants money, back"\nother,\n'),
        ("c.tsv", "refund\twants money, back\nother\t\n"),
        ("c.txt", "refund: wants money, back\n\nother\n"),
        ("c.json", '{"refund": "wants money, back", "other": null}'),
    ],
)
def test_a_file_gives_the_classes_and_their_descriptions(write, name, text):
    assert named_classes(str(write(text, name))) == {"refund": "wants money, back", "other": None}


def test_output_that_is_redirected_on_windows_keeps_every_letter(project, write):
    command = [sys.executable, "-m", "metaal", "tell", project.path, write("id,label\n000,λάθος\n")]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "λάθος" in said.decode()
