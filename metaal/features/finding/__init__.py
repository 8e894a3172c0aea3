"""The features of candidates when one class is sought."""

from functools import partial
from typing import Any

from metaal.features import FeatureSet
from metaal.features.finding.context import Rankers
from metaal.features.finding.exploration import NOVELTY, TEACHING
from metaal.features.finding.ranking import LEARNER, NEIGHBORS, SITUATION


def finding_features(find: Any) -> FeatureSet:
    return FeatureSet.of(partial(Rankers, find), LEARNER, NEIGHBORS, NOVELTY, TEACHING, SITUATION)
