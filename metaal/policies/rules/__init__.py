"""The hand-written strategies."""

from metaal.arrays import TaskKind
from metaal.policies.rules.choosing import random
from metaal.policies.rules.uncertainty import entropy, least_confidence, margin
from metaal.pool import Strategy

RULES: dict[TaskKind, dict[str, Strategy]] = {
    "classification": {
        "random": random,
        "least_confidence": least_confidence,
        "margin": margin,
        "entropy": entropy,
    },
    "regression": {"random": random},
}
REGRESSION_DEFAULT = "random"
