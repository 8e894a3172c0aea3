"""Whether a project keeps every acknowledged answer, when it is killed and when many label at once.

    python experiments/project_durability.py

Kills alternate between `metaal tell` and the page's server, while each records answers as fast as it can.
The processes are forked, so that a kill finds them writing rather than importing. It exits with 1 on a loss.
"""

import argparse
import http.client
import io
import json
import multiprocessing
import random
import sqlite3
import sys
import tempfile
import threading
from collections import Counter
from contextlib import closing, redirect_stdout, suppress
from pathlib import Path

import numpy as np
import pandas as pd

import metaal
import metaal.web
from metaal.cli import app

ROWS, ROWS_PER_FILE = 5000, 200
CLASSES = ["ant", "bee", "cow", "dog"]
fork = multiprocessing.get_context("fork")


def command(*words):
    app([str(word) for word in words], standalone_mode=False)


def start(target, *args):
    """A child process, and the pipe on which it reports."""
    receiver, sender = fork.Pipe(duplex=False)
    child = fork.Process(target=target, args=(sender, *args))
    child.start()
    sender.close()
    return child, receiver


def serve(pipe, path):
    sys.stdout = type("Announcer", (io.StringIO,), {"flush": lambda self: pipe.send(self.getvalue())})()
    command("label", path, "--port", 0, "--no-browser")


def start_page(path):
    child, pipe = start(serve, path)
    port = int(pipe.recv().split("127.0.0.1:")[1].split("/")[0])
    return child, pipe, port


def post(port, route, **body):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", f"/api/{route}", json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)


def standing_labels(path):
    project = metaal.Project(path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    history = project.history()
    return dict(zip(history["id"].astype(int), history["label"], strict=True))


def tell_forever(pipe, path, seed):
    rng = random.Random(seed)
    for number in range(10**9):
        answers = {row: rng.choice(CLASSES) for row in rng.sample(range(ROWS), ROWS_PER_FILE)}
        file = path.with_name(f"{seed}-{number}.csv")
        file.write_text("id,label\n" + "".join(f"{row},{label}\n" for row, label in answers.items()))
        pipe.send(answers)
        with redirect_stdout(io.StringIO()):
            command("tell", path, file)


def kill_tell(path, rng):
    """Returns the answers that were sent, in steps. All steps but the last were acknowledged."""
    child, pipe = start(tell_forever, path, rng.getrandbits(32))
    steps = [pipe.recv(), pipe.recv()]
    threading.Timer(rng.uniform(0, 0.15), child.kill).start()
    with suppress(EOFError, OSError):
        while True:
            steps.append(pipe.recv())
    child.join()
    return steps


def kill_page(path, rng):
    (child, _pipe, port), steps = start_page(path), []
    with suppress(OSError, http.client.HTTPException):
        while True:
            row, label = rng.randrange(ROWS), rng.choice(CLASSES)
            steps.append({row: label})
            post(port, "answer", tab="t", who="script", row=row, label=label)
            if len(steps) == 1:
                threading.Timer(rng.uniform(0, 0.15), child.kill).start()
    child.join()
    return steps


def kills(path, count):
    rng, expected, tally = random.Random(0), {}, Counter(kills=count, losses=0)
    for number in range(count):
        *acknowledged, in_flight = (kill_tell, kill_page)[number % 2](path, rng)
        tally["kills in mid-write"] += Path(f"{path}-journal").exists()
        for step in acknowledged:
            expected |= step
            tally["acknowledged"] += len(step)
        found = standing_labels(path)
        # The step in flight is there whole, or not at all.
        tally["losses"] += found not in (expected, expected | in_flight)
        expected = found
    return tally


def label_by_files(pipe, path, name, rounds):
    given, file = [], path.with_name(f"{name}.csv")
    for _ in range(rounds):
        with redirect_stdout(io.StringIO()):
            command("ask", path, "--out", file)
            batch = pd.read_csv(file)
            batch.assign(label=[CLASSES[row % 4] for row in batch["id"]]).to_csv(file, index=False)
            command("tell", path, file, "--who", name)
        given += batch["id"].tolist()
    pipe.send(given)


def label_by_page(pipe, port, name, rounds):
    given = []
    for _ in range(rounds):
        for card in post(port, "batch", tab=name, who=name)["cards"]:
            post(port, "answer", tab=name, who=name, row=card["row"], label=CLASSES[card["row"] % 4])
            given.append(card["row"])
    pipe.send(given)


def crowd(path, rounds):
    """Four labelers at the page and four at the command line."""
    server, _pipe, port = start_page(path)
    try:
        labelers = [start(label_by_page, port, f"page{number}", rounds) for number in range(4)]
        labelers += [start(label_by_files, path, f"files{number}", rounds) for number in range(4)]
        given = [row for _, pipe in labelers for row in pipe.recv()]
    finally:
        server.kill()
    found = standing_labels(path)
    losses = sum(found.get(row) != CLASSES[row % 4] for row in given)
    return Counter(labelers=8, answers=len(given), losses=losses, given_twice=len(given) - len(set(given)))


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--kills", type=int, default=100)
    options.add_argument("--rounds", type=int, default=20, help="batches for each of the eight labelers")
    args = options.parse_args()

    data = pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 4)), columns=list("wxyz"))
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("killed.metaal", "crowded.metaal")]
        for path in paths:
            metaal.Project.create(data, path, classes=CLASSES, strategy="margin")
        tallies = kills(paths[0], args.kills), crowd(paths[1], args.rounds)
    for tally in tallies:
        print(json.dumps(tally))
    sys.exit(any(tally["losses"] or tally["given_twice"] for tally in tallies))


if __name__ == "__main__":
    main()
