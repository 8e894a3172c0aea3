"""Strategies: the hand-written rules and the learned policies."""

from metaal.policies.files import load_policy
from metaal.policies.named import StrategyLike, make_strategy, strategy_names
from metaal.policies.policy import Policy

__all__ = ["Policy", "StrategyLike", "load_policy", "make_strategy", "strategy_names"]
