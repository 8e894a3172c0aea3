"""The tags or the entities policy beside the rules, all with the default learner.

    python experiments/tags_and_entities.py multilabel FOLDER
    python experiments/tags_and_entities.py entities FOLDER --strategies learned mnlp

FOLDER holds Parquet files with a column `labels` or `spans`. Of each, 3,000 random rows are used.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from common import parser, print_table

import metaal
from metaal.jobs import make_job

ROWS = 3000
PROTOCOLS = {
    "multilabel": {"label": "labels", "budget": 400, "batch_size": 20},
    "entities": {"label": "spans", "budget": 6000, "batch_size": 10},
}


def sampled(path):
    table = pd.read_parquet(path)
    return table.sample(min(ROWS, len(table)), random_state=0).reset_index(drop=True)


def share_needed(curve, target):
    """Of the budget, until the mean curve first reaches the target."""
    best = curve.cummax()
    return f"{np.interp(target, best, best.index) / best.index[-1]:.0%}" if best.max() >= target else "more"


if __name__ == "__main__":
    options = parser(__doc__, "tags_and_entities", seeds=3)
    options.add_argument("task", choices=PROTOCOLS)
    options.add_argument("folder", type=Path)
    options.add_argument("--strategies", nargs="+", help="by default, the policy and every rule")
    arguments = options.parse_args()

    job = make_job(arguments.task)
    comparison = metaal.compare(
        {path.stem: sampled(path) for path in sorted(arguments.folder.glob("*.parquet"))},
        arguments.strategies or ["learned", *job.rules],
        task=arguments.task,
        seeds=arguments.seeds,
        workers=arguments.workers,
        out=arguments.out / arguments.task,
        **PROTOCOLS[arguments.task],
    )
    curves, rival = 100 * comparison.mean_curves[comparison.ranking], job.rule_to_beat
    table = (100 * comparison.by_dataset.T).round(1)
    table["mean F1"], table["last F1"] = curves.mean().round(1), curves.iloc[-1].round(1)
    table["gain over random"] = (curves.mean() - curves["random"].mean()).round(1)
    if rival in curves:
        table[f"budget for {rival}'s last F1"] = curves.apply(share_needed, target=curves[rival].iloc[-1])
    print_table(table, "strategy")
