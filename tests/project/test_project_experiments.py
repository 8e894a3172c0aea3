"""Small runs of the scripts behind the figures in docs/labeling.md."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=900)
    return pd.DataFrame({"x": rng.normal(3.0 * label), "y": rng.normal(size=900), "label": label})


def test_the_interval_holds_when_a_target_stops_the_labeling(table):
    script = runpy.run_path(EXPERIMENTS / "audit_coverage.py")
    table, settings = script["with_hardness"](table), {"strategy": "margin", "target": 0.8, "budget": 200}
    runs = pd.DataFrame(script["run"](table, 0, habit, **settings) for habit in script["HABITS"])
    assert runs["stop"][0] == "target" and not runs["stopped too soon"].any()
    assert runs["covers open rows"].all() and runs["covers new data"].all()


def test_most_labels_that_are_listed_as_mistaken_are_wrong(table):
    easy = table.assign(x=table["x"] + 4 * table["label"])
    found = runpy.run_path(EXPERIMENTS / "mistaken_labels.py")["run"](easy, 0, "random")
    assert found["listed and wrong"] > max(found["listed"], found["wrong"]) / 2


@pytest.mark.skipif(sys.platform == "win32", reason="it measures memory with wait4")
def test_the_latency_benchmark_runs(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["page_latency", "--rows=300", "--batches=2", "--strategy=random"])
    runpy.run_path(EXPERIMENTS / "page_latency.py", run_name="__main__")
    assert "answer (20)" in capsys.readouterr().out
