"""The time and memory of each command, start-up included, on a table of 2,000 tickets. Part of speed.py."""

import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from page_latency import CLASSES, measure, write_tickets


def main():
    truth = np.random.default_rng(0).integers(len(CLASSES), size=2000)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_tickets(Path("tickets.csv"), truth)
        labeled = pd.read_csv("tickets.csv").assign(label=np.array(CLASSES)[truth])
        labeled.to_csv("labeled.csv", index=False)
        labeled[:100].to_csv("answers.csv", index=False)
        for command in (
            "--help",
            "init tickets.csv tickets.metaal",
            "tell tickets.metaal answers.csv",
            "ask tickets.metaal --out batch.csv",
            "status tickets.metaal",
            "export tickets.metaal --out all.csv",
            "predict tickets.metaal tickets.csv --out predictions.csv",
            "demo",
            "compare labeled.csv --seeds 3",
            "train labeled.csv --episodes 32",
        ):
            measure(*command.split())


if __name__ == "__main__":
    main()
