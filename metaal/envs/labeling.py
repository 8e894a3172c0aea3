"""The Gymnasium environment."""

from os import PathLike
from typing import Any

import gymnasium
import numpy as np

from metaal.arrays import Array
from metaal.envs.agents import COLUMNS
from metaal.envs.episode import Episode
from metaal.envs.jobs import draw_job, with_loaded_tasks
from metaal.envs.settings import Settings
from metaal.errors import MetaalError
from metaal.features import LIMIT
from metaal.features.shortlist import CANDIDATES


class LabelingEnv(gymnasium.Env[Array, Any]):
    """Spend a budget of labels on a task whose answers are known, to make a learner as good as can be.

    ## Observation
    A float32 `Box` with a row for each of 128 candidates and a column for each name in `COLUMNS`: the
    meta-features, and last `open`, which is 1 where the slot may be picked. Slots run from the most
    uncertain candidate to the least. No hidden label has any effect on it.

    ## Action
    The slot to label. A closed slot stands for the first open one. The features follow each pick; when
    the batch is full, the answers arrive, the learner is refitted, and there are new candidates.

    ## Reward
    0, but on the last pick of a batch: then the change in the test score, which is 1 at best.

    ## End
    The episode terminates when the budget or the pool is spent.

    ## Info
    `score`, the test score now, and `round_ended`, true after the last pick of a batch.

    ## Arguments
    `definition` is a TOML file of `Settings`; keyword arguments override it. Environments that are reset
    with the same seed play the same jobs, and see other shortlists if they differ in `copy`.
    """

    def __init__(
        self,
        definition: str | PathLike[str] | Settings | None = None,
        *,
        copy: int = 0,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        """Nothing is rendered, but stable-baselines3 passes a `render_mode` to what it makes by name."""
        self.settings, self.copy = with_loaded_tasks(Settings.of(definition, **settings)), copy
        self.observation_space = gymnasium.spaces.Box(-LIMIT, LIMIT, (CANDIDATES, len(COLUMNS)), np.float32)
        self.action_space = gymnasium.spaces.Discrete(CANDIDATES)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        job = draw_job(self.settings, self.np_random)
        self.episode = Episode(job, int(self.np_random.integers(2**30)) + self.copy)
        return self.episode.observe(), {"score": self.episode.score, "round_ended": False}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not hasattr(self, "episode") or self.episode.done:
            raise MetaalError("No episode is under way. Call `reset` to start one.")
        if not 0 <= action < CANDIDATES:
            raise MetaalError(f"The action is {action}, but slots run from 0 to {CANDIDATES - 1}.")
        reward = self.episode.pick(int(action))
        info = {"score": self.episode.score, "round_ended": self.episode.round_ended}
        return self.episode.observe(), reward, self.episode.done, False, info

    def action_masks(self) -> Array:
        """The open slots, under the name that sb3-contrib's MaskablePPO looks for."""
        return self.episode.observe()[:, -1] > 0
