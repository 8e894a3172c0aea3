"""How long `metaal init` and the page take on a large table.

    python experiments/page_latency.py --rows 100000
    python experiments/page_latency.py --rows 1000000 --batches 5

The table is made up: an id, ten numbers, two categories, a date and a sentence, in five classes. A client
makes the page's own requests over HTTP and answers with no pause. As the page does, it asks for the next
batch when three rows are left, and then for the status, so those answers are recorded while the model is
being fitted. Last, it searches the rows.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

CLASSES = ["billing", "delivery", "login", "refund", "other"]
METAAL = [sys.executable, "-m", "metaal"]


def write_tickets(path, truth):
    rng = np.random.default_rng(1)
    words = np.array(["".join(rng.choice(list("aeioubdfgklmnprst"), 6)) for _ in range(2000)])
    centers = rng.normal(size=(len(CLASSES), 10)) * 0.7
    for start in range(0, len(truth), 20_000):
        y = truth[start : start + 20_000]
        table = pd.DataFrame((centers[y] + rng.normal(size=(len(y), 10))).round(3)).add_prefix("x")
        table.insert(0, "id", [f"T{row:07}" for row in range(start, start + len(y))])
        table["country"], table["plan"] = rng.choice(words[:30], len(y)), rng.choice(words[:3], len(y))
        table["opened"] = np.datetime64("2024-01-01") + rng.integers(700, size=len(y))
        picks = rng.integers(1500, size=(len(y), 10)) + 100 * y[:, None]
        table["message"] = [" ".join(sentence) for sentence in words[picks]]
        table.to_csv(path, mode="a", header=not start, index=False)


def measure(*words):
    start = time.perf_counter()
    child = subprocess.Popen([*METAAL, *map(str, words)], stdout=subprocess.DEVNULL)
    _, failure, usage = os.wait4(child.pid, 0)
    assert not failure
    seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{words[0]}: {seconds:.1f} s ({cpu:.1f} s of CPU), {usage.ru_maxrss / 1024:.0f} MB at the peak")


def label(client, truth, batches):
    times = defaultdict(list)
    visit = {"project": client.get("api/about").json()["id"], "tab": "t", "who": "script"}

    def post(route, **body):
        start = time.perf_counter()
        reply = client.post(f"api/{route}", params=visit, json=body).raise_for_status()
        times[f"{route} by {body['by']}" if "by" in body else route].append(time.perf_counter() - start)
        return reply.json()

    cards = post("batch")
    times["first batch"] = times.pop("batch")
    with ThreadPoolExecutor(1) as background:
        for _ in range(batches):
            for place, card in enumerate(cards):
                if place == 7:
                    upcoming = background.submit(post, "batch", showing=[card["row"] for card in cards[7:]])
                    background.submit(post, "status")
                given = {"row": card["row"], "label": CLASSES[truth[card["row"]]], "seen": card["version"]}
                post("answer", request=uuid.uuid4().hex, **given)
            cards = upcoming.result()
    for card in cards:
        word = dict(card["fields"])["message"].split()[0]
        post("search", query=word, by="words")
        post("search", query=word, by="meaning")
        post("similar", row=card["row"])
    return times


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("--rows", type=int, default=100_000)
    options.add_argument("--batches", type=int, default=50)
    options.add_argument("--strategy", default="learned")
    options.add_argument("--embed", help="As for `metaal init`.")
    args = options.parse_args()

    truth = np.random.default_rng(0).integers(len(CLASSES), size=args.rows)
    with tempfile.TemporaryDirectory() as folder:
        data, project = Path(folder, "tickets.csv"), Path(folder, "tickets.metaal")
        write_tickets(data, truth)
        embed = ["--embed", args.embed] if args.embed else []
        measure("init", data, project, "--classes", ",".join(CLASSES), "--strategy", args.strategy, *embed)
        print(f"data: {data.stat().st_size / 1e6:.0f} MB, project: {project.stat().st_size / 1e6:.0f} MB")
        serving = [*METAAL, "label", project, "--port", "0", "--no-browser"]
        with subprocess.Popen(serving, stdout=subprocess.PIPE, text=True) as server:
            try:
                link = server.stdout.readline().split()[-1]
                with httpx.Client(base_url=link, timeout=120, trust_env=False) as client:
                    times = label(client, truth, args.batches)
            finally:
                server.terminate()
    for name, seconds in times.items():
        median, high, most = 1000 * np.percentile(seconds, [50, 95, 100])
        print(f"{name} ({len(seconds)}): median {median:.0f} ms, 95th percentile {high:.0f}, most {most:.0f}")


if __name__ == "__main__":
    main()
