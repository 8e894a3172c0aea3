"""Teaching a model one number for each row."""

from metaal.features.regression import REGRESSION_FEATURES
from metaal.jobs.job import Job
from metaal.objectives import Objective
from metaal.rules import choosing, disagreement, distances
from metaal.targets.regression import TARGET

JOB = Job(
    name=TARGET.name,
    objective=Objective(TARGET),
    features=REGRESSION_FEATURES,
    rules={
        "random": choosing.random,
        "greedy": distances.greedy,
        "committee": disagreement.committee_variance,
        "lcmd": distances.lcmd,
    },
    rule_to_beat="lcmd",
    policies={"learned": "regression.json"},
    plainest_rule=("variance", {"variance": 1}),
    practice_learners=("linear", "auto"),
)
