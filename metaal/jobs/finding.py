"""Finding nearly all rows of one class, while reading few of the others."""

from functools import partial
from typing import Any

from metaal.errors import MetaalError
from metaal.features.finding import finding_features
from metaal.jobs.job import Job
from metaal.objectives.finding import Finding
from metaal.rules import choosing, finding
from metaal.targets import Target
from metaal.targets.classification import TARGET


def finding_job(target: Target, find: Any, recall: float | None, stop: str | None) -> Job:
    if target is not TARGET:
        raise MetaalError(f"`find` seeks one class, and can't be used for {target.name}. Leave out `task`.")
    find = find.item() if getattr(find, "ndim", None) == 0 else find
    return Job(
        name="finding",
        objective=Finding(TARGET, find, recall, stop),
        features=finding_features(find),
        rules={
            "random": choosing.random,
            "highest_probability": partial(finding.highest_probability, find),
            "asreview": partial(finding.asreview, find),
            "autotar": partial(finding.autotar, find),
        },
        rule_to_beat="highest_probability",
        policies={"learned": "finding.json"},
        plainest_rule=("highest_probability", {"relevance_rank": 1}),
        practice_learners=("auto",),
        encoding={"words": True},
    )
