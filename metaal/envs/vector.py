"""Hundreds of episodes, stepped at once and spread over the cores."""

from os import PathLike
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from joblib import effective_n_jobs
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from metaal.arrays import Array
from metaal.envs.labeling import LabelingEnv
from metaal.envs.settings import Settings
from metaal.errors import MetaalError
from metaal.features.batch import CANDIDATES

MAX_ENVS = 4096
KEEP = -1
"""In place of a seed, leaves an episode as it is."""


class LabelingVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` environments, which restart within the step that ends them.

    Each run of `copies` neighbors plays the same jobs, so that their scores can be compared without the
    luck of the task. The results are the same with any number of `workers`.
    """

    def __init__(
        self,
        num_envs: int = 128,
        definition: str | PathLike[str] | Settings | None = None,
        *,
        copies: int = 1,
        workers: int = 1,
        **settings: Any,
    ) -> None:
        if not (1 <= copies <= num_envs <= MAX_ENVS and num_envs % copies == 0):
            raise MetaalError(f"`num_envs` must be a multiple of `copies`, and at most {MAX_ENVS}.")
        self.settings = Settings.of(definition, **settings).loaded()
        self.num_envs, self.copies = num_envs, copies
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        single = LabelingEnv(self.settings)
        self.columns = single.columns
        if copies > 1 and "cost" in self.columns:
            raise MetaalError(
                "Copies of a job would spend a budget of cost at different times. Use copies=1."
            )
        self.single_observation_space, self.single_action_space = (
            single.observation_space,
            single.action_space,
        )
        self.observation_space = batch_space(single.observation_space, num_envs)
        self.action_space = batch_space(single.action_space, num_envs)

        self._shares = np.array_split(np.arange(num_envs), min(effective_n_jobs(workers), num_envs))
        own, *others = (share % copies for share in self._shares)
        self._shard = _Shard(self.settings, own)
        self._workers = [
            ProcessPoolExecutor(1, initializer=_host, initargs=(self.settings, c)) for c in others
        ]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """With `options={"reset_mask": mask}`, only those environments start anew."""
        super().reset(seed=seed)
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise MetaalError(f"`reset_mask` must be an array of {self.num_envs} booleans.")
        if (mask != mask[:: self.copies].repeat(self.copies)).any():
            raise MetaalError("`reset_mask` must restart all the copies of a job, or none of them.")
        seeds = self.np_random.integers(2**31, size=self.num_envs // self.copies).repeat(self.copies)
        self._observations, scores = self._on_all_shards("reset", np.where(mask, seeds, KEEP))
        return self._observations, {"score": scores, "_score": mask.copy()}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        actions = np.asarray(actions)
        # Checked here, since a shard would stop halfway and leave its episodes out of step.
        if actions.shape != (self.num_envs,) or not ((actions >= 0) & (actions < CANDIDATES)).all():
            raise MetaalError(f"Give {self.num_envs} actions, each a slot from 0 to {CANDIDATES - 1}.")
        self._observations, rewards, ended, scores, last_scores, round_ended = self._on_all_shards(
            "step", actions
        )
        everyone = np.ones(self.num_envs, bool)
        info = {"score": scores, "_score": everyone, "round_ended": round_ended, "_round_ended": everyone}
        if ended.any():
            info |= self._final_info(ended, last_scores)
        return self._observations, rewards, ended, np.zeros_like(ended), info

    def action_masks(self) -> Array:
        """The open slots of each environment."""
        return self._observations[:, :, -1] > 0

    def _final_info(self, ended: Array, last_scores: Array) -> dict[str, Any]:
        """What Gymnasium's same-step mode says of the episodes that have just ended."""
        observations = np.full(self.num_envs, None, object)
        for env in np.flatnonzero(ended):
            observations[env] = np.zeros_like(self._observations[env])
        last = {"score": last_scores * ended, "_score": ended, "round_ended": ended, "_round_ended": ended}
        return {"final_obs": observations, "_final_obs": ended, "final_info": last, "_final_info": ended}

    def close_extras(self, **kwargs: Any) -> None:
        for worker in self._workers:
            worker.shutdown(kill_workers=True)

    def _on_all_shards(self, method: str, values: Array) -> list[Array]:
        own, *others = (values[share] for share in self._shares)
        futures = [one.submit(_call, method, part) for one, part in zip(self._workers, others, strict=True)]
        results = [getattr(self._shard, method)(own), *(future.result() for future in futures)]
        return [np.concatenate(parts) for parts in zip(*results, strict=True)]


class _Shard:
    """The environments of one process."""

    def __init__(self, settings: Settings, copies: Array) -> None:
        self.envs = [LabelingEnv(settings, copy=int(copy)) for copy in copies]

    def reset(self, seeds: Array) -> list[Array]:
        results = []
        for env, seed in zip(self.envs, seeds.tolist(), strict=True):
            if seed != KEEP:
                env.reset(seed=seed)
            elif not hasattr(env, "episode"):
                raise MetaalError("The first `reset` must start every environment. Leave out `reset_mask`.")
            results.append((env.episode.observe(), env.score))
        return [np.array(column) for column in zip(*results, strict=True)]

    def step(self, actions: Array) -> list[Array]:
        results = []
        for env, action in zip(self.envs, actions.tolist(), strict=True):
            observation, reward, ended, _, info = env.step(action)
            if ended:
                observation, _ = env.reset()
            results.append((observation, reward, ended, env.score, info["score"], info["round_ended"]))
        return [np.array(column) for column in zip(*results, strict=True)]


_hosted: list[_Shard] = []


def _host(settings: Settings, copies: Array) -> None:
    threadpool_limits(1)
    _hosted.append(_Shard(settings, copies))


def _call(method: str, values: Array) -> list[Array]:
    return getattr(_hosted[0], method)(values)
