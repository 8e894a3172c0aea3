"""How many wrong answers a project's second look finds, and how many right ones it queries.

    python experiments/mistaken_labels.py DATA...

Each run answers 300 rows of a sample of a labeled table, and gives one row in 20 another class at random.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import metaal
from metaal.tables import cell_text, read_table


def run(table, seed, strategy):
    rng, pool = np.random.default_rng(seed), table.sample(min(2000, len(table)), random_state=seed)
    classes, truth = np.unique(pool["label"].map(cell_text), return_inverse=True)
    slipped = rng.random(len(pool)) < 0.05
    given = classes[(truth + slipped * rng.integers(1, len(classes), len(pool))) % len(classes)]
    with tempfile.TemporaryDirectory() as folder:
        data = pool.drop(columns="label")
        project = metaal.Project.create(data, Path(folder, "p"), seed=seed, strategy=strategy, budget=300)
        while len(batch := project.ask(20)):
            project.tell(batch.iloc[:, 0], given[batch.index], new_classes=True)
        listed, labeled = project.mistakes().index, project.export()["label"].notna()
    return {"wrong": slipped[labeled].sum(), "listed": len(listed), "listed and wrong": slipped[listed].sum()}


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("data", nargs="+", help="tables with a `label` column")
    options.add_argument("--seeds", type=int, default=3)
    options.add_argument("--strategy", default="margin")
    args = options.parse_args()

    runs = {
        Path(path).stem: pd.DataFrame(
            run(read_table(path), seed, args.strategy) for seed in range(args.seeds)
        )
        for path in args.data
    }
    means = pd.DataFrame({name: frame.mean() for name, frame in runs.items()}).T
    means.loc["mean"] = means.mean()
    print(means.round(1).to_string())


if __name__ == "__main__":
    main()
