"""The commands, and policy files in a comparison."""

import pandas as pd
import pytest
from sklearn.datasets import make_classification
from typer.testing import CliRunner

import metaal
from metaal.cli import app
from metaal.comparison import Comparison
from metaal.datasets.loading import load_datasets
from metaal.policies.policy import Provenance


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = make_classification(200, 5, random_state=0)
    pd.DataFrame(X, columns=list("abcde")).assign(kind=y).to_csv("tickets.csv", index=False)
    return "tickets.csv"


def save_policy(path, datasets):
    metaal.load_policy("learned").model_copy(update={"provenance": Provenance(datasets=datasets)}).save(path)


def test_compare_prints_the_table_and_warns_of_a_policy_that_knows_the_data(table, tmp_path):
    save_policy("mine.json", {"another name": load_datasets(table, "kind")[0].fingerprint})
    options = "--label kind --strategies mine.json,learned --seeds 2 --budget 20 --workers 1 --target 0.7"
    result = CliRunner().invoke(app, ["compare", table, *options.split()], catch_exceptions=False)
    assert "Uses 5 columns: a, b, c, d, e" in result.output
    assert "labels to 70.00%" in result.output
    assert "mine.json was trained on tickets" in result.output
    assert "learned was trained" not in result.output
    assert "mine.json was trained on tickets" in (tmp_path / "results/report.html").read_text(
        encoding="utf-8"
    )
    assert len(pd.read_csv("results/runs.csv")) == 3 * 2 * 2


def test_a_strategy_of_scikit_activeml_can_enter(table, monkeypatch):
    pytest.importorskip("skactiveml")
    monkeypatch.setattr(Comparison, "save", lambda *arguments: None)
    options = (
        "--label kind --strategies skactiveml:Badge --learner logistic --seeds 1 --budget 20 --workers 1"
    )
    result = CliRunner().invoke(app, ["compare", table, *options.split()], catch_exceptions=False)
    assert "Badge" in result.output


def test_a_policy_file_is_known_by_its_contents(table, monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda *arguments: None)

    def timings(policy):
        settings = {"label": "kind", "learner": "logistic", "seeds": 1, "budget": 20, "out": "results"}
        return metaal.compare(table, [policy], **settings).runs["query_seconds"][:2].tolist()

    save_policy("mine.json", {})
    save_policy("copy.json", {})
    first = timings("mine.json")
    assert timings("copy.json") == first
    save_policy("mine.json", {"retrained": "0"})
    assert timings("mine.json") != first


def test_the_demo_shows_the_learned_policy_beating_random(tmp_path):
    result = CliRunner().invoke(app, ["demo", "--out", str(tmp_path)], catch_exceptions=False)
    scores = pd.read_csv(tmp_path / "runs.csv").groupby("strategy")["accuracy"].mean()
    assert min(scores["learned"], scores["margin"]) > scores["random"]
    for name in ("report.html", "curves.png"):
        assert str(tmp_path / name) in result.output
        assert (tmp_path / name).stat().st_size > 10_000


def test_a_list_on_the_command_line_takes_quotes(table, monkeypatch):
    monkeypatch.setattr(Comparison, "save", lambda *arguments: None)
    pd.read_csv(table).rename(columns={"a": "a, first"}).to_csv(table, index=False)
    save_policy("one, two.json", {})
    options = "--label kind --learner logistic --seeds 1 --budget 10 --workers 1"
    line = f"""compare {table} {options} --ignore '"a, first",b' --strategies '"one, two.json",margin'"""
    assert "\none, two.json " in CliRunner().invoke(app, line, catch_exceptions=False).output
