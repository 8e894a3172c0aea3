"""Choose which scenes to draw boxes on for an object detector of your own, beside random sampling.

The scenes are made up: a few noisy objects on a dark ground, most of them of common classes. The detector
proposes each bright cell as a box, and classifies its pixels. metaal sees only the scenes and, for each, an
array of probabilities with one line for each box.
"""

import argparse

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

import metaal

CELLS, SIDE = 4, 6
CLASS_SHARES = np.array([50, 25, 10, 5, 3, 2, 2, 1, 1, 1]) / 100
LOOKS = np.random.default_rng(0).random((len(CLASS_SHARES), 3, SIDE, SIDE)) < 0.5
"""Each class has three looks."""


def make_scene(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """An image, and the class in each of its cells, or -1."""
    classes = rng.choice(len(CLASS_SHARES), CELLS**2, p=CLASS_SHARES)
    classes[rng.random(CELLS**2) > rng.uniform(0, 0.4)] = -1
    looks = LOOKS[classes, rng.integers(3, size=CELLS**2)]
    cells = (looks + 0.4 * rng.normal(size=looks.shape)) * (classes >= 0)[:, None, None]
    return np.block([list(row) for row in cells.reshape(CELLS, CELLS, SIDE, SIDE)]), classes


def propose_boxes(image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells that hold something, and their pixels."""
    pixels = image.reshape(CELLS, SIDE, CELLS, SIDE).swapaxes(1, 2).reshape(CELLS**2, -1)
    cells = np.flatnonzero(pixels.std(1) > 0.1)
    return cells, pixels[cells]


def run(strategy: str, rounds: int, seed: int) -> float:
    """The detector's macro F1 on new scenes, after `rounds` batches of 10."""
    rng = np.random.default_rng(seed)
    images, truths = zip(*(make_scene(rng) for _ in range(1500)), strict=True)
    cells, crops = zip(*map(propose_boxes, images), strict=True)
    answers = [truth[found] for truth, found in zip(truths, cells, strict=True)]
    pool, labeled = np.array(images[:1000]), list(range(10))

    def fit() -> LogisticRegression:
        boxes, classes = (np.concatenate([part[row] for row in labeled]) for part in (crops, answers))
        return LogisticRegression(C=10, max_iter=200).fit(boxes, classes)

    for _ in range(rounds):
        lines = fit().predict_proba(np.concatenate(crops[:1000]))
        proba = np.split(lines, np.cumsum([len(found) for found in cells[:999]]))
        labeled += list(metaal.select(pool, 10, labeled=labeled, proba=proba, strategy=strategy, seed=seed))
    predicted = fit().predict(np.concatenate(crops[1000:]))
    return f1_score(np.concatenate(answers[1000:]), predicted, average="macro")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()

    for strategy in ("random", "learned"):
        scores = [run(strategy, arguments.rounds, seed) for seed in range(arguments.seeds)]
        print(f"{strategy}: macro F1 {np.mean(scores):.3f}")
