"""Proximal policy optimization, by stable-baselines3."""

from typing import cast

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

from metaal.arrays import Array
from metaal.envs import LabelingEnv, LabelingVectorEnv, Settings
from metaal.envs.sb3 import RelativeRewardVecEnv
from metaal.policies import Policy
from metaal.policies.terms import Term
from metaal.training.network import CandidatePolicy, Extractor
from metaal.training.scorer import hidden_sizes

ENVS, COPIES, MINIBATCH = 64, 8, 640
MAX_STEPS = 640
"""Per environment and rollout, which bounds the memory at long budgets."""
FIRST_RATE, FINE_TUNING_RATE = 3e-3, 4e-4
"""Each falls to zero over the training."""
DISCOUNT_PER_TEN_LABELS = 0.7


class PPOTrainer:
    def __init__(
        self, settings: Settings, policy: Policy, seed: int, workers: int, is_fine_tuning: bool
    ) -> None:
        self.rate = self.first_rate = FINE_TUNING_RATE if is_fine_tuning else FIRST_RATE
        hidden, (typical_features, picks) = hidden_sizes(policy.terms), _sample_play(settings, policy)
        self.steps = min(picks, MAX_STEPS)
        self.episodes_per_rollout = max(1, ENVS * self.steps // picks)
        self.threads, copies = workers, 1 if "cost" in policy.features else COPIES
        self.envs = RelativeRewardVecEnv(LabelingVectorEnv(ENVS, settings, copies=copies, workers=workers))
        self.agent = PPO(
            CandidatePolicy,
            self.envs,
            learning_rate=lambda _: self.rate,
            n_steps=self.steps,
            batch_size=max(
                size for size in range(ENVS, MINIBATCH + 1, ENVS) if ENVS * self.steps % size == 0
            ),
            n_epochs=1,
            gamma=DISCOUNT_PER_TEN_LABELS ** (1 / max(10, settings.batch_size)),
            gae_lambda=1,
            policy_kwargs={"hidden": hidden},
            seed=seed % 2**31,
            device="cpu",
        )
        self.agent.set_logger(Logger(None, []))
        self.scorer = cast(Extractor, self.agent.policy.mlp_extractor).scorer
        self.scorer.load(policy.terms, typical_features)

    def practice(self, progress: float) -> int:
        self.rate = self.first_rate * (1.02 - progress)
        torch.set_num_threads(self.threads)
        with threadpool_limits(1, user_api="blas"):
            self.agent.learn(ENVS * self.steps, reset_num_timesteps=False)
        return self.episodes_per_rollout

    def terms(self, refit: bool) -> list[Term]:
        return self.scorer.terms()

    def close(self) -> None:
        self.envs.close()


def _sample_play(settings: Settings, policy: Policy) -> tuple[torch.Tensor, int]:
    """The features that a few episodes show, and the usual number of picks in one."""
    env = LabelingEnv(settings, learners=settings.learners[0], long_jobs=0)
    seen: list[Array] = []
    lengths: list[int] = []
    while len(lengths) < 12 and len(seen) < 2000:
        env.reset(seed=len(lengths))
        before = len(seen)
        while not env.episode.done:
            seen.append(env.episode.batch.features[::8].copy())
            env.episode.pick(policy.best_slot(env.episode.batch))
        lengths.append(len(seen) - before)
    return torch.from_numpy(np.concatenate(seen)), max(lengths)
