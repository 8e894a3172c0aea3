"""How fast a project's commands start, beside another checkout of metaal, and how fast its rows are searched.

    python experiments/speed_project.py --other PATH

A command's time is the least processor time (user and system) of its repeats, start-up included. "Again"
means that no answer has changed since it last ran; otherwise ten new answers come before each repeat.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from page_latency import CLASSES, write_tickets

import metaal

COMMANDS = {
    "tell": ["tell", "small.metaal", "answers.csv"],
    "ask": ["ask", "small.metaal", "--out", "batch.csv"],
    "status": ["status", "small.metaal"],
    "export": ["export", "small.metaal", "--out", "all.csv"],
}


def seconds(checkout, folder, *words):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    line = [sys.executable, "-m", "metaal", *words]
    subprocess.run(line, cwd=folder, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tickets(path, n_rows, n_labeled):
    truth = np.random.default_rng(0).integers(len(CLASSES), size=n_rows)
    write_tickets(path, truth)
    table = pd.read_csv(path).assign(label=np.array(CLASSES)[truth])
    table.assign(label=table["label"][:n_labeled]).to_csv(path, index=False)
    return table


def command_times(checkout, repeats, n_labels):
    with tempfile.TemporaryDirectory() as name:
        folder, times, told = Path(name), {}, 100

        def run(*words):
            for output in ("batch.csv", "all.csv"):
                (folder / output).unlink(missing_ok=True)
            return seconds(checkout, folder, *words)

        table = tickets(folder / "small.csv", 2000, told)
        run("init", "small.csv", "small.metaal")
        for command in [*COMMANDS] * repeats:
            table[told : (told := told + 10)].to_csv(folder / "answers.csv", index=False)
            if command != "tell":
                run(*COMMANDS["tell"])
            times.setdefault(command, []).append(run(*COMMANDS[command]))
            if command != "tell":
                times.setdefault(f"{command}, again", []).append(run(*COMMANDS[command]))
        if n_labels:
            tickets(folder / "large.csv", n_labels + 2000, n_labels)
            run("init", "large.csv", "large.metaal")
            times[f"status with {n_labels:,} labels"] = [run("status", "large.metaal")]
            times[f"status with {n_labels:,} labels, again"] = [run("status", "large.metaal")]
    return {command: min(its) for command, its in times.items()}


def search_times(n_rows, embed):
    """In milliseconds of processor time, once the rows are in memory, as they are on the page."""
    with tempfile.TemporaryDirectory() as name:
        table = tickets(Path(name, "rows.csv"), n_rows, 0)
        project = metaal.Project.create(Path(name, "rows.csv"), Path(name, "rows.metaal"), embed=embed)
        commonest = table.select_dtypes(exclude="number").stack()[:5000].str.split().explode().mode()[0]
        searches = {
            "the commonest word": lambda: project.search(commonest),
            "by meaning": lambda: project.search("I want my money back", by="meaning"),
            "more like this": lambda: project.similar(project.table.ids([7])),
        }
        for name, search in searches.items():
            search()
            start = time.process_time()
            search()
            print(f"Search of {n_rows:,} rows, {name}: {1000 * (time.process_time() - start):.0f} ms")


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--other", type=Path, help="a checkout to compare with")
    options.add_argument("--repeats", type=int, default=3, help="0 leaves the commands out")
    options.add_argument("--labels", type=int, default=20_000, help="of the large project; 0 leaves it out")
    options.add_argument("--search-rows", type=int, default=100_000, help="0 leaves the search out")
    options.add_argument("--embed", help="for the search")
    args = options.parse_args()

    if args.repeats:
        checkouts = {"this": Path(__file__).parents[1].absolute(), "other": args.other}
        times = pd.DataFrame(
            {name: command_times(path, args.repeats, args.labels) for name, path in checkouts.items() if path}
        )
        print((times.assign(ratio=times["other"] / times["this"]) if args.other else times).round(2))
    if args.search_rows:
        search_times(args.search_rows, args.embed)


if __name__ == "__main__":
    main()
