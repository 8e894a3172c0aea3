"""The learned strategies, and their file."""

from metaal.policies.files import read_policy
from metaal.policies.policy import Policy

__all__ = ["Policy", "read_policy"]
