"""What the encoder, the learner, the class names and the policy each add on texts, one after the other.

python experiments/text_shares.py FILE... [--seeds 3]

Each file has the columns `text` and `label`, with the classes' names as the labels.
"""

import argparse

import numpy as np
import pandas as pd
from common import print_table, text_split

import metaal
from metaal.data import Data

REPORTED, BATCH = (20, 50, 100, 200), 10
STEPS = {  # The encoding, the learner, whether the classes have their names, and the strategy.
    "letter runs, logistic regression, random rows": ("none", "logistic", False, "random"),
    "+ the sentence model": (None, "logistic", False, "random"),
    "+ `auto`": (None, "auto", False, "random"),
    "+ the class names": (None, "auto", True, "random"),
    "+ margin in place of random": (None, "auto", True, "margin"),
    "+ `learned` in place of margin": (None, "auto", True, "learned"),
}


def accuracies(loop, y_pool, test, y_test):
    while len(loop.labeled) < REPORTED[-1]:
        rows = loop.ask(BATCH)
        loop.tell(rows, y_pool[rows])
        if len(loop.labeled) in REPORTED:
            yield f"{len(loop.labeled)} labels", 100 * np.mean(loop.predict(test) == y_test)


def run(path, seed):
    pool, test = text_split(path, seed)
    pools = {embed: Data(pool["text"].tolist(), encoding={"embed": embed}) for embed in ("none", None)}
    tests = {embed: Data(test["text"].tolist(), like=data) for embed, data in pools.items()}
    for step, (embed, learner, has_names, strategy) in STEPS.items():
        y_pool, y_test = (part["label" if has_names else "number"].to_numpy() for part in (pool, test))
        loop = metaal.Loop(pools[embed], learner, strategy, seed, classes=set(y_pool))
        for labels, accuracy in accuracies(loop, y_pool, tests[embed], y_test):
            yield step, labels, accuracy


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    results = [result for path in args.files for seed in range(args.seeds) for result in run(path, seed)]
    frame = pd.DataFrame(results, columns=["step", "labels", "accuracy"])
    means = frame.pivot_table("accuracy", "step", "labels", sort=False)
    gains = means.diff().map(lambda gain: "" if np.isnan(gain) else f" ({gain:+.1f})")
    print(f"{len(args.files)} datasets, {args.seeds} seeds: mean test accuracy, and what each step adds.\n")
    print_table(means.map("{:.1f}".format) + gains, "step")


if __name__ == "__main__":
    main()
