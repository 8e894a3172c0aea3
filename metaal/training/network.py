"""The network that scores every candidate, as a stable-baselines3 policy."""

from collections.abc import Sequence
from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from metaal.training.scorer import HIDDEN, Scorer

CLOSED = -1e8


class Extractor(nn.Module):
    def __init__(self, n_features: int, hidden: Sequence[int]) -> None:
        super().__init__()
        self.scorer = Scorer(n_features, hidden)
        self.latent_dim_vf = n_features

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        table = observations.reshape(-1, self.latent_dim_vf + 1)
        return torch.where(table[:, -1] > 0, self.scorer(table[:, :-1]), CLOSED).reshape(
            len(observations), -1
        )

    def forward_critic(self, observations: Tensor) -> Tensor:
        """One candidate is enough: the relative reward leaves a critic little to explain."""
        return (observations[:, : self.latent_dim_vf] - self.scorer.center) / self.scorer.spread


class CandidatePolicy(ActorCriticPolicy):
    """The scores are the logits. The stock policy would put a dense layer across the slots after them."""

    def __init__(self, *arguments: Any, hidden: Sequence[int] = HIDDEN, **options: Any) -> None:
        self.hidden = hidden
        super().__init__(*arguments, **options)

    def _build(self, lr_schedule: Schedule) -> None:
        n_features = (self.observation_space.shape or ())[-1] - 1
        self.mlp_extractor = Extractor(n_features, self.hidden)  # type: ignore[assignment]
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(n_features, 1)
        for parameter in self.value_net.parameters():
            nn.init.zeros_(parameter)
        self.optimizer = torch.optim.Adam(self.parameters(), lr=lr_schedule(1))
