import json
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from metaal.cli import app


@pytest.fixture
def metaal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda line: CliRunner().invoke(app, line, catch_exceptions=False).stdout


def test_from_a_file_to_predictions_with_the_defaults(metaal, mail, truth):
    mail.to_csv("mail.csv", index=False)
    assert "300 rows, 0 labeled" in metaal("init mail.csv mail.metaal --classes ham,spam --budget 30")
    while "Wrote" in (said := metaal("ask mail.metaal -n 10 --out batch.csv")):
        batch = pd.read_csv("batch.csv")
        assert list(batch) == ["id", "x", "y", "label"] and batch["label"].isna().all()
        batch.assign(label=truth[batch["id"]]).to_csv("batch.csv", index=False)
        assert "10 new" in metaal("tell mail.metaal batch.csv")
    assert "budget of 30 labels is spent" in said
    status = json.loads(metaal("status mail.metaal --json"))
    assert (status["labeled"], status["stop"]["rule"], status["settings"]["strategy"]) == (
        30,
        "budget",
        "learned",
    )
    assert "Precision (95% interval)" in metaal("status mail.metaal")
    metaal("export mail.metaal --out all.csv")
    assert pd.read_csv("all.csv")["label"].count() == 30
    metaal("predict mail.metaal mail.csv --out predicted.csv")
    assert (pd.read_csv("predicted.csv")["predicted"] == truth).mean() > 0.8


def test_the_commands_that_look_after_a_project(metaal, project, write):
    name = project.path.name
    assert metaal(f"""classes {name} --add 'ham,"yes, spam"'""") == "ham\nyes, spam\n"
    assert metaal(f"classes {name} --rename ham fine") == "fine\nyes, spam\n"
    assert "fine: no spam" in metaal(f"classes {name} --describe fine 'no spam' --add eggs")
    assert "eggs" not in metaal(f"classes {name} --delete eggs")
    metaal(f"set {name} --strategy random --target 0.9")
    assert (project.status().settings.strategy, project.status().settings.target) == ("random", 0.9)
    metaal(f"ask {name} -n 4")
    assert "4 rows" in metaal(f"release {name}")
    write("id,label\n001,fine\n002,(skip)\n")
    metaal(f"tell {name} answers.csv --who night")
    assert "1 row" in metaal(f"release {name} --skipped")
    assert "2 rows" in metaal(f"undo {name} --who night")
    metaal(f"export {name} --history --out history.csv")
    assert pd.read_csv("history.csv")["undone"].tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("command", "needed"),
    [
        ("--help", set()),
        ("status {project}", set()),
        ("tell {project} {answers}", {"numpy", "scipy"}),
        ("export {project} --out {answers} --overwrite", {"numpy", "pandas", "pyarrow"}),
    ],
)
def test_while_no_answer_changes_commands_import_only_what_they_need(metaal, project, write, command, needed):
    project.tell({"001": "ham", "002": "spam"})
    words = command.format(project=project.path, answers=write("id,label\n001,ham\n")).split()
    metaal(words)
    line = [sys.executable, "-X", "importtime", "-m", "metaal", *words]
    report = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert (
        imported & {"sklearn", "torch", "numba", "pandas", "numpy", "scipy", "pyarrow", "fastapi"} <= needed
    )


def test_labeling_by_typing(project, monkeypatch, capsys):
    replies = iter(["+ham", "+hamper", "ha", "HAM", "/undo", "hamp", "/skip", "/reject", "eggs", ""])
    monkeypatch.setattr("builtins.input", lambda prompt: next(replies))
    project.label(20)
    status = project.status()
    assert status.classes == {"ham": 1, "hamper": 2}
    assert (status.skipped, status.rejected, status.pending) == (1, 1, 0)
    assert "Which of ham, hamper?" in capsys.readouterr().out


def test_a_batch_that_was_not_filled_in_says_so(metaal, project):
    metaal(f"ask {project.path.name} -n 4")
    assert "No label was given for 4 rows" in metaal(f"tell {project.path.name} batch.csv")


def test_zero_removes_a_stopping_rule(metaal, create):
    project = create(target=0.9)
    assert "target     none" in metaal(f"set {project.path.name} --target 0")


def test_the_version_is_the_latest_in_the_changelog(metaal):
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    assert metaal("--version").split()[-1] == re.search(r"^## (\S+)", changelog, re.MULTILINE)[1]
