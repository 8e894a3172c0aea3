"""Training a policy in the environment."""

from metaal.training.run import train

__all__ = ["train"]
