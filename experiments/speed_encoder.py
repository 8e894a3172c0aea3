"""Time the encoding of texts beside sentence-transformers with the same model, on the same cores.

    pip install sentence-transformers
    python experiments/speed_encoder.py FILE... [--rows 2000] [--cpu-time]    # tables with a `text` column
    python experiments/speed_encoder.py --million    # time and peak memory on a CSV, without the model

"Model" is the sentence model alone, which is all that the peer does. "Encoder" is all of `transform`, with
the letter runs. Each is the best of three runs, after loading, with no text remembered from an earlier run.
OMP_NUM_THREADS limits both libraries. On a busy machine, set it to 1 and give --cpu-time.
"""

import argparse
import csv
import random
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from metaal.tables import Encoder, read_chunks, read_table, sample_rows, sentence_model

REPEATS = 3
SINGLE_ROWS = 50


def milliseconds(clock, function, inputs):
    """For each input."""
    start = clock()
    function(inputs)
    return 1000 * (clock() - start) / len(inputs)


def measure(texts, peer, clock):
    encoder = Encoder().fit(texts)
    contenders = {
        "peer, ms": (peer.encode, texts),
        "model, ms": (encoder.sentence_model.text_vectors, texts),
        "Encoder, ms": (encoder.transform, texts),
        "one row, ms": (lambda some: [encoder.transform([text]) for text in some], texts[:SINGLE_ROWS]),
    }
    runs = [{name: milliseconds(clock, *job) for name, job in contenders.items()} for _ in range(REPEATS)]
    best = pd.DataFrame(runs).min()
    ours, theirs = encoder.sentence_model.text_vectors(texts[:SINGLE_ROWS]), peer.encode(texts[:SINGLE_ROWS])
    return {
        "words": np.mean([len(text.split()) for text in texts]),
        **best,
        "model's ratio": best["peer, ms"] / best["model, ms"],
        "Encoder's ratio": best["peer, ms"] / best["Encoder, ms"],
        "cosine": (ours * theirs).sum(1).mean(),
    }


def compare(paths, n_rows, clock):
    from sentence_transformers import SentenceTransformer

    sentence_model.REMEMBERED_TEXTS = 0
    peer = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    texts = {path.stem: read_table(path)["text"].drop_duplicates()[:n_rows].tolist() for path in paths}
    results = {name: measure(some, peer, clock) for name, some in texts.items()}
    print(pd.DataFrame(results).T.round(2).to_string())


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
    encoder = Encoder(embed="none").fit(sample_rows(read_chunks(path)))
    rows = sum(len(encoder.transform(chunk)) for chunk in read_chunks(path))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    seconds, size = time.process_time() - start, path.stat().st_size / 1e6
    print(f"{rows:,} rows, {size:.0f} MB: {seconds:.0f} s, {peak:.0f} MB at the peak")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--million", action="store_true")
    arguments = parser.parse_args()
    if arguments.million:
        with tempfile.TemporaryDirectory() as folder:
            million(Path(folder, "million.csv"))
    else:
        compare(
            arguments.files, arguments.rows, time.process_time if arguments.cpu_time else time.perf_counter
        )
