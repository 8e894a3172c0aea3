"""Learned active learning: train a policy that chooses what to label, deploy it, and compare it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from metaal.version import __version__ as __version__

if TYPE_CHECKING:
    from metaal.comparison import compare
    from metaal.errors import MetaalError
    from metaal.jobs import load_policy
    from metaal.loop import Loop, select
    from metaal.pool import Pool
    from metaal.predictor import load_model
    from metaal.project import Project
    from metaal.training import train

__all__ = [
    "Loop",
    "MetaalError",
    "Pool",
    "Project",
    "compare",
    "load_model",
    "load_policy",
    "select",
    "train",
]

# Names load on first use, so that `metaal --help` doesn't wait for scikit-learn.
_HOMES = {
    "Loop": "loop",
    "MetaalError": "errors",
    "Pool": "pool",
    "Project": "project",
    "compare": "comparison",
    "load_model": "predictor",
    "load_policy": "jobs",
    "select": "loop",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'metaal' has no attribute {name!r}")
    return getattr(import_module(f"metaal.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
