"""The models that are fitted to the answers."""

from typing import TYPE_CHECKING, Any

from metaal.learners.model import Model
from metaal.learners.named import LEARNERS, make_learner, torch_classifier

if TYPE_CHECKING:
    from metaal.learners.networks import TorchClassifier

__all__ = ["LEARNERS", "Model", "TorchClassifier", "make_learner"]


def __getattr__(name: str) -> Any:
    if name != "TorchClassifier":
        raise AttributeError(f"module 'metaal.learners' has no attribute {name!r}")
    return torch_classifier()
