"""Time each rule beside scikit-activeml's, with the same fitted model on one thread.

    python experiments/speed_rules.py [--rows 2000 20000 200000] [--rules margin badge]

Prints a Markdown table. A cell holds how many times faster `metaal.select` is, and after the slash its
peak memory as a share of the peer's. Time is the least CPU time over repeats, memory is by tracemalloc.
The pool has 64 float64 columns and 10 classes, 100 rows are labeled, and the batch is 10.
"""

import argparse
import time
import tracemalloc
import warnings
from functools import partial

import numpy as np
from skactiveml import pool as peers
from skactiveml.classifier import SklearnClassifier
from skactiveml.regressor import SklearnRegressor
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from threadpoolctl import threadpool_limits

import metaal

LABELS, BATCH = 100, 10
SECONDS_PER_CELL = 0.3

# Our rule: the peer's, the name of its model argument, and the model.
CASES = {
    "random": (peers.RandomSampling, None, None),
    "least_confidence": (partial(peers.UncertaintySampling, "least_confident"), "clf", "logistic"),
    "margin": (partial(peers.UncertaintySampling, "margin_sampling"), "clf", "logistic"),
    "entropy": (partial(peers.UncertaintySampling, "entropy"), "clf", "logistic"),
    "committee": (partial(peers.QueryByCommittee, "vote_entropy"), "ensemble", "forest"),
    "bald": (peers.GreedyBALD, "ensemble", "forest"),
    "coreset": (peers.CoreSet, None, None),
    "typiclust": (peers.TypiClust, None, None),
    "badge": (peers.Badge, "clf", "logistic"),
    "falcun": (peers.Falcun, "clf", "logistic"),
    "uherding (peer: MaxHerding)": (peers.MaxHerding, None, "logistic"),
    "greedy (regression)": (peers.GreedySamplingTarget, "reg", "ridge"),
    "committee (regression)": (peers.QueryByCommittee, "ensemble", "regression forest"),
}
MODELS = {
    "logistic": LogisticRegression(max_iter=300),
    "forest": RandomForestClassifier(20, random_state=0),
    "ridge": Ridge(),
    "regression forest": RandomForestRegressor(20, random_state=0),
}
# These peers hold a pool-by-pool matrix: 3.2 GB at 20,000 rows, and more in copies.
QUADRATIC, MOST_QUADRATIC_ROWS = {"uherding (peer: MaxHerding)", "greedy (regression)"}, 5000


def calls(name, X, classes):
    """The two calls that do the same work."""
    make_peer, argument, model_name = CASES[name]
    task = "regression" if "regression" in name else "classification"
    labels = X[:LABELS, :5].sum(1) if task == "regression" else classes[:LABELS]
    model = model_name and MODELS[model_name].fit(X[:LABELS], labels)
    y, given = np.r_[labels, np.full(len(X) - LABELS, np.nan)], {}
    if argument:
        wrap = SklearnRegressor if task == "regression" else partial(SklearnClassifier, classes=range(10))
        given = {argument: wrap(model), f"fit_{argument}": False}
    ours = {"labeled": np.arange(LABELS), "labels": labels, "model": model, "task": task, "seed": 0}
    return (
        lambda: metaal.select(X, BATCH, strategy=name.split()[0], **ours),
        lambda: make_peer(random_state=0).query(X, y, batch_size=BATCH, **given),
    )


def seconds(call):
    times = []
    while sum(times) < SECONDS_PER_CELL:
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def cell(name, X, classes):
    ours, peer = calls(name, X, classes)
    try:
        own_bytes, own_seconds = peak_bytes(ours), seconds(ours)
    except metaal.MetaalError as error:
        if "limit" not in str(error):
            raise
        return "over its limit"
    if name in QUADRATIC and len(X) > MOST_QUADRATIC_ROWS:
        return f"peer not run: pool-by-pool matrix ({1000 * own_seconds:.3g} ms)"
    memory = own_bytes / peak_bytes(peer)
    return f"{seconds(peer) / own_seconds:.1f}x / {memory:.2f} ({1000 * own_seconds:.3g} ms)"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[2000, 20_000, 200_000])
    parser.add_argument("--rules", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    X, classes = make_classification(max(args.rows), 64, n_informative=20, n_classes=10, random_state=0)
    X = np.ascontiguousarray(X / X.std(0))
    print("| Rule: speedup / memory (our time) |", *(f"{rows:,} rows |" for rows in args.rows))
    print("|---" * (1 + len(args.rows)) + "|")
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in args.rules:
            calls(name, X[:1000], classes)[0]()  # The first call imports and compiles.
            print(f"| {name} |", *(f"{cell(name, X[:rows], classes)} |" for rows in args.rows), flush=True)


if __name__ == "__main__":
    main()
