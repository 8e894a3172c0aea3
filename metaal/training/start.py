"""Where training starts."""

from metaal.arrays import TaskKind
from metaal.features import FEATURES
from metaal.policies import Policy
from metaal.policies.terms import Linear

CLASSIFICATION = {
    "margin": -3.0,
    "margin_rank": -0.6,
    "nearby_error": 2.0,
    "disagreement": 0.8,
    "teaching": 0.3,
    "coverage_gain": 1.8,
    "close_coverage_gain": 0.6,
    "outlier_score": -0.3,
    "variance_reduction": 2.0,
    "variance_reduction_errors": 2.0,
    "linear_reduction": 0.6,
    "rival_reduction": 0.8,
    "novelty": 0.2,
    "pick_distance": 1.4,
    "class_share": -0.6,
    "class_shortfall": 0.5,
    "rejected_likeness": -6.0,
}
REGRESSION = {
    "entropy": 1.0,
    "coverage_gain": 1.0,
    "coverage_gain_all": 1.0,
    "variance_reduction": 3.0,
    "linear_reduction": 2.0,
    "variance": 0.5,
    "pick_distance": 1.0,
    "class_share": -0.3,
    "rejected_likeness": -6.0,
}


def starting_rule(task: TaskKind) -> Policy:
    """A hand-set linear rule: uncertain rows that stand for many others. It spares training the basics."""
    weights = REGRESSION if task == "regression" else CLASSIFICATION
    return Policy(task=task, terms=[Linear(weights=[weights.get(name, 0) for name in FEATURES])])
