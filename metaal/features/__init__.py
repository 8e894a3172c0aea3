"""The meta-features that a policy sees of each candidate row: the state of the environment."""

from metaal.features.feature import LIMIT, Context, Feature, Group, Shortlister, shared
from metaal.features.feature_set import FeatureSet, FeaturesLike

__all__ = ["LIMIT", "Context", "Feature", "FeatureSet", "FeaturesLike", "Group", "Shortlister", "shared"]
