"""Checking suggested labels, such as a language model's, so that the whole pool ends up labeled rightly."""

from metaal.errors import MetaalError
from metaal.features.suggestions import SUGGESTION_FEATURES
from metaal.jobs.job import Job
from metaal.objectives.checking import Checking
from metaal.rules import choosing, suggestions, uncertainty
from metaal.targets import Target
from metaal.targets.classification import TARGET

JOB = Job(
    name="suggestions",
    objective=Checking(TARGET),
    features=SUGGESTION_FEATURES,
    rules={
        "random": choosing.random,
        "confident_learning": suggestions.confident_learning,
        "self_confidence": suggestions.self_confidence,
        "least_confidence": uncertainty.least_confidence,
        "margin": uncertainty.margin,
        "entropy": uncertainty.entropy,
        "power_margin": uncertainty.power_margin,
    },
    rule_to_beat="confident_learning",
    policies={"learned": "suggestions.json"},
    plainest_rule=("margin", {"margin": -1}),
    practice_learners=("quick_logistic",),
)


def suggestions_job(target: Target) -> Job:
    if target is not TARGET:
        raise MetaalError(f"A suggestion is one class, so {target.name} takes none. Leave them out.")
    return JOB
