"""One small network that scores every candidate, as a stable-baselines3 policy."""

from itertools import pairwise
from typing import Any

import torch
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from metaal.errors import MetaalError
from metaal.features import FEATURES
from metaal.policies.terms import Layer, Linear, Network, Term

HIDDEN = (32, 16)
GAIN = 4.0
"""Multiplies the scores, so that steps of a usual size are enough to change what is picked."""
CLOSED = -1e8


class Scorer(nn.Module):
    """`GAIN * (linear + perceptron)` of standardized features; a policy file has both folded in."""

    latent_dim_vf = len(FEATURES)

    def __init__(self) -> None:
        super().__init__()
        self.center, self.spread = torch.zeros(len(FEATURES)), torch.ones(len(FEATURES))
        self.linear = nn.Linear(len(FEATURES), 1, bias=False)
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((len(FEATURES), *HIDDEN, 1)))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)

    def forward_actor(self, observations: Tensor) -> Tensor:
        table = observations.reshape(-1, len(FEATURES) + 1)
        features, is_open = table[:, :-1], table[:, -1]
        (weights, bias), *later = self._folded()
        hidden = nn.functional.linear(features, weights, bias)
        for weights, bias in later:
            hidden = nn.functional.linear(nn.functional.silu(hidden), weights, bias)
        scores = hidden[:, 0] + features @ self._folded_linear()
        return torch.where(is_open > 0, scores, CLOSED).reshape(len(observations), -1)

    def forward_critic(self, observations: Tensor) -> Tensor:
        """One candidate is enough: the relative reward leaves a critic little to explain."""
        return observations[:, : len(FEATURES)]

    @torch.no_grad()
    def terms(self) -> list[Term]:
        layers = [Layer(weights=weights.tolist(), bias=bias.tolist()) for weights, bias in self._folded()]
        return [Linear(weights=self._folded_linear().tolist()), Network(layers=layers)]

    @torch.no_grad()
    def load(self, terms: list[Term], typical_features: Tensor) -> None:
        """Take over a policy's scores exactly, whatever the new standardization."""
        self.center, self.spread = typical_features.mean(0), typical_features.std(0) + 0.1
        match terms:
            case [Linear() as linear]:
                for parameter in self.layers[-1].parameters():
                    parameter.zero_()
            case [Linear() as linear, Network(layers=layers)] if [len(x.bias) for x in layers] == [
                *HIDDEN,
                1,
            ]:
                self._unfold([(torch.tensor(layer.weights), torch.tensor(layer.bias)) for layer in layers])
            case _:
                raise MetaalError("PPO can only continue a policy that PPO trained. Use --method lightgbm.")
        self.linear.weight.copy_(torch.tensor(linear.weights) * self.spread / GAIN)

    def _folded_linear(self) -> Tensor:
        return GAIN * self.linear.weight[0] / self.spread

    def _folded(self) -> list[tuple[Tensor, Tensor]]:
        """Folding the scales into the weights spares a pass over a million candidates."""
        layers: list[Any] = list(self.layers)
        first, *middle, last = layers
        weights = first.weight / self.spread
        inner = [(layer.weight, layer.bias) for layer in middle]
        return [(weights, first.bias - weights @ self.center), *inner, (GAIN * last.weight, GAIN * last.bias)]

    def _unfold(self, folded: list[tuple[Tensor, Tensor]]) -> None:
        (weights, bias), *middle, (last_weights, last_bias) = folded
        first = weights * self.spread, bias + weights @ self.center
        values = [
            *first,
            *(part for layer in middle for part in layer),
            last_weights / GAIN,
            last_bias / GAIN,
        ]
        for parameter, value in zip(self.layers.parameters(), values, strict=True):
            parameter.copy_(value)


class CandidatePolicy(ActorCriticPolicy):
    """The scores are the logits. The stock policy would put a dense layer across the slots after them."""

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor = Scorer()  # type: ignore[assignment]
        self.action_net = nn.Identity()
        self.value_net = nn.Linear(Scorer.latent_dim_vf, 1)
        for parameter in self.value_net.parameters():
            nn.init.zeros_(parameter)
        self.optimizer = torch.optim.Adam(self.parameters(), lr=lr_schedule(1))
