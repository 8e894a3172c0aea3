"""How many rows of a class of 1% are found in 200, in batches of 10, by strategies with the same learner.

python experiments/finding_tables.py DATA_FOLDER [--seeds 5] [--learners auto,quick_forest]
"""

import argparse

import pandas as pd
from finding_tasks import rare_classes, read

BUDGET, BATCH_SIZE = 200, 10
STARTS = {"nothing": False, "one relevant and one other row": True}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--learners", default="auto,quick_forest")
    parser.add_argument("--strategies", default="highest_probability,learned")
    args = parser.parse_args()

    runs = []
    for task in rare_classes(args.folder, "tables", args.seeds):
        for learner in args.learners.split(","):
            for strategy in args.strategies.split(","):
                for start, is_known in STARTS.items():
                    order = read(
                        task, is_known, lambda _: BATCH_SIZE, BUDGET, learner=learner, strategy=strategy
                    )
                    found = task.y[order[2 * is_known :]].sum()
                    runs.append((task.name, learner, start, strategy, found))
    runs = pd.DataFrame(runs, columns=["table", "learner", "start", "strategy", "found"])
    means = runs.pivot_table("found", ["learner", "start"], "strategy")
    print(f"Relevant rows found, besides the known one: {runs.table.nunique()} tables, {args.seeds} seeds")
    print(means.assign(gain=means.iloc[:, -1] / means.highest_probability - 1).round(3).to_string())


if __name__ == "__main__":
    main()
