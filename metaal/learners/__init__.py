"""The models that are fitted to the answers."""

from metaal.learners.model import Model
from metaal.learners.named import LEARNERS, make_learner

__all__ = ["LEARNERS", "Model", "make_learner"]
