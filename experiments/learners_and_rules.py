"""The learned policy against the rules, with each learner: 20 batches of 10 labels, from none.

    python experiments/learners_and_rules.py DATA... --strategies learned,tcm,margin

A cell is the gain over random sampling, in points. Runs are shared with headline.py.
"""

import pandas as pd
from common import parser, print_table

import metaal
from metaal.comparison.statistics import interval


def main():
    options = parser(__doc__, "suite")
    options.add_argument("data", nargs="+")
    options.add_argument("--strategies", default="learned,tcm,uherding,bait,margin")
    options.add_argument("--learners", default="logistic,forest,boosting,mlp,auto")
    args = options.parse_args()

    columns = {}
    for learner in args.learners.split(","):
        settings = {"learner": learner, "seeds": args.seeds, "workers": args.workers}
        runs = metaal.compare(args.data, args.strategies, out=args.out / learner, **settings).runs
        scores = 100 * runs.pivot_table("accuracy", "dataset", "strategy", sort=False)
        gains = scores.mean().drop("random") - scores["random"].mean()
        leads = (scores["learned"] - scores[gains.drop("learned").idxmax()]).to_numpy()
        lead = "{:+.2f} [{:+.2f}, {:+.2f}]".format(leads.mean(), *interval(leads))
        columns[learner] = {**gains.map("{:+.2f}".format), "learned over the best rule": lead}
    print_table(pd.DataFrame(columns), "strategy")


if __name__ == "__main__":
    main()
