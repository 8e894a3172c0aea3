"""Whether a project keeps every acknowledged answer, when it is killed and when many label at once.

    python experiments/project_durability.py

Kills take turns among `metaal tell`, the page's server and `metaal add`, while each writes as fast as it can.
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
import time
import uuid
from collections import Counter, defaultdict
from contextlib import closing, redirect_stdout, suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

import metaal
import metaal.web
from metaal.cli import app
from metaal.project import Session
from metaal.project.exchange import adding

ROWS, ROWS_PER_FILE = 5000, 200
OVERLAP = 0.2
WHO = "script"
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
    return child, pipe, (port, metaal.Project(path).id)


def post(page, who, route, **body):
    port, project = page
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        address = f"/api/{route}?project={project}&tab={who}&who={who}"
        connection.request("POST", address, json.dumps(body), {"Content-Type": "application/json"})
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)


def standing_labels(path):
    project = metaal.Project(path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    # Every row has its id and its features, whenever an addition was killed.
    n_rows = project.layout.n_rows
    assert len(project.table.ids(range(n_rows + ROWS))) == len(project.encoded_rows().features) == n_rows
    return project.state().rows.labels


def tell_forever(pipe, path, seed):
    rng = random.Random(seed)
    for number in range(10**9):
        answers = {row: rng.choice(CLASSES) for row in rng.sample(range(ROWS), ROWS_PER_FILE)}
        file = path.with_name(f"{seed}-{number}.csv")
        file.write_text("id,label\n" + "".join(f"{row},{label}\n" for row, label in answers.items()))
        pipe.send(answers)
        with redirect_stdout(io.StringIO()):
            command("tell", path, file, "--who", WHO)


def add_forever(pipe, path, seed):
    """The new rows come labeled, so that they show among the labels."""
    rng, end = np.random.default_rng(seed), metaal.Project(path).layout.n_rows
    # The check for unlike rows writes nothing, and would take most of the kills.
    adding.novelty = lambda *_: None
    for first in range(end, 10**9, ROWS_PER_FILE):
        rows = made_up_rows(rng, ROWS_PER_FILE, first).assign(label=rng.choice(CLASSES, ROWS_PER_FILE))
        rows.to_csv(file := path.with_name(f"{seed}.csv"), index=False)
        pipe.send(dict(zip(rows["id"].tolist(), rows["label"], strict=True)))
        with redirect_stdout(io.StringIO()):
            command("add", path, file)


def made_up_rows(rng, n, first=0):
    numbers = pd.DataFrame(rng.normal(size=(n, 4)), columns=list("wxyz"))
    return numbers.assign(id=range(first, first + n), label=None)


def kill_soon(child, path, rng):
    """At a random moment or, in half of the cases, during the first write after it."""

    def kill():
        while time.monotonic() < patience and not Path(f"{path}-journal").exists():
            time.sleep(0.0001)
        child.kill()

    patience = time.monotonic() + rng.choice([0, 10])
    threading.Timer(rng.uniform(0, 0.15), kill).start()


def kill_command(work, path, rng):
    """Returns the answers that were sent, in steps. All steps but the last were acknowledged."""
    child, pipe = start(work, path, rng.getrandbits(32))
    steps = [pipe.recv(), pipe.recv()]
    kill_soon(child, path, rng)
    with suppress(EOFError, OSError):
        while True:
            steps.append(pipe.recv())
    child.join()
    return steps


def kill_page(path, rng):
    (child, _pipe, page), steps, project = start_page(path), [], metaal.Project(path)
    cards = Session(project, WHO, "look", project.id).cards(rng.sample(range(ROWS), 1000))
    with suppress(OSError, http.client.HTTPException):
        for card in cards:
            steps.append({card.row: (label := rng.choice(CLASSES))})
            post(page, WHO, "answer", request=uuid.uuid4().hex, row=card.row, label=label, seen=card.version)
            if len(steps) == 1:
                kill_soon(child, path, rng)
    child.join()
    return steps


def kills(path, count):
    rng, expected, tally = random.Random(0), {}, Counter(kills=count, losses=0)
    victims = {
        "tell": partial(kill_command, tell_forever),
        "page": kill_page,
        "add": partial(kill_command, add_forever),
    }
    for name in islice(cycle(victims), count):
        *acknowledged, in_flight = victims[name](path, rng)
        tally[f"kills of {name} in mid-write"] += Path(f"{path}-journal").exists()
        for step in acknowledged:
            expected |= step
            tally["acknowledged"] += len(step)
        found = standing_labels(path)
        # The step in flight is there whole, or not at all.
        tally["losses"] += found not in (expected, expected | in_flight)
        expected = found
    return tally


def opinion(row, name):
    """People differ on some rows."""
    return CLASSES[(row + (row % 5 == 0) * int(name[-1])) % 4]


def label_by_files(pipe, path, name, rounds):
    given, file = [], path.with_name(f"{name}.csv")
    for _ in range(rounds):
        with redirect_stdout(io.StringIO()):
            command("ask", path, "--out", file, "--who", name)
            batch = pd.read_csv(file)
            batch.assign(label=[opinion(row, name) for row in batch["id"]]).to_csv(file, index=False)
            command("tell", path, file, "--who", name)
        given += batch["id"].tolist()
    pipe.send([(row, name) for row in given])


def label_by_page(pipe, page, name, rounds):
    given = []
    for _ in range(rounds):
        for card in post(page, name, "batch", n=10, showing=[]):
            row, label = card["row"], opinion(card["row"], name)
            post(page, name, "answer", request=uuid.uuid4().hex, row=row, label=label, seen=card["version"])
            given.append(row)
    pipe.send([(row, name) for row in given])


def crowd(path, rounds):
    """Four labelers at the page and four at the command line."""
    server, _pipe, page = start_page(path)
    try:
        labelers = [start(label_by_page, page, f"page{number}", rounds) for number in range(4)]
        labelers += [start(label_by_files, path, f"files{number}", rounds) for number in range(4)]
        given = [answer for _, pipe in labelers for answer in pipe.recv()]
    finally:
        server.kill()
    project, said = metaal.Project(path), defaultdict(list)
    for row, name in given:
        said[row].append(opinion(row, name))
    kept = {(int(it.id), it.who, it.label) for it in project.history().itertuples()}
    agreed = {row: labels[0] for row, labels in said.items() if len(set(labels)) == 1}
    return Counter(
        labelers=8,
        answers=len(given),
        second_opinions=len(given) - len(said),
        disputed=project.counts().disputed,
        losses=sum((row, name, opinion(row, name)) not in kept for row, name in given)
        + (standing_labels(path) != agreed),
        given_too_often=len(given) - len(set(given)) + sum(len(labels) > 2 for labels in said.values()),
    )


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--kills", type=int, default=100)
    options.add_argument("--rounds", type=int, default=20, help="batches for each of the eight labelers")
    args = options.parse_args()

    data = made_up_rows(np.random.default_rng(0), ROWS)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("killed.metaal", "crowded.metaal")]
        for path in paths:
            metaal.Project.create(
                data, path, id="id", classes=CLASSES, strategy="margin", learner="logistic", overlap=OVERLAP
            )
        tallies = kills(paths[0], args.kills), crowd(paths[1], args.rounds)
    for tally in tallies:
        print(json.dumps(tally))
    sys.exit(any(tally["losses"] or tally["given_too_often"] for tally in tallies))


if __name__ == "__main__":
    main()
