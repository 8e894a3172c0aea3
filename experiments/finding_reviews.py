"""How well each strategy orders a review, from one relevant and one other record.

    python experiments/finding_reviews.py DATA_FOLDER [--seeds 3] [--strategies learned,asreview]

The loss is the share of pairs of a relevant and an irrelevant record in which the irrelevant one came first.
"""

import argparse

import numpy as np
import pandas as pd
from finding_tasks import read, reviews


def loss(y, order):
    """The two known records don't count."""
    seen = y[order[2:]]
    irrelevant_before = np.cumsum(1 - seen)[seen == 1]
    return 100 * irrelevant_before.mean() / ((y == 0).sum() - 1)


def batch_size(n_read):
    return int(np.clip(n_read // 20, 1, 25))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--strategies", default="learned,highest_probability,asreview,autotar")
    args = parser.parse_args()

    runs = [
        (task.name, strategy, loss(task.y, read(task, True, batch_size, strategy=strategy)))
        for task in reviews(args.folder, args.seeds)
        for strategy in args.strategies.split(",")
    ]
    runs = pd.DataFrame(runs, columns=["review", "strategy", "loss"])
    print(runs.pivot_table("loss", "strategy", "review", margins=True).round(2).to_string())


if __name__ == "__main__":
    main()
