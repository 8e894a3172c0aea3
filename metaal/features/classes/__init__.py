"""The features of rows that have one class. None depends on the number of columns, classes or rows."""

from metaal.features import FeatureSet
from metaal.features.classes.balance import BALANCE
from metaal.features.classes.context import ClassShortlister
from metaal.features.classes.coverage import COVERAGE
from metaal.features.classes.novelty import NOVELTY, REJECTIONS
from metaal.features.classes.second_opinion import SECOND_OPINION
from metaal.features.classes.situation import SITUATION
from metaal.features.classes.uncertainty import UNCERTAINTY
from metaal.features.classes.variance import VARIANCE

CLASS_FEATURES = FeatureSet.of(
    ClassShortlister, UNCERTAINTY, SECOND_OPINION, COVERAGE, VARIANCE, NOVELTY, BALANCE, REJECTIONS, SITUATION
)
