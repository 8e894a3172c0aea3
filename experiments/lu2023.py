"""Lu, Li and Lin (2023), "Re-Benchmarking Pool-Based Active Learning for Binary Classification".

    python experiments/lu2023.py FOLDER

FOLDER holds NAME.csv for each dataset, with the target in `label`, and published.tsv, with the columns
dataset, random, margin, coreset, lal, albl, margin_seed0 and margin_seed1. The data is from
github.com/SineZHAN/ComparativeSurveyIJCAI2021PoolBasedAL, and the figures are from
github.com/ariapoy/active-learning-benchmark.
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from common import parser, print_table
from joblib import Parallel, delayed
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from tqdm import tqdm

from metaal.comparison.contenders import gather_contenders
from metaal.comparison.journal import Journal
from metaal.datasets import Dataset, Split
from metaal.jobs import make_job
from metaal.simulation import Simulation

START = 20
PUBLISHED_SEEDS = 100


def load(path):
    table = pd.read_csv(path)
    y = pd.factorize(table.pop("label"), sort=True)[0]
    return Dataset(path.stem, table.to_numpy(float), y)


def their_split(task, seed):
    """60% of the rows are the pool, which is shuffled again so that its first 20 rows start labeled."""
    order = np.random.default_rng(seed).permutation(len(task.y))
    pool, test = np.split(order, [int(len(order) * (1 - 0.4))])
    pool = np.random.default_rng(seed).permutation(pool)
    scaled = replace(task, X=StandardScaler().fit(task.X[pool]).transform(task.X))
    return Split(scaled.take(pool), scaled.take(test), junk=np.zeros(len(pool), bool))


def area(split, strategy, seed):
    """Ask for one row at a time until the pool is empty. Returns the area under the accuracy curve."""
    simulation = Simulation(split, SVC(C=1, gamma="auto"), strategy, seed)
    simulation.answer(np.arange(START))
    accuracy = []
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        while len(rows := simulation.loop.ask(1)):
            simulation.answer(rows)
            accuracy.append(np.mean(simulation.outcome().test_predictions == split.test.y))
    return np.trapezoid(accuracy) / len(accuracy)


def areas(tasks, args):
    """By dataset, seed and strategy. A seed whose first rows miss a class is dropped, as they drop it."""
    contenders = gather_contenders(args.strategies, "random", make_job())
    args.out.mkdir(parents=True, exist_ok=True)
    journal, keys, jobs, found = Journal(args.out), {}, {}, {}
    for seed, task, (name, contender) in product(range(args.seeds), tasks, contenders.items()):
        run, split = (task.name, seed, name), their_split(task, seed)
        keys[run] = f"lu2023 {task.digest} {contender.digest} {seed}"
        if kept := journal.get(keys[run]):
            found[run] = kept["area"][0]
        elif len(set(split.pool.y[:START])) == 2:
            jobs[run] = delayed(area)(split, contender.strategy, seed)
    results = Parallel(args.workers, return_as="generator")(jobs.values())
    for result, run in zip(results, tqdm(jobs, disable=None), strict=True):
        journal.add(keys[run], {"area": [result]})
        found[run] = result
    return 100 * pd.Series(found).rename_axis(["dataset", "seed", None]).unstack()[list(contenders)]


def main():
    options = parser(__doc__, "lu2023", seeds=PUBLISHED_SEEDS)
    options.add_argument("folder", type=Path)
    options.add_argument("--strategies", default="random,margin,coreset,learned")
    args = options.parse_args()
    published = pd.read_csv(args.folder / "published.tsv", sep="\t", index_col="dataset")
    ours = areas([load(args.folder / f"{name}.csv") for name in published.index], args)

    if "margin" in ours:
        theirs = (
            published[["margin_seed0", "margin_seed1"]]
            .set_axis(pd.Index([0, 1], name="seed"), axis=1)
            .stack()
        )
        gaps = (ours["margin"] / 100 - theirs).dropna().abs()
        print(f"Margin's {len(gaps)} published per-seed areas are matched to {gaps.max():.6f}.\n")

    print(f"Mean area (x100) over {args.seeds} seeds, with the published mean in parentheses:\n")
    by_dataset = ours.groupby(level=0)
    means = by_dataset.mean().loc[published.index]
    means.loc["mean"], published.loc["mean"] = means.mean(), published.mean()
    shown, quoted = means.map("{:.2f}".format), published.map("({:.2f})".format)
    both = [name for name in ours if name in published]
    shown[both] += " " + quoted[both]
    print_table(shown.join(quoted[["lal", "albl"]]), "dataset")

    print("Our mean minus the published one, in standard errors of our mean:\n")
    distances = (means - published)[both] / by_dataset.sem()[both]
    print_table(distances.loc[published.index[:-1]].map("{:+.1f}".format), "dataset")

    if "margin" in ours:
        print("Paired difference from margin, with its standard error over the seeds:\n")
        gains = ours.drop(columns="margin").sub(ours["margin"], axis=0).groupby(level=0)
        shown = gains.mean().map("{:+.2f}".format) + gains.sem().map(" ± {:.2f}".format)
        print_table(shown.loc[published.index[:-1]], "dataset")


if __name__ == "__main__":
    main()
