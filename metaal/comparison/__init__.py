"""Strategies side by side on labeled data: paired runs, their statistics, and the report."""

from metaal.comparison.comparing import compare
from metaal.comparison.result import Comparison

__all__ = ["Comparison", "compare"]
