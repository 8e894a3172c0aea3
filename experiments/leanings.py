"""What a policy leans on as labels accumulate: the table on its card.

    python experiments/leanings.py learned [--task regression]

The policy plays 20 made-up tasks. For each pick and each group of features, we take the score that the row
would lose if it were ordinary in that group. A cell is the group's share of those losses.
"""

import argparse

import pandas as pd
from common import print_table

import metaal
from metaal.envs import LabelingEnv
from metaal.policies.reasons import Pick, leanings

STAGES = {"0 to 9 labels": 10, "10 to 39": 40, "40 to 99": 100, "100 to 199": 200}


def main():
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("policy")
    options.add_argument("--task", default="classification")
    args = options.parse_args()
    policy = metaal.load_policy(args.policy, args.task)
    learners = {"learners": "linear"} if args.task == "regression" else {}
    env = LabelingEnv(task=args.task, tasks=[], budget=200, features=policy.features, **learners)
    features, picks = env.settings.job.features, []
    group_of = {one.name: group.name for group in features.groups if group.reason for one in group.features}
    groups = [group_of.get(name, "") for name in policy.features]
    for seed in range(20):
        env.reset(seed=seed)
        for label in range(200):
            slot = policy.best_slot(env.episode.batch)
            stage = next(name for name, end in STAGES.items() if label < end)
            picks.append({"stage": stage, **leanings(policy.score, Pick.of(env.episode.batch, slot), groups)})
            env.step(slot)
    losses = pd.DataFrame(picks).set_index("stage").clip(lower=0).groupby("stage", sort=False).sum().T
    print_table((losses / losses.sum()).drop("rejections").map("{:.0%}".format), "Features")


if __name__ == "__main__":
    main()
