"""How right a pool of texts is after checking some of its made-up suggestions.

python experiments/suggestions.py FILE... [--seeds 3]

Each file has the columns `text` and `label`. "Answers only" keeps every suggestion that was not checked.
"""

import argparse

import numpy as np
import pandas as pd
from common import print_table, text_split

import metaal
from metaal.data import Data
from metaal.datasets.made_up_suggestions import habitual_confusions, plausible_slips, weak_model

CHECKS, BATCH = 100, 10
LABELERS = {"slips": plausible_slips, "a weak model": weak_model, "confused classes": habitual_confusions}


def run(path, seed):
    pool = text_split(path, seed)[0]
    data, truth = Data(pool["text"].tolist()), pool["label"].to_numpy()
    names, y = np.unique(truth, return_inverse=True)
    for number, (kind, labeler) in enumerate(LABELERS.items()):
        suggestions = names[labeler(data.matrix, y, np.random.default_rng([seed, number, len(names)]))]
        unchecked = np.mean(suggestions == truth)
        yield kind, "unchecked", unchecked, 0
        learner = metaal.Loop(data, seed=seed).learner  # The loops then share its fit to the suggestions.
        for strategy in ("confident_learning", "margin", "learned"):
            loop, worst = metaal.Loop(data, learner, strategy, seed, suggestions=suggestions), 1
            for _ in range(CHECKS // BATCH):
                rows = loop.ask(BATCH)
                loop.tell(rows, truth[rows])
                accuracy = np.mean(loop.predict() == truth)
                worst = min(worst, accuracy)
            if strategy == "confident_learning":
                is_right = (suggestions == truth) | np.isin(np.arange(len(y)), loop.labeled)
                yield kind, f"`{strategy}`, answers only", is_right.mean(), 0
            yield kind, f"`{strategy}`", accuracy, max(unchecked - worst, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()

    results = [result for path in args.files for seed in range(args.seeds) for result in run(path, seed)]
    frame = pd.DataFrame(results, columns=["kind", "strategy", "accuracy", "loss"])
    table = frame.pivot_table("accuracy", "strategy", "kind", sort=False)
    table["largest loss"] = frame.groupby("strategy")["loss"].max()
    print(f"{len(args.files)} datasets, {args.seeds} seeds: the pool's accuracy after {CHECKS} checks,")
    print("and the most that any run fell below its unchecked suggestions in any round.\n")
    print_table((100 * table).map("{:.1f}".format), "strategy")


if __name__ == "__main__":
    main()
