"""How many labels `Loop(X)` needs with all its defaults, and how much the policy and the learner each save.

    python experiments/defaults.py DATA...

The target is the mean accuracy that margin reaches in 200 labels with logistic regression or the forest,
whichever is higher. Runs are shared with headline.py.
"""

import numpy as np
import pandas as pd
from common import parser, print_table

import metaal
from metaal.comparison.statistics import labels_to_reach
from metaal.names import counted


def main():
    options = parser(__doc__, "suite")
    options.add_argument("data", nargs="+")
    options.add_argument("--policy", default="learned")
    args = options.parse_args()

    curves = {}
    for learner in ("logistic", "forest", "auto"):
        settings = {"learner": learner, "seeds": args.seeds, "workers": args.workers, "baseline": "margin"}
        comparison = metaal.compare(args.data, ["margin", args.policy], out=args.out / learner, **settings)
        curves[learner] = comparison.mean_curves.set_axis(["margin", "policy"], axis=1)
    curves = pd.concat(curves, axis=1)
    final = curves.iloc[-1].unstack()
    usual = final.loc[["logistic", "forest"], "margin"].idxmax()
    target = final.loc[usual, "margin"]
    needed = curves.apply(
        lambda curve: labels_to_reach(curve.index.to_numpy(), curve.to_numpy(), target)
    ).unstack()

    print(
        f"{len(comparison.datasets)} datasets, {counted(args.seeds, 'seed')}. "
        f"Labels to reach {target:.2%}, which margin reaches in 200 with the {usual} learner; "
        "in parentheses, the accuracy at 200 labels:\n"
    )
    shown = needed.map(lambda labels: "over 200" if np.isnan(labels) else f"{labels:.1f}") + final.map(
        " ({:.2%})".format
    )
    print_table(shown.rename(columns={"policy": args.policy}), "learner")

    # Each change is credited with the mean of its saving when made first and when made second, in log labels.
    (neither, policy), (learner, both) = np.log(needed.loc[[usual, "auto"], ["margin", "policy"]].to_numpy())
    share = (neither - policy + learner - both) / 2 / (neither - both)
    if np.isfinite(share):
        print(f"Of the saving, {share:.0%} is the policy's and {1 - share:.0%} the learner's.\n")
    print(f"Datasets: {', '.join(comparison.datasets.index)}.", *comparison.warnings, sep="\n")


if __name__ == "__main__":
    main()
