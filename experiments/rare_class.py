"""Whether the learned policy, which samples a huge pool, finds a rare class as margin does on all of it.

    python experiments/rare_class.py

A million rows in 16 columns: five Gaussian classes, of which one has 0.1% of the rows. Each seed places the
classes anew. The learner is logistic regression, and 300 labels are bought in batches of 10, from none.
"""

import numpy as np
import pandas as pd
from common import parser, print_table

import metaal

SHARES, RARE, ROUNDS = [0.24975] * 4 + [0.001], 4, 30


def run(X, y, strategy, seed):
    loop, found_at = metaal.Loop(X, "logistic", strategy, seed), np.nan
    for _ in range(ROUNDS):
        rows = loop.ask(10)
        loop.tell(rows, y[rows])
        if np.isnan(found_at) and RARE in y[rows]:
            found_at = len(loop.labeled)
    return strategy, found_at, np.sum(y[loop.labeled] == RARE), np.mean(loop.predict(X[y == RARE]) == RARE)


def main():
    runs = []
    for seed in range(parser(__doc__, "rare").parse_args().seeds):
        rng = np.random.default_rng(seed)
        y = rng.choice(len(SHARES), 1_000_000, p=SHARES)
        X = rng.normal(size=(len(SHARES), 16))[y] + rng.normal(size=(len(y), 16))
        runs += [run(X, y, strategy, seed) for strategy in ("learned", "margin", "random")]
    by_strategy = pd.DataFrame(runs, columns=["strategy", "at", "labels", "recall"]).groupby("strategy")
    table = {
        "runs that found it": by_strategy["at"].count(),
        "after this many labels (median)": by_strategy["at"].median().map("{:.0f}".format),
        "its labels (mean)": by_strategy["labels"].mean().round(1),
        "its recall (mean)": by_strategy["recall"].mean().map("{:.0%}".format),
    }
    print_table(pd.DataFrame(table), "strategy")


if __name__ == "__main__":
    main()
