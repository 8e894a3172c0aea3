"""Teaching a model any number of tags for each row."""

from metaal.features.parts import PART_FEATURES
from metaal.jobs.job import Job
from metaal.objectives import Objective
from metaal.rules import choosing, clusters, distances, parts
from metaal.targets.multilabel import TARGET

JOB = Job(
    name=TARGET.name,
    objective=Objective(TARGET),
    features=PART_FEATURES,
    rules={
        "random": choosing.random,
        "closest_tag": parts.closest_tag,
        "summed_uncertainty": parts.summed_uncertainty,
        "cvirs": parts.cvirs,
        "kmeans": clusters.kmeans,
        "coreset": distances.coreset,
    },
    rule_to_beat="summed_uncertainty",
    policies={"learned": "multilabel.json"},
    plainest_rule=("summed_uncertainty", {"doubt": 1}),
    practice_learners=("auto",),
)
