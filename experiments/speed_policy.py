"""The learned policy beside scikit-activeml 1.0.1, and how its cost grows. Part of speed.py.

Both sides get the same fitted logistic regression and one thread. Time is the least CPU time over repeats.
"""

import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from scipy import sparse
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import Badge, UncertaintySampling
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from speed_rules import peak_bytes, seconds
from threadpoolctl import threadpool_limits

import metaal
from metaal.envs import Settings
from metaal.envs.scenarios import draw_scenario
from metaal.training.ppo import PPOTrainer

PEERS = {"margin": UncertaintySampling("margin_sampling", random_state=0), "BADGE": Badge(random_state=0)}


def clusters(rows, columns=64, classes=10, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % classes
    return rng.normal(size=(classes, columns))[y] * 3 / np.sqrt(columns) + rng.normal(size=(rows, columns)), y


def our_call(X, y, labels, batch, strategy="learned"):
    model = LogisticRegression().fit(X[:labels], y[:labels])
    known = {
        "labeled": np.arange(labels),
        "labels": y[:labels],
        "model": model,
        "strategy": strategy,
        "seed": 0,
    }
    metaal.select(X, 1, **known)
    return model, lambda: metaal.select(X, batch, **known)


def against_peers():
    print("| `select`, learned, 100 labels | Time | Speedup on its margin | On BADGE |\n|---|--:|--:|--:|")
    for rows, batch in ((2000, 10), (200_000, 10), (200_000, 100)):
        X, y = clusters(rows)
        model, ours = our_call(X, y, 100, batch)
        own, partial = seconds(ours), np.r_[y[:100], np.full(rows - 100, np.nan)]
        given = {"clf": SklearnClassifier(model, classes=range(10)), "fit_clf": False, "batch_size": batch}
        times = [seconds(lambda: peer.query(X, partial, **given)) for peer in PEERS.values()]  # noqa: B023
        print(
            f"| {rows:,} x 64, batch of {batch} | {1000 * own:.3g} ms |", *(f"{t / own:.1f} |" for t in times)
        )


def growth():
    cases = {
        "20,000 x 64, 10 classes, 200 labels, batch of 10": {},
        "2,000 rows": {"rows": 2000},
        "200,000 rows": {"rows": 200_000},
        "10 labels": {"labels": 10},
        "2,000 labels": {"labels": 2000},
        "20,000 labels, 40,000 rows": {"labels": 20_000, "rows": 40_000},
        "batch of 1": {"batch": 1},
        "batch of 100": {"batch": 100},
        "batch of 1,000": {"batch": 1000},
        "2 columns": {"columns": 2},
        "1,024 columns": {"columns": 1024},
        "50,000 sparse columns": {"columns": None},
        "2 classes": {"classes": 2},
        "200 classes, 2,000 labels": {"classes": 200, "labels": 2000},
        "the LightGBM policy": {"strategy": "lightgbm"},
    }
    print("\n| `select`, learned | Time | Memory |\n|---|--:|--:|")
    for name, changes in cases.items():
        case = {"rows": 20_000, "columns": 64, "classes": 10, "labels": 200, "batch": 10} | changes
        X, y = clusters(case["rows"], case["columns"] or 1, case["classes"])
        if case["columns"] is None:
            X = sparse.random_array((case["rows"], 50_000), density=0.001, format="csr", rng=0)
        _, ours = our_call(X, y, case["labels"], case["batch"], case.get("strategy", "learned"))
        print(f"| {name} | {1000 * seconds(ours):.3g} ms | {peak_bytes(ours) / 1e6:.0f} MB |")


def memory_mapped():
    print(
        "\n| `Loop.ask(10)` with a refit, memory-mapped | First | Median of ten | Memory |\n|---|--:|--:|--:|"
    )
    block, y = clusters(200_000)
    with tempfile.TemporaryDirectory() as folder:
        for copies in (1, 50):
            path = Path(folder, f"{copies}.bin")
            with path.open("wb") as file:
                for _ in range(copies):
                    block.astype(np.float32).tofile(file)
            for learner in ("logistic", "auto"):
                loop = metaal.Loop(np.memmap(path, np.float32, "r").reshape(-1, 64), learner)
                loop.tell(np.arange(100), y[:100])
                times = [timed(ask_and_tell, loop) for _ in range(10)]
                memory = peak_bytes(lambda: ask_and_tell(loop))  # noqa: B023
                shown = f"{1000 * times[0]:.0f} ms | {1000 * np.median(times):.0f} ms | {memory / 1e6:.0f} MB"
                print(f"| {copies * len(y):,} x 64, {learner} | {shown} |")


def ask_and_tell(loop):
    rows = loop.ask(10)
    loop.tell(rows, rows % 10)


def timed(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def training():
    """160 labels in batches of 10 on digits, half of the episodes with each kind of learner."""
    settings = Settings.of(tasks="digits", synthetic=0, vary=False, test_size=600).loaded()
    trainer = PPOTrainer(settings, metaal.load_policy("ppo"), seed=0, workers=1, is_fine_tuning=True)
    ours = 2 * trainer.episodes_per_rollout / (timed(trainer.practice, 0) + timed(trainer.practice, 0))
    splits = [draw_scenario(settings, np.random.default_rng(seed)).split for seed in range(5)]
    learners = LogisticRegression(max_iter=300), RandomForestClassifier(32, random_state=0)
    theirs = 10 / sum(timed(margin_episode, split, learner) for split in splits for learner in learners)
    print(f"\nPPO trains on {ours:.1f} episodes a second, {ours / theirs:.1f} times its margin loop.")


def margin_episode(split, learner):
    y = np.full(len(split.pool.y), np.nan)
    model = SklearnClassifier(learner, classes=range(10), random_state=0).fit(split.pool.X, y)
    for _ in range(16):
        rows = PEERS["margin"].query(split.pool.X, y, clf=model, fit_clf=False, batch_size=10)
        y[rows] = split.pool.y[rows]
        model.fit(split.pool.X, y).predict(split.test.X)


def main():
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        X, y = clusters(500)
        metaal.select(X.astype(np.float32), 1, labeled=range(30), labels=y[:30])  # Imports and compiles.
        against_peers()
        growth()
        memory_mapped()
        training()


if __name__ == "__main__":
    main()
