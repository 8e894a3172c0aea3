"""Importing this module makes every storable learner known to `metaal.storage.loads`."""

from metaal.learners import auto, plain, quick_forest, quick_logistic
from metaal.learners.plain import as_plain_data

__all__ = ["as_plain_data", "auto", "plain", "quick_forest", "quick_logistic"]
