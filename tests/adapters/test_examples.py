import json
import runpy
import sys
from pathlib import Path

import matplotlib
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    def run(name, *arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def last_accuracy(output):
    return float(output.rpartition("accuracy")[2])


def test_the_pytorch_loop_learns(run):
    pytest.importorskip("torch")
    assert last_accuracy(run("pytorch_loop.py", "--rounds", "3")) > 0.7


def test_the_text_classifier_learns(run):
    assert last_accuracy(run("text_classifier.py", "--rounds", "3")) > 0.8


def test_a_rule_of_your_own_is_compared(run):
    assert "close_calls_in_turn" in run("own_rule.py", "--rounds", "3", "--seeds", "2")


def test_the_notebook_learns(capsys):
    matplotlib.use("agg")
    names = {}
    for cell in json.loads((EXAMPLES / "notebook.ipynb").read_text())["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    names["plt"].close("all")
    assert last_accuracy(capsys.readouterr().out) > 0.8
