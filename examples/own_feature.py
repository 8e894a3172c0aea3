"""Train a policy with a feature and a reward of your own, and compare it with the shipped one.

Each row has a short note. Rows that were copied from a forum, whose notes begin with "fwd", are labeled
at random. The feature tells the policy which rows those are, and training teaches it what that means.
"""

import argparse
from functools import partial

import numpy as np
from sklearn.metrics import f1_score
from unreliable_source import make_dataset

import metaal

macro_f1 = partial(f1_score, average="macro")


def is_forwarded(pool, rows):
    """One number for each row. A feature may also read `pool.numbers`, `pool.proba` or `pool.signals`."""
    return pool.originals(rows)["note"].str.startswith("fwd").to_numpy()


def with_notes(seed):
    table, truth = make_dataset(seed)
    return table.assign(note=np.where(table.pop("source") == "forum", "fwd", "new")), truth


def mean_score(strategy, seed):
    """Macro F1 against the true classes of new rows, averaged over six batches."""
    table, truth = with_notes(seed)
    X, labels = table.drop(columns="label"), table["label"].to_numpy()
    loop = metaal.Loop(X[:600], "logistic", strategy, features={"is_forwarded": is_forwarded})
    scores = []
    for _ in range(6):
        rows = loop.ask(10)
        loop.tell(rows, labels[rows])
        scores.append(macro_f1(truth[600:], loop.predict(X[600:])))
    return 100 * np.mean(scores)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=64)
    parser.add_argument("--datasets", type=int, default=20, help="how many fresh ones to compare on")
    parser.add_argument("--workers", type=int, default=-1)
    options = parser.parse_args()

    policy = metaal.train(
        [with_notes(seed)[0] for seed in range(10)],
        features={"is_forwarded": is_forwarded},
        reward=macro_f1,
        learners="quick_logistic",
        budget=60,
        episodes=options.episodes,
        workers=options.workers,
    )
    fresh = range(100, 100 + options.datasets)
    ours, shipped = (np.mean([mean_score(one, seed) for seed in fresh]) for one in (policy, "learned"))
    print(f"Macro F1 on fresh datasets: ours {ours:.1f}, learned {shipped:.1f}, lead {ours - shipped:.1f}")
