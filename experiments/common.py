"""The options and the Markdown tables that the experiments share."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from metaal.comparison.wording import Wording


def parser(description, out, seeds=10):
    options = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--seeds", type=int, default=seeds)
    options.add_argument("--workers", type=int, default=-1)
    options.add_argument(
        "--out", type=Path, default=Path("results", out), help="finished runs here are reused"
    )
    return options


def print_table(frame, corner):
    rows = [[corner, *frame.columns], ["---", *["--:"] * frame.shape[1]], *frame.itertuples()]
    print("".join(f"| {' | '.join(map(str, row))} |\n" for row in rows))


def print_comparison(comparison):
    words = Wording(comparison)
    print(f"{words.setup}\n")
    print_table(words.summary(), "strategy")
    print("\n\n".join([words.method, comparison.verdict, *comparison.warnings]), end="\n\n")


def text_split(path, seed):
    """Of at most 3,000 texts, two thirds as the pool and a third to test on. `number` is the class's."""
    table = pd.read_parquet(path) if str(path).endswith(".parquet") else pd.read_csv(path)
    table = table.sample(min(len(table), 3000), random_state=0).astype({"label": str})
    table["number"] = pd.factorize(table["label"], sort=True)[0]
    shuffled = table.iloc[np.random.default_rng(seed).permutation(len(table))]
    return shuffled[len(table) // 3 :], shuffled[: len(table) // 3]
