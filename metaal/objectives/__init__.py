"""What a labeling job is for: what is rewarded, and when the job is done."""

from metaal.objectives.objective import MetricLike, Objective, Outcome, Progress

__all__ = ["MetricLike", "Objective", "Outcome", "Progress"]
