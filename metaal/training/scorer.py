"""One small network that scores every candidate, and its fit to the gains of trials."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from metaal.arrays import Array
from metaal.errors import MetaalError
from metaal.policies.terms import Layer, Linear, Network, Term

HIDDEN = (32, 16)
GAIN = 4.0
"""Multiplies the scores, so that steps of a usual size are enough to change what is picked."""
EPOCHS, STEPS_PER_EPOCH, RATE, DECAY = 8, 128, 1e-2, 0.6
"""Fewer trials make smaller batches, not fewer steps, which would weaken the decay where it matters most."""
UNIT = 0.08
"""The gain that one point of score stands for."""


class Scorer(nn.Module):
    """`GAIN * (linear + perceptron)` of standardized features; a policy file has both folded in."""

    def __init__(self, n_features: int, hidden: Sequence[int] = HIDDEN) -> None:
        super().__init__()
        self.center, self.spread = torch.zeros(n_features), torch.ones(n_features)
        self.linear = nn.Linear(n_features, 1, bias=False)
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in pairwise((n_features, *hidden, 1)))

    def forward(self, features: Tensor) -> Tensor:
        (weights, bias), *later = self._folded()
        hidden = nn.functional.linear(features, weights, bias)
        for weights, bias in later:
            hidden = nn.functional.linear(nn.functional.silu(hidden), weights, bias)
        return hidden[..., 0] + features @ self._folded_linear()

    @torch.no_grad()
    def terms(self) -> list[Term]:
        layers = [Layer(weights=weights.tolist(), bias=bias.tolist()) for weights, bias in self._folded()]
        return [Linear(weights=self._folded_linear().tolist()), Network(layers=layers)]

    @torch.no_grad()
    def load(self, terms: list[Term], typical_features: Tensor) -> None:
        """Take over a policy's scores exactly, whatever the new standardization."""
        self.center, self.spread = typical_features.mean(0), typical_features.std(0, correction=0) + 0.1
        linear, layers = parts_of(terms)
        if layers:
            self._unfold([(torch.tensor(layer.weights), torch.tensor(layer.bias)) for layer in layers])
        else:
            for parameter in self.layers[-1].parameters():
                parameter.zero_()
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


def parts_of(terms: list[Term]) -> tuple[Linear, list[Layer]]:
    match terms:
        case [Linear() as linear]:
            return linear, []
        case [Linear() as linear, Network(layers=layers)] if len(layers) > 1:
            return linear, layers
    raise MetaalError("PPO can only continue a policy of one network. Use --method network or lightgbm.")


def hidden_sizes(terms: list[Term]) -> Sequence[int]:
    return [len(layer.bias) for layer in parts_of(terms)[1][:-1]] or HIDDEN


@threadpool_limits.wrap(1)  # So that a seed gives the same network on any number of cores.
def network_for_gains(features: Array, members: Array, gains: Array) -> list[Term]:
    """The gains are nearly all noise, so the weights decay strongly."""
    with torch.random.fork_rng():
        torch.manual_seed(0)
        scorer = Scorer(features.shape[2])
    scorer.load([Linear(weights=[0] * features.shape[2])], torch.from_numpy(features[:, 0]).float())
    weights, biases = ([one for one in scorer.parameters() if one.ndim == rank] for rank in (2, 1))
    optimizer = torch.optim.AdamW(weights, RATE, weight_decay=DECAY)
    optimizer.add_param_group({"params": biases, "weight_decay": 0})
    rng = np.random.default_rng(0)
    order = np.concatenate([rng.permutation(len(gains)) for _ in range(EPOCHS)])
    batches = np.array_split(order, min(EPOCHS * STEPS_PER_EPOCH, len(order) // 8 + 1))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
    for batch in batches:
        table, groups, measured = (
            torch.from_numpy(part[batch]).float() for part in (features, members, gains)
        )
        sums = UNIT * (groups @ scorer(table)[..., None])[..., 0]
        optimizer.zero_grad()
        nn.functional.mse_loss(sums - sums.mean(1, keepdim=True), measured).backward()
        optimizer.step()
        schedule.step()
    return [term.scaled(UNIT) for term in scorer.terms()]
