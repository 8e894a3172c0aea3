"""The accuracy of each named learner on the same random labels.

python experiments/learners.py DATA... [--labels 30 100 300] [--seeds 3]
"""

import argparse
import time

import numpy as np
import pandas as pd
from common import print_table
from threadpoolctl import threadpool_limits

import metaal
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets


def measure(split, learner, sizes, seed):
    """Test accuracy at each number of labels, and the CPU time to fit and predict."""
    loop = metaal.Loop(split.pool.X, learner, "random", seed)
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
    args = parser.parse_args()

    tasks = load_datasets(args.data)
    with threadpool_limits(1):
        results = [
            result
            for task in tasks
            for seed in range(args.seeds)
            for learner in args.learners
            for result in measure(split_dataset(task, seed), learner, args.labels, seed)
        ]
    groups = pd.DataFrame(results, columns=["learner", "labels", "accuracy", "ms"]).groupby(
        ["learner", "labels"], sort=False
    )
    cells = groups.accuracy.mean().map("{:.1f}%".format) + groups.ms.median().map(" ({:.0f} ms)".format)
    print(f"{len(tasks)} datasets, {args.seeds} seeds: mean accuracy, and median time to fit and predict.\n")
    print_table(cells.unstack(sort=False), "learner")


if __name__ == "__main__":
    main()
