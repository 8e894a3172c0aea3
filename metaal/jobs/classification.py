"""Teaching a model one class for each row."""

from metaal.features.classes import CLASS_FEATURES
from metaal.jobs.job import Job
from metaal.objectives import Objective
from metaal.rules import choosing, clusters, density, disagreement, distances, gradients, hybrids, uncertainty
from metaal.targets.classification import TARGET

JOB = Job(
    name=TARGET.name,
    objective=Objective(TARGET),
    features=CLASS_FEATURES,
    rules={
        "random": choosing.random,
        "least_confidence": uncertainty.least_confidence,
        "margin": uncertainty.margin,
        "entropy": uncertainty.entropy,
        "power_margin": uncertainty.power_margin,
        "density_margin": density.density_margin,
        "committee": disagreement.committee,
        "mc_entropy": disagreement.mc_entropy,
        "bald": disagreement.bald,
        "kmeans": clusters.kmeans,
        "coreset": distances.coreset,
        "typiclust": clusters.typiclust,
        "tcm": clusters.tcm,
        "badge": gradients.badge,
        "bait": gradients.bait,
        "falcun": hybrids.falcun,
        "uherding": hybrids.uherding,
    },
    rule_to_beat="margin",
    policies={
        "learned": "ppo.json",
        "network": "network.json",
        "ppo": "ppo.json",
        "lightgbm": "lightgbm.json",
    },
    priced_policies={"learned": "network.json"},
    plainest_rule=("margin", {"margin": -1}),
    practice_learners=("quick_logistic", "quick_forest"),
)
