"""The labeling loop as a Gymnasium environment. Importing this registers `metaal/Labeling-v0`."""

import gymnasium

from metaal.envs.agents import COLUMNS, AgentStrategy
from metaal.envs.labeling import LabelingEnv
from metaal.envs.settings import Settings
from metaal.envs.vector import LabelingVectorEnv

__all__ = ["COLUMNS", "AgentStrategy", "LabelingEnv", "LabelingVectorEnv", "Settings"]

gymnasium.register(
    "metaal/Labeling-v0",
    entry_point="metaal.envs:LabelingEnv",
    vector_entry_point="metaal.envs:LabelingVectorEnv",
)
