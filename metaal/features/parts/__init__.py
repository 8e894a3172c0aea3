"""The features of rows that have parts: tags, words or boxes, each with probabilities.

A part's *doubt* is the sum of p(1 - p) over its classes. Most features are sums over a row's parts, divided
by the row's cost, on a log scale on which the mean candidate is about 0.
"""

from metaal.features import FeatureSet
from metaal.features.parts.balance import BALANCE
from metaal.features.parts.shortlist import PartShortlister
from metaal.features.parts.situation import REJECTIONS, SITUATION
from metaal.features.parts.uncertainty import UNCERTAINTY
from metaal.features.parts.variance import NOVELTY, VARIANCE

PART_FEATURES = FeatureSet.of(PartShortlister, UNCERTAINTY, BALANCE, VARIANCE, NOVELTY, REJECTIONS, SITUATION)
