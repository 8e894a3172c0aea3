"""The vector environment as stable-baselines3 wants it, with a reward that it can learn from."""

from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import VecEnv

from metaal.arrays import Array
from metaal.envs.vector import LabelingVectorEnv

CARRYOVER = 0.62
"""About this much of a lead over the other copies lasts into the next round by itself."""
QUIET = 0.006
"""The spread of scores below which a round is not magnified further."""


class RelativeRewardVecEnv(VecEnv):
    """Rewards each round with the lead that it newly gained over the other copies of the same job.

    The plain gain in score is mostly the luck of the task and the split, which the copies share. Leads
    are divided by their recent spread, so that a few erratic jobs don't drown out the rest.
    """

    def __init__(self, envs: LabelingVectorEnv) -> None:
        self.envs = envs
        super().__init__(envs.num_envs, envs.single_observation_space, envs.single_action_space)
        self._leads = np.zeros((envs.num_envs // envs.copies, envs.copies))
        self._variance = np.zeros((len(self._leads), 1))

    def reset(self) -> Array:
        self._leads[:], self._variance[:] = 0, 0
        observations, _ = self.envs.reset(seed=self._seeds[0])
        self._reset_seeds()
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, gains, ended, _, info = self.envs.step(self._actions)
        scores = np.where(ended, info["final_info"]["score"], info["score"]) if ended.any() else info["score"]
        rewards = self._relative(scores, info["round_ended"], ended) if self.envs.copies > 1 else gains
        infos: list[dict[str, Any]] = [{"score": score} for score in scores.tolist()]
        for env in np.flatnonzero(ended):
            infos[env] |= {"terminal_observation": info["final_obs"][env], "TimeLimit.truncated": False}
        return observations, rewards.astype(np.float32), ended, infos

    def _relative(self, scores: Array, round_ended: Array, ended: Array) -> Array:
        scores, jobs = scores.reshape(self._leads.shape), round_ended[:: self.envs.copies]
        leads, rewards = (scores - scores.mean(1, keepdims=True))[jobs], np.zeros_like(scores)
        news, earlier = leads - CARRYOVER * self._leads[jobs], self._variance[jobs]
        variance = np.mean(news**2, axis=1, keepdims=True)
        self._variance[jobs] = np.where(earlier > 0, 0.6 * earlier + 0.4 * variance, variance)
        rewards[jobs], self._leads[jobs] = news / np.sqrt(self._variance[jobs] + QUIET**2), leads
        self._leads[ended[:: self.envs.copies]] = self._variance[ended[:: self.envs.copies]] = 0
        return rewards.ravel()

    def close(self) -> None:
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.envs, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list[Any]:
        result = getattr(self.envs, method_name)(*args, **kwargs)
        is_by_env = method_name == "action_masks"
        return [result[env] if is_by_env else result for env in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
