"""How often a project's 95% accuracy interval holds the truth, at a budget stop and at a target stop.

    python experiments/audit_coverage.py DATA...

Each run makes a real project from a fresh sample of a labeled table and answers from the true labels, 20
rows at a time, until a rule stops it. Half of the runs have a target, which lies between 15 points below
and 1 point above what the model reaches with 400 labels: near that level, a lucky look is most tempting.

A row is as hard as a forest that was fitted to other rows finds its label unlikely. There are three habits:
- `plain` answers every row;
- `skip` skips the hardest third;
- `add` starts with the easier half of the rows, and adds the harder half when half of the budget is spent.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import KFold, cross_val_predict

import metaal
from metaal.tables import Encoder, cell_text, read_table

POOL, NEW = 2000, 2000
BUDGETS = [100, 200, 400]
TARGET_BUDGET = 800
HABITS = ["plain", "skip", "add"]


def with_hardness(table):
    """Adds `hardness`, which goes from 0 for the easiest row to 1 for the hardest."""
    table = table.sample(min(len(table), 2 * (POOL + NEW)), random_state=0)
    table = table.assign(label=table["label"].map(cell_text))
    X, y = Encoder(["label"]).fit_transform(table), np.unique(table["label"], return_inverse=True)[1]
    proba = cross_val_predict(
        ExtraTreesClassifier(50, random_state=0), X, y, cv=KFold(3), method="predict_proba"
    )
    return table.assign(hardness=pd.Series(-proba[np.arange(len(y)), y]).rank(method="first", pct=True).array)


def label_until_stopped(project, answers):
    while len(batch := project.ask(20)):
        project.tell(batch.iloc[:, 0], answers[batch.index], new_classes=True)


def labeled_project(pool, path, habit, budget, **settings):
    rows = pool.drop(columns=["label", "hardness"])
    answers = np.where((pool["hardness"] > 2 / 3) & (habit == "skip"), "(skip)", pool["label"])
    first = len(pool) // 2 if habit == "add" else len(pool)
    project = metaal.Project.create(rows[:first], path, budget=budget, **settings)
    if habit == "add":
        project.configure(budget=budget // 2)
        label_until_stopped(project, answers)
        project.add(rows[first:])
        project.configure(budget=budget)
    label_until_stopped(project, answers)
    return project


def run(table, seed, habit="plain", budget=TARGET_BUDGET, **settings):
    shuffled = table.sample(frac=1, random_state=seed).reset_index(drop=True)
    size = min(POOL, len(table) * 2 // 3)
    pool, new = shuffled[:size], shuffled[size : size + NEW]
    pool = pool.sort_values("hardness", ignore_index=True) if habit == "add" else pool
    with tempfile.TemporaryDirectory() as folder:
        project = labeled_project(pool, Path(folder, "p"), habit, budget, seed=seed, **settings)
        status, exported = project.status(quick=True), project.export()
        predicted = project.predict(new.drop(columns=["label", "hardness"]))["predicted"].to_numpy()
    on_open = (exported["predicted"] == pool["label"])[exported["metaal_status"] == "open"].mean()
    on_new, it = (predicted == new["label"]).mean(), status.accuracy
    if it is None:
        return {"habit": habit, "stop": "no interval yet"}
    return {
        "habit": habit,
        "stop": status.stop.rule if settings.get("target") else "budget, with no target",
        "labels": status.labeled,
        "audited": it.audited,
        "width": it.high - it.low,
        "bias": it.estimate - on_open,
        "truth": on_open,
        "covers open rows": it.low <= on_open <= it.high,
        "covers new data": it.new_data_low <= on_new <= it.new_data_high,
        "stopped too soon": status.stop.rule == "target" and on_open < settings["target"],
    }


def simulate(table, habits, with_targets, rng, **settings):
    """A run for each entry of `habits`, or two."""
    level = with_targets and run(table, rng.integers(2**31), budget=400, **settings)["truth"]
    for habit in habits:
        yield run(table, rng.integers(2**31), habit, budget=rng.choice(BUDGETS), **settings)
        if with_targets:
            target = min(level + rng.uniform(-0.15, 0.01), 0.99)
            yield run(table, rng.integers(2**31), habit, target=target, **settings)


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", nargs="+", help="tables with a `label` column")
    options.add_argument(
        "--runs", type=int, default=10, help="for each table and habit, with a target and without"
    )
    options.add_argument("--habits", nargs="+", choices=HABITS, default=HABITS)
    options.add_argument("--targets", action=argparse.BooleanOptionalAction, default=True)
    options.add_argument("--strategy", default="margin")
    options.add_argument("--learner", default="logistic")
    args, rng = options.parse_args(), np.random.default_rng(0)
    settings = {"strategy": args.strategy, "learner": args.learner}

    tables = (with_hardness(read_table(path)) for path in args.data)
    habits = args.habits * args.runs
    runs = [run for table in tables for run in simulate(table, habits, args.targets, rng, **settings)]
    by_stop = pd.DataFrame(runs).drop(columns="truth").groupby(["habit", "stop"])
    print(by_stop.mean().astype(float).round(3).assign(runs=by_stop.size()).to_string())


if __name__ == "__main__":
    main()
