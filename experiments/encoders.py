"""How much a classifier learns from few labels with metaal's encoder, and with skrub's.

    python experiments/encoders.py FILE... [--rows 2000]    # labeled tables, or npz files of images

Each encoder sees random rows of a file, without their labels. Logistic regression is then fitted to 50 and
to 200 of them, five times over, and scored on the rest. The peer is the preprocessing of
`skrub.tabular_pipeline`; for images it is the pixels, scaled to between 0 and 1.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from metaal.tables import Encoder, read_table

LABELS, SEEDS = (50, 200), 5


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


def compare(paths, n_rows):
    results = {}
    for path in paths:
        table = read_table(path).sample(frac=1, random_state=0)[:n_rows]
        y, results[path.stem] = pd.factorize(table.pop("label"))[0], {}
        matrices = {
            "default": Encoder().fit_transform(table),
            "none": Encoder(embed="none").fit_transform(table),
            "peer": peer(table, path),
        }
        for n in LABELS:
            results[path.stem] |= {f"{name}, {n}": accuracy(X, y, n) for name, X in matrices.items()}
    table = pd.DataFrame(results).T
    print(pd.concat([table, table.mean().to_frame("mean").T]).round(1).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, default=2000)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        compare(arguments.files, arguments.rows)
