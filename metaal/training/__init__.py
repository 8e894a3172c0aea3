"""Training a policy in the environment, by PPO or as a LightGBM ranker."""

from metaal.training.run import train

__all__ = ["train"]
