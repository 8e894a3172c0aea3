"""How much a classifier learns from few labels with metaal's encoder, and with skrub's.

    python experiments/encoders.py FILE...      # labeled tables, or npz files of images
    python experiments/encoders.py --million    # time and peak memory on a CSV of a million rows

Each encoder sees up to 4,000 random rows of a file, without their labels. Logistic regression is then fitted
to 50 and to 200 random rows, five times over, and scored on the rest. The peer is the preprocessing of
`skrub.tabular_pipeline`; for images it is the pixels, scaled to between 0 and 1.
"""

import argparse
import csv
import random
import resource
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from metaal.tables import Encoder, read_chunks, read_table, sample_rows

ROWS, LABELS, SEEDS = 4000, (50, 200), 5


def accuracy(X, y, n):
    orders = [np.random.default_rng(seed).permutation(len(y)) for seed in range(SEEDS)]
    fits = [LogisticRegression(max_iter=300).fit(X[order[:n]], y[order[:n]]) for order in orders]
    return 100 * np.mean([fit.score(X[o[n:]], y[o[n:]]) for fit, o in zip(fits, orders, strict=True)])


def peer(frame, path):
    if path.suffix == ".npz":
        images = np.load(path)["images"][frame.index - 1]
        return images.reshape(len(frame), -1) / images.max()
    from skrub import tabular_pipeline

    return np.asarray(tabular_pipeline(LogisticRegression())[:-1].fit_transform(frame))


def compare(paths):
    results = {}
    for path in paths:
        table = read_table(path).sample(frac=1, random_state=0)[:ROWS]
        y, results[path.stem] = pd.factorize(table.pop("label"))[0], {}
        for name, X in (("metaal", Encoder().fit_transform(table)), ("peer", peer(table, path))):
            results[path.stem] |= {f"{name}, {n} labels": accuracy(X, y, n) for n in LABELS}
    table = pd.DataFrame(results).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())


def million(path):
    rng = random.Random(0)
    words = ["".join(rng.choices("aeioubcdklmnrst", k=rng.randint(2, 9))) for _ in range(5000)]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "a", "b", "c", "city", "day", "text"])
        for row in range(1_000_000):
            numbers, day = [round(rng.random(), 3) for _ in "abc"], f"2024-03-{1 + row % 28:02}"
            writer.writerow([row, *numbers, words[row % 9], day, " ".join(rng.choices(words, k=8))])
    start = time.process_time()
    encoder = Encoder().fit(sample_rows(read_chunks(path)))
    rows = sum(len(encoder.transform(chunk)) for chunk in read_chunks(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds, size = time.process_time() - start, path.stat().st_size / 1e6
    print(f"{rows:,} rows, {size:.0f} MB: {seconds:.0f} s, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--million", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        million(Path(folder, "million.csv")) if arguments.million else compare(arguments.files)
