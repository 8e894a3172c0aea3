"""The two ways to deploy a strategy: `Loop` keeps the answers and the model, `select` keeps nothing."""

from metaal.loop.stateful import Loop
from metaal.loop.stateless import select

__all__ = ["Loop", "select"]
