"""Train a policy that sees a column which the learner doesn't, with no code, and use it in a project.

The Python here only makes the files and plays the labeler. The commands that it prints do the work.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from unreliable_source import make_dataset

import metaal


def run(command, folder):
    print("$ metaal", command, flush=True)
    subprocess.run([sys.executable, "-m", "metaal", *shlex.split(command)], cwd=folder, check=True)


def mean_accuracy(project, table, truth):
    """Against the true classes of new rows, averaged over six batches."""
    scores = []
    for _ in range(6):
        batch = project.ask(10)
        project.tell(batch["id"], table["label"][batch.index])
        predicted = project.predict(table[600:].drop(columns="label"))["predicted"]
        scores.append(np.mean(predicted.astype(int) == truth[600:]))
    return 100 * np.mean(scores)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--episodes", type=int, default=64)
parser.add_argument("--datasets", type=int, default=10, help="how many fresh ones to compare on")
parser.add_argument("--workers", type=int, default=-1)
options = parser.parse_args()

with TemporaryDirectory() as name:
    folder = Path(name)
    (folder / "past").mkdir()
    for seed in range(10):
        make_dataset(seed)[0].to_csv(folder / "past" / f"{seed}.csv", index=False)
    (folder / "short.toml").write_text("budget = 60\n")
    length = f"--episodes {options.episodes} --workers {options.workers}"
    run(f"train past --signal source --env short.toml {length} --out ours.json", folder)

    scores = {"ours.json": [], "learned": []}
    for seed in range(100, 100 + options.datasets):
        table, truth = make_dataset(seed)
        table[:600].drop(columns="label").to_csv(folder / "new.csv", index=False)
        for strategy, its_scores in scores.items():
            path = f"{seed}-{Path(strategy).stem}.metaal"
            run(f"init new.csv {path} --signal source --strategy {strategy} --audit 0", folder)
            its_scores.append(mean_accuracy(metaal.Project(folder / path), table, truth))

ours, shipped = map(np.mean, scores.values())
print(f"Accuracy on fresh datasets: ours {ours:.1f}, learned {shipped:.1f}, lead {ours - shipped:.1f}")
