"""Prices that vary tenfold: the learned policy beside margin, and beside margin divided by cost.

    python experiments/cost.py DATA...

Each row gets a price between 1 and 10, even in its log. The budget is what 200 rows cost on average.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from common import parser, print_table

from metaal.comparison.statistics import interval
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets
from metaal.rules.choosing import highest, needs_model
from metaal.simulation import Simulation
from metaal.workers import Workers

SHARES = np.linspace(0, 1, 41)[1:]


@needs_model
def margin_over_cost(pool, n, rng):
    doubts = 1 - pool.model.margins(pool.data, pool.open)
    return pool.open[highest(doubts / pool.cost[pool.open], n, rng)]


STRATEGIES = {"learned": "learned", "margin / cost": margin_over_cost, "margin": "margin", "random": "random"}


def curve(dataset, strategy, seed):
    """Test accuracy by the share of the budget that is spent."""
    prices = 10 ** np.random.default_rng(seed).random(len(dataset))
    split, budget = split_dataset(replace(dataset, cost=prices), seed), 200 * prices.mean()
    simulation, spent, scores = Simulation(split, "logistic", strategy, seed), [], []
    while size := simulation.next_batch_size(budget, 10):
        simulation.answer(simulation.loop.ask(size))
        spent.append(simulation.loop.spent / budget)
        scores.append(100 * simulation.job.objective.score(simulation.outcome(), "accuracy"))
    # A batch counts only once it is paid for in full.
    return np.r_[min(scores), scores][np.searchsorted(spent, SHARES, side="right")]


def main():
    options = parser(__doc__, "cost", seeds=2)
    options.add_argument("data", nargs="+")
    args = options.parse_args()
    datasets, curves = load_datasets(args.data), {}
    with Workers(args.workers) as workers:
        for name, strategy in STRATEGIES.items():
            calls = [(dataset, strategy, seed) for dataset in datasets for seed in range(args.seeds)]
            curves[name] = np.reshape(workers.map(curve, calls), (len(datasets), args.seeds, -1)).mean(1)
    goal, rows = curves["margin"][:, -1].mean(), {}
    for name, own in curves.items():
        reached, lead = SHARES[own.mean(0) >= goal], (own - curves["margin / cost"]).mean(1)
        rows[name] = {
            "mean accuracy": f"{own.mean():.2f}%",
            "final": f"{own[:, -1].mean():.2f}%",
            "share of the budget for margin's final accuracy": f"{reached[0]:.0%}"
            if len(reached)
            else "never",
            "over margin / cost": "{:+.2f} [{:+.2f}, {:+.2f}]".format(lead.mean(), *interval(lead)),
        }
    print_table(pd.DataFrame(rows).T, "Strategy")


if __name__ == "__main__":
    main()
