"""Proximal policy optimization, by stable-baselines3."""

from typing import cast

import numpy as np
import torch
from joblib import effective_n_jobs
from stable_baselines3 import PPO
from stable_baselines3.common.logger import Logger
from threadpoolctl import threadpool_limits

from metaal.envs import LabelingEnv, LabelingVectorEnv, Settings
from metaal.envs.sb3 import RelativeRewardVecEnv
from metaal.policies import Policy
from metaal.policies.terms import Term
from metaal.training.network import CandidatePolicy, Extractor
from metaal.training.scorer import hidden_sizes

ENVS, COPIES, MINIBATCH = 64, 8, 640
MAX_STEPS = 640
"""Per environment and rollout, which bounds the memory at long budgets."""
LEARNING_RATE = 4e-4
DISCOUNT_PER_TEN_LABELS = 0.7


class PPOTrainer:
    def __init__(self, settings: Settings, policy: Policy, seed: int, workers: int) -> None:
        hidden = hidden_sizes(policy.terms)
        self.steps, self.rate = min(settings.budget, MAX_STEPS), LEARNING_RATE
        self.episodes_per_rollout = max(1, ENVS * self.steps // settings.budget)
        self.threads = effective_n_jobs(workers)
        self.envs = RelativeRewardVecEnv(LabelingVectorEnv(ENVS, settings, copies=COPIES, workers=workers))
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
        self.scorer.load(policy.terms, _typical_features(settings, policy))

    def practice(self, progress: float) -> int:
        self.rate = LEARNING_RATE * (1.02 - progress)
        torch.set_num_threads(self.threads)
        with threadpool_limits(1, user_api="blas"):
            self.agent.learn(ENVS * self.steps, reset_num_timesteps=False)
        return self.episodes_per_rollout

    def terms(self, refit: bool) -> list[Term]:
        return self.scorer.terms()

    def close(self) -> None:
        self.envs.close()


def _typical_features(settings: Settings, policy: Policy) -> torch.Tensor:
    quickest = "linear" if settings.task == "regression" else "quick_logistic"
    env, seen = LabelingEnv(settings, learners=quickest, budget=min(settings.budget, 160)), []
    for seed in range(12):
        env.reset(seed=seed)
        while not env.episode.done:
            seen.append(env.episode.batch.features[::8].copy())
            env.episode.pick(policy.best_slot(env.episode.batch))
    return torch.from_numpy(np.concatenate(seen))
