"""The Gymnasium environment."""

from os import PathLike
from typing import Any

import gymnasium
import numpy as np

from metaal.arrays import Array
from metaal.envs.episode import Episode
from metaal.envs.scenarios import draw_scenario
from metaal.envs.settings import Settings
from metaal.errors import MetaalError
from metaal.features import LIMIT
from metaal.features.batch import CANDIDATES


class LabelingEnv(gymnasium.Env[Array, Any]):
    """Spend a budget of labels on a task whose answers are known, to make a learner as good as can be.

    ## Observation
    A float32 `Box` with a row for each of 128 candidates and a column for each name in `columns`: the
    meta-features, and last `open`, which is 1 where the slot may be picked. Slots run from the most
    uncertain candidate to the least. No hidden label has any effect on it.

    ## Action
    The slot to label. A closed slot stands for the first open one. The features follow each pick; when
    the batch is full, the answers arrive, the learner is refitted, and there are new candidates.

    ## Reward
    0, but on the last pick of a batch: then the change in the test score, which is 1 at best for the
    built-in rewards. If `reward` is a loss, the score is its negative. If rows have a cost, the budget
    goes by it, so the rewards add up to the gain for that much cost.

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
        self.settings, self.copy = Settings.of(definition, **settings).loaded(), copy
        self.columns = [*self.settings.feature_names(), "open"]
        limits = [self.settings.job.features.feature(name).limit for name in self.columns[:-1]]
        high = np.tile(np.array([*limits, LIMIT], np.float32), (CANDIDATES, 1))
        self.observation_space = gymnasium.spaces.Box(-high, high)
        self.action_space = gymnasium.spaces.Discrete(CANDIDATES)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        scenario = draw_scenario(self.settings, self.np_random)
        self.episode = Episode(scenario, int(self.np_random.integers(2**30)) + self.copy, self.columns[:-1])
        self.score = self.episode.score()
        return self.episode.observe(), {"score": self.score, "round_ended": False}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not hasattr(self, "episode") or self.episode.done:
            raise MetaalError("No episode is under way. Call `reset` to start one.")
        if not 0 <= action < CANDIDATES:
            raise MetaalError(f"The action is {action}, but slots run from 0 to {CANDIDATES - 1}.")
        self.episode.pick(int(action))
        previous = self.score
        if self.episode.round_ended:
            self.score = self.episode.score()
        info = {"score": self.score, "round_ended": self.episode.round_ended}
        return self.episode.observe(), self.score - previous, self.episode.done, False, info

    def action_masks(self) -> Array:
        """The open slots, under the name that sb3-contrib's MaskablePPO looks for."""
        return self.episode.observe()[:, -1] > 0
