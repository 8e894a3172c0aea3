"""What a comparison says about runs whose truth is known, because they are made up."""

import re

import numpy as np
import pandas as pd
import pytest

from metaal.comparison import Comparison
from metaal.comparison.axis import Axis
from metaal.comparison.folder import prepare_folder
from metaal.comparison.measures import Measure
from metaal.comparison.settings import Protocol, Questions
from metaal.jobs import make_job


def made_up(gains, seeds=10, noise=0.002, seed=0, **questions):
    """Accuracy goes 60, 70, 75, 76%, plus each strategy's gain on each dataset."""
    rng, n_datasets = np.random.default_rng(seed), len(next(iter(gains.values())))
    names, rows = [f"set{number}" for number in range(n_datasets)], []
    for number, run in np.ndindex(n_datasets, seeds):
        luck = rng.normal() * 20 * noise
        for strategy, its in {**gains, "random": [0] * n_datasets}.items():
            for step, level in enumerate([0.6, 0.7, 0.75, 0.76], 1):
                score = level + its[number] + luck + noise * rng.normal()
                rows.append((names[number], strategy, run, step, 10 * step, *[score] * 3, 0.001, 0.002))
    measures = ["labels", "accuracy", "balanced_accuracy", "macro_f1", "query_seconds", "fit_seconds"]
    runs = pd.DataFrame(rows, columns=["dataset", "strategy", "seed", "round", *measures])
    sizes = pd.DataFrame({"rows": 1000, "columns": 3, "classes": 2, "summary": "Uses <b>."}, names)
    shares = [Measure(name, name) for name in measures[1:4]]
    protocol = Protocol(make_job(), "logistic", Axis.of_labels(40, 10, 1000), 10, 2000, shares)
    return Comparison(runs, sizes, protocol, Questions(**questions), [])


def test_pairing_finds_a_gain_much_smaller_than_the_luck_of_the_split():
    comparison = made_up({"good": [0.01], "fair": [0.005], "bad": [-0.01]})
    assert list(comparison.table.index) == ["good", "fair", "random", "bad"]
    good = comparison.table.loc["good"]
    assert 0.008 < good["low"] < good["gain"] < good["high"] < 0.012
    assert good[["wins", "ties", "losses"]].tolist() == [10, 0, 0]
    for sentence in ("good beats random here", "ahead of every other", "bad does worse than random"):
        assert sentence in comparison.verdict
    assert "resample seeds" in str(comparison)


def test_among_many_useless_strategies_none_is_called_a_winner():
    useless = {f"useless{number}": [0] for number in range(15)}
    verdicts = [made_up(useless, seeds=5, seed=seed).verdict for seed in range(12)]
    assert sum(verdict.startswith("No strategy") for verdict in verdicts) >= 11


def test_many_seeds_do_not_make_up_for_datasets_that_disagree():
    comparison = made_up({"uneven": [0.05, -0.02, 0.04, -0.03, 0, 0.01]}, seeds=20)
    row = comparison.table.loc["uneven"]
    assert row["low"] < 0 < row["high"]
    assert row[["wins", "ties", "losses"]].tolist() == [3, 1, 2]
    assert comparison.verdict.startswith("No strategy clearly beats random here.")
    assert "resample datasets" in str(comparison)


def test_clear_wins_on_too_few_datasets_are_told_as_that():
    assert made_up({"good": [0.01, 0.05]}).verdict.startswith("good beats random on each of these 2 datasets")


def test_one_seed_gives_no_verdict():
    assert "can't tell" in made_up({"good": [0.1]}, seeds=1).verdict


def test_labels_to_the_target():
    table = made_up({"good": [0.05]}, noise=0, target=0.725).table
    assert table["labels_to_target"].tolist() == pytest.approx([17.5, 25])
    assert "No strategy reaches 99.00%" in made_up({"good": [0.05]}, target=0.99).verdict


@pytest.mark.parametrize(("label_price", "budget", "cost"), [(20, 10, 550), (2, 30, 260), (0.5, 40, 210)])
def test_the_cheapest_budget_weighs_labels_against_errors(label_price, budget, cost):
    comparison = made_up({"good": [0.05]}, noise=0, label_price=label_price, error_price=1)
    assert comparison.table.loc["good", ["cheapest_budget", "least_cost"]].tolist() == pytest.approx(
        [budget, cost]
    )
    assert ("whole budget" in comparison.verdict) == (budget == 40)


def test_a_pair_has_one_p_value():
    comparison = made_up({"good": [0.001], "fair": [0.0005], "bad": [-0.001]})
    in_pairs = comparison.pairs.query("strategy == 'random' or against == 'random'")
    assert len(comparison.pairs) == 6
    assert sorted(in_pairs["p"]) == pytest.approx(sorted(comparison.table["p"].dropna()))


def with_last_round(comparison, strategy, change):
    runs = comparison.runs
    runs.loc[(runs["strategy"] == strategy) & (runs["round"] == 4), "accuracy"] += change
    return comparison


def test_prices_give_one_recommendation_with_a_range():
    prices = {"label_price": 1, "error_price": 1}
    slightly_cheaper = with_last_round(made_up({"good": [0.05], "fair": [0.02]}, **prices), "fair", 0.032)
    assert slightly_cheaper.table["least_cost"].idxmin() == "fair"
    assert "use good with a budget of 30 to 40 labels" in slightly_cheaper.verdict
    assert slightly_cheaper.verdict.count("fair") == 1

    much_cheaper = with_last_round(made_up({"good": [0.05], "fair": [0.02]}, **prices), "fair", 0.08)
    assert (
        "fair is clearly cheaper. At your prices, use fair with a budget of 40 labels" in much_cheaper.verdict
    )


def test_the_report_stands_alone_and_keeps_names_as_text(tmp_path):
    name = r"=<script>$\frac$</script>"
    comparison = made_up({name: [0.01, 0.02]}, seeds=3, label_price=1, error_price=2)
    comparison.save(tmp_path)
    prepare_folder(tmp_path, overwrite=False)  # It knows its own files.
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "<b>" not in page
    assert {link[:10] for link in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:image"}
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    runs = pd.read_csv(tmp_path / "runs.csv")
    assert set(runs["strategy"]) == {"'" + name, "random"}
    assert runs["accuracy"].tolist() == pytest.approx(comparison.runs["accuracy"].tolist())
