"""How often a project's 95% accuracy interval holds the truth, at a budget stop and at a target stop.

    python experiments/audit_coverage.py DATA...

Each run makes a real project from a fresh sample of a labeled table and answers from the true labels, 20
rows at a time, until a rule stops it. Half of the runs have a target, which lies between 15 points below
and 1 point above what the model reaches with 400 labels: near that level, a lucky look is most tempting.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import metaal
from metaal.tables import cell_text, read_table

POOL, NEW = 2000, 2000
BUDGETS = [100, 200, 400]
TARGET_BUDGET = 800


def run(table, seed, **settings):
    shuffled = table.sample(frac=1, random_state=seed)
    size = min(POOL, len(table) * 2 // 3)
    pool, new = shuffled[:size], shuffled[size : size + NEW]
    truth = pool["label"].map(cell_text).to_numpy()
    with tempfile.TemporaryDirectory() as folder:
        project = metaal.Project.create(pool.drop(columns="label"), Path(folder, "p"), seed=seed, **settings)
        while len(batch := project.ask(20)):
            project.tell(batch.iloc[:, 0], truth[batch.index], new_classes=True)
        status, exported = project.status(), project.export()
        predicted = project.predict(new.drop(columns="label"))["predicted"].to_numpy()
    on_open = (exported["predicted"] == truth)[exported["label"].isna()].mean()
    on_new = (predicted == new["label"].map(cell_text)).mean()
    it = status.accuracy
    return {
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


def simulate(table, runs, rng, **settings):
    level = run(table, rng.integers(2**31), budget=400, **settings)["truth"]
    for _ in range(runs):
        yield run(table, rng.integers(2**31), budget=rng.choice(BUDGETS), **settings)
        target = min(level + rng.uniform(-0.15, 0.01), 0.99)
        yield run(table, rng.integers(2**31), budget=TARGET_BUDGET, target=target, **settings)


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", nargs="+", help="tables with a `label` column")
    options.add_argument("--runs", type=int, default=25, help="for each table, with a target and without")
    options.add_argument("--strategy", default="margin")
    options.add_argument("--learner", default="logistic")
    args, rng = options.parse_args(), np.random.default_rng(0)
    settings = {"strategy": args.strategy, "learner": args.learner}

    runs = [run for path in args.data for run in simulate(read_table(path), args.runs, rng, **settings)]
    by_stop = pd.DataFrame(runs).drop(columns="truth").groupby("stop")
    print(by_stop.mean().round(3).assign(runs=by_stop.size()).to_string())


if __name__ == "__main__":
    main()
