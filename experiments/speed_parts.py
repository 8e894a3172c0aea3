"""How long the next 10 rows take with tags and with entities, once the rows are encoded.

Each time includes refitting the default learner, and is the median CPU time of five rounds on one thread.
"""

import time

import numpy as np
from threadpoolctl import threadpool_limits

import metaal
from metaal.datasets.made_up_parts import made_up_entities

LABELED = 200


def tagged_rows(n_rows, n_tags=50, width=384):
    rng = np.random.default_rng(0)
    y = rng.random((n_rows, n_tags)) < 0.5 / np.arange(1, n_tags + 1)
    X = y.astype(np.float32) @ rng.standard_normal((n_tags, width), np.float32) / 4
    return X + rng.standard_normal(X.shape, np.float32), [row.nonzero()[0].tolist() for row in y]


def seconds_per_batch(loop, labels):
    loop.tell(range(LABELED), labels[:LABELED])
    times = []
    for _ in range(6):
        began = time.process_time()
        rows = loop.ask(10)
        times.append(time.process_time() - began)
        loop.tell(rows, [labels[row] for row in rows])
    return f"{np.median(times[1:]):.2f} s (the first, {times[0]:.2f} s)"


if __name__ == "__main__":
    with threadpool_limits(1):
        X, labels = tagged_rows(100_000)
        print("100,000 rows with 50 tags:", seconds_per_batch(metaal.Loop(X, task="multilabel"), labels))
        sentences = made_up_entities(np.random.default_rng(0), 20_000)
        labels = sentences.target.decode(sentences.y, sentences.class_names)
        print(
            "20,000 sentences:", seconds_per_batch(metaal.Loop(sentences.originals, task="entities"), labels)
        )
