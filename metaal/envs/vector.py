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
from metaal.envs.jobs import with_loaded_tasks
from metaal.envs.labeling import LabelingEnv
from metaal.envs.settings import Settings
from metaal.errors import MetaalError
from metaal.features.shortlist import CANDIDATES

MAX_ENVS = 4096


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
        self.settings = with_loaded_tasks(Settings.of(definition, **settings))
        self.num_envs, self.copies = num_envs, copies
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        single = LabelingEnv(self.settings)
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
        super().reset(seed=seed)
        seeds = self.np_random.integers(2**31, size=self.num_envs // self.copies).repeat(self.copies)
        observations, scores = self._on_all_shards("reset", seeds)
        return observations, {"score": scores}

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        actions = np.asarray(actions)
        # Checked here, since a shard would stop halfway and leave its episodes out of step.
        if actions.shape != (self.num_envs,) or not ((actions >= 0) & (actions < CANDIDATES)).all():
            raise MetaalError(f"Give {self.num_envs} actions, each a slot from 0 to {CANDIDATES - 1}.")
        observations, rewards, ended, scores, round_ended = self._on_all_shards("step", actions)
        return (
            observations,
            rewards,
            ended,
            np.zeros_like(ended),
            {"score": scores, "round_ended": round_ended},
        )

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
        results = [env.reset(seed=int(seed)) for env, seed in zip(self.envs, seeds, strict=True)]
        return [np.array([first for first, _ in results]), np.array([info["score"] for _, info in results])]

    def step(self, actions: Array) -> list[Array]:
        results = []
        for env, action in zip(self.envs, actions.tolist(), strict=True):
            observation, reward, ended, _, info = env.step(action)
            results.append((env.reset()[0] if ended else observation, reward, ended, *info.values()))
        return [np.array(column) for column in zip(*results, strict=True)]


_hosted: list[_Shard] = []


def _host(settings: Settings, copies: Array) -> None:
    threadpool_limits(1)
    _hosted.append(_Shard(settings, copies))


def _call(method: str, values: Array) -> list[Array]:
    return getattr(_hosted[0], method)(values)
