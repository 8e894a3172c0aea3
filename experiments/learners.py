"""The accuracy of each learner on the same random labels.

python experiments/learners.py DATA... [--labels 30 100 300] [--seeds 3]
python experiments/learners.py DATA... --labels 200 2000 --learners auto peers --each
"""

import argparse
import time

import numpy as np
import pandas as pd
from common import print_table
from lightgbm import LGBMClassifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

import metaal
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets

PEERS = {  # With their libraries' defaults, which are 100 trees.
    "random forest": RandomForestClassifier(random_state=0),
    "extra trees": ExtraTreesClassifier(random_state=0),
    "LightGBM": LGBMClassifier(n_jobs=1, verbose=-1),
}


def measure(split, learner, sizes, seed):
    """Test accuracy at each number of labels, and the CPU time to fit and predict."""
    loop = metaal.Loop(split.pool.X, PEERS.get(learner, learner), "random", seed)
    for size in sizes:
        rows = loop.ask(size - len(loop.labeled))
        loop.tell(rows, split.pool.y[rows])
        start = time.process_time()
        accuracy = np.mean(loop.predict(split.test.X) == split.test.y)
        yield learner, f"{size} labels", 100 * accuracy, 1000 * (time.process_time() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--learners", nargs="+", default=["auto", "logistic", "forest", "boosting"])
    parser.add_argument("--labels", type=int, nargs="+", default=[30, 100, 300])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--each", action="store_true", help="also print each dataset's accuracy")
    args = parser.parse_args()
    learners = [name for given in args.learners for name in (PEERS if given == "peers" else [given])]

    tasks = load_datasets(args.data)
    with threadpool_limits(1):
        results = [
            (task.name, *result)
            for task in tasks
            for seed in range(args.seeds)
            for learner in learners
            for result in measure(split_dataset(task, seed), learner, args.labels, seed)
        ]
    frame = pd.DataFrame(results, columns=["dataset", "learner", "labels", "accuracy", "ms"])
    groups = frame.groupby(["learner", "labels"], sort=False)
    cells = groups.accuracy.mean().map("{:.1f}%".format) + groups.ms.median().map(" ({:.0f} ms)".format)
    print(f"{len(tasks)} datasets, {args.seeds} seeds: mean accuracy, and median time to fit and predict.\n")
    print_table(cells.unstack(sort=False), "learner")
    if args.each:
        by_dataset = frame.pivot_table("accuracy", frame.dataset + ", " + frame.labels, "learner", sort=False)
        print_table(by_dataset.round(1), "dataset")


if __name__ == "__main__":
    main()
