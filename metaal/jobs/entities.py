"""Teaching a model the entities in texts. With a user's own probabilities, the parts may also be boxes."""

from metaal.features.parts import PART_FEATURES
from metaal.jobs.job import Job
from metaal.objectives import Objective
from metaal.rules import choosing, clusters, distances, parts
from metaal.targets.entities import TARGET

JOB = Job(
    name=TARGET.name,
    objective=Objective(TARGET),
    features=PART_FEATURES,
    rules={
        "random": choosing.random,
        "mnlp": parts.mnlp,
        "token_entropy": parts.token_entropy,
        "summed_uncertainty": parts.summed_uncertainty,
        "kmeans": clusters.kmeans,
        "coreset": distances.coreset,
    },
    rule_to_beat="mnlp",
    policies={"learned": "entities.json"},
    plainest_rule=("uncertainty_per_word", {"doubt": 1}),
    practice_learners=("auto",),
)
