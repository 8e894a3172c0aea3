"""The time from an answer to the next row, beside ASReview 3.0.8's default, on one thread.

    python experiments/speed_finding.py SCREENING_FOLDER --asreview-python PYTHON

PYTHON is that of an environment with asreview and pyarrow. The records are drawn from the reviews in the
folder. Beyond their number, each is half of one abstract and half of another with the same label. Both sides
start from the same labeled rows. ASReview is timed on its fit and its ranking alone, without its database.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

LABELED, ROWS_TIMED = (50, 300, 1500), 15
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def records(folder, n):
    rng = np.random.default_rng(0)
    table = pd.concat(map(pd.read_parquet, sorted(Path(folder).glob("*.parquet"))), ignore_index=True).fillna(
        ""
    )
    drawn = table.iloc[np.resize(rng.permutation(len(table)), n)].reset_index(drop=True)
    partners = drawn.groupby("label").abstract.transform(
        lambda texts: rng.permutation(texts.to_numpy(object))
    )
    spliced = [a[: len(a) // 2] + b[len(b) // 2 :] for a, b in zip(drawn.abstract, partners, strict=True)]
    return drawn.assign(abstract=[*drawn.abstract[: len(table)], *spliced[len(table) :]])


class Metaal:
    def __init__(self, X, y):
        import metaal

        self.loop, self.y = metaal.Loop(X, find=1, recall=0.95), y

    def start_from(self, rows):
        self.loop.forget(self.loop.labeled)
        self.loop.hold(rows)
        self.loop.tell(rows, self.y[rows])

    def read_one(self):
        rows = self.loop.ask(1)
        self.loop.tell(rows, self.y[rows])


class ASReview:
    def __init__(self, X, y):
        import asreview
        from asreview.models.models import get_ai_config

        self.cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
        self.X, self.y = self.cycle.transform(X), y

    def start_from(self, rows):
        self.labeled = rows

    def read_one(self):
        self.cycle.fit(self.X[self.labeled], self.y[self.labeled])
        pool = np.delete(np.arange(len(self.y)), self.labeled)
        self.labeled = np.append(self.labeled, pool[self.cycle.rank(self.X[pool])[0]])


def seconds(call):
    start = time.process_time()
    call()
    return time.process_time() - start


def measure(side, path):
    """CPU seconds to import and encode, and the median for one row at each number of labels."""
    table = pd.read_parquet(path)
    y, start = table.pop("label").to_numpy(int), time.process_time()
    screener = {"metaal": Metaal, "ASReview": ASReview}[side](table, y)
    times = {"Start": time.process_time() - start}
    for n_labeled in LABELED:
        # A tenth of them are relevant, as when rows are read by their rank.
        n_relevant = min(n_labeled // 10, y.sum() // 2)
        rows = np.append(np.flatnonzero(y == 0)[: n_labeled - n_relevant], np.flatnonzero(y)[:n_relevant])
        screener.start_from(rows)
        times[f"Next row, {n_labeled:,} read"] = np.median(
            [seconds(screener.read_one) for _ in range(ROWS_TIMED)]
        )
    print(json.dumps(times))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--asreview-python", default=sys.executable)
    parser.add_argument("--records", type=int, nargs="+", default=[6000, 60_000])
    parser.add_argument("--side", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.side:
        return measure(args.side, args.folder)

    print("| Records | Work | metaal | ASReview | Speedup |\n|--:|---|--:|--:|--:|")
    for n in args.records:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "records.parquet"
            records(args.folder, n).to_parquet(path)
            ours, theirs = (
                json.loads(
                    subprocess.check_output(
                        [python, __file__, path, "--side", side], env=os.environ | ONE_THREAD
                    )
                )
                for side, python in (("metaal", sys.executable), ("ASReview", args.asreview_python))
            )
        for work in ours:
            times = " | ".join(f"{1000 * side[work]:,.1f} ms" for side in (ours, theirs))
            print(f"| {n:,} | {work} | {times} | {theirs[work] / ours[work]:.1f} |")


if __name__ == "__main__":
    main()
