"""The three kinds of term that a policy's score is a sum of. Each is plain, validated data."""

from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from metaal.arrays import Array

Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e30, le=1e30)]


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def __eq__(self, other: object) -> bool:
        """By the fields alone. Pydantic would also compare the arrays that scoring caches, and fail."""
        return type(other) is type(self) and self.model_dump() == other.model_dump()


class Linear(Record):
    kind: Literal["linear"] = "linear"
    weights: list[Number]

    def reads(self, n_features: int) -> bool:
        return len(self.weights) == n_features

    def moved(self, columns: list[int], n_features: int) -> Self:
        """The same term for a wider table, in which its features stand at `columns`."""
        return type(self)(weights=_spread(self.weights, columns, n_features))

    def scaled(self, factor: float) -> Self:
        return type(self)(weights=[factor * weight for weight in self.weights])

    def score(self, features: Array) -> Array:
        return features @ self._weights

    @cached_property
    def _weights(self) -> Array:
        return np.array(self.weights, np.float32)


class Layer(Record):
    weights: list[list[Number]] = Field(min_length=1)
    """One row per output."""
    bias: list[Number]

    @model_validator(mode="after")
    def _is_a_matrix(self) -> Self:
        if len({len(row) for row in self.weights}) != 1 or len(self.weights) != len(self.bias):
            raise ValueError("a layer needs one bias and one equally long row of weights per output")
        return self


class Network(Record):
    """A perceptron with SiLU between its layers."""

    kind: Literal["network"] = "network"
    layers: list[Layer] = Field(min_length=1, max_length=16)

    @model_validator(mode="after")
    def _layers_connect(self) -> Self:
        connected = all(len(one.bias) == len(other.weights[0]) for one, other in pairwise(self.layers))
        if not connected or len(self.layers[-1].bias) != 1:
            raise ValueError(
                "each layer must take the outputs of the one before, and the last give one score"
            )
        return self

    def reads(self, n_features: int) -> bool:
        return len(self.layers[0].weights[0]) == n_features

    def moved(self, columns: list[int], n_features: int) -> Self:
        first, *later = self.layers
        weights = [_spread(row, columns, n_features) for row in first.weights]
        return type(self)(layers=[Layer(weights=weights, bias=first.bias), *later])

    def scaled(self, factor: float) -> Self:
        *earlier, last = self.layers
        last = Layer(weights=[[factor * weight for weight in last.weights[0]]], bias=[factor * last.bias[0]])
        return type(self)(layers=[*earlier, last])

    def score(self, features: Array) -> Array:
        *hidden, (last_weights, last_bias) = self._arrays
        for weights, bias in hidden:
            half = (features @ weights + bias) / 2
            features = half * (1 + np.tanh(half))  # SiLU, in a form that cannot overflow
        return (features @ last_weights + last_bias)[..., 0]

    @cached_property
    def _arrays(self) -> list[tuple[Array, Array]]:
        return [(np.array(one.weights, np.float32).T, np.array(one.bias, np.float32)) for one in self.layers]


class Trees(Record):
    """The sum of decision trees, whose nodes stand in one list.

    A row moves to node `left` if its feature is at most the threshold, else to the node after that one.
    A leaf has `left` 0 and holds its value in `threshold`.
    """

    kind: Literal["trees"] = "trees"
    roots: list[int] = Field(min_length=1, max_length=10_000)
    feature: list[int]
    threshold: list[Number]
    left: list[int]

    @model_validator(mode="after")
    def _every_walk_ends(self) -> Self:
        n = len(self.left)
        forward = all(left == 0 or node < left < n - 1 for node, left in enumerate(self.left))
        if not (
            forward and len(self.feature) == len(self.threshold) == n and set(self.roots) <= set(range(n))
        ):
            raise ValueError("each node needs a feature, a threshold, and children that come after it")
        return self

    def reads(self, n_features: int) -> bool:
        return set(self.feature) <= set(range(n_features))

    def moved(self, columns: list[int], n_features: int) -> Self:
        return self._with(feature=[columns[feature] for feature in self.feature])

    def scaled(self, factor: float) -> Self:
        values = [
            value if left else factor * value for value, left in zip(self.threshold, self.left, strict=True)
        ]
        return self._with(threshold=values)

    def _with(self, **changes: Any) -> Self:
        return type(self)(**self.model_dump() | changes)

    def score(self, features: Array) -> Array:
        from metaal.trees import reached_leaves

        _, _, values, _ = self._arrays
        return values[reached_leaves(np.ascontiguousarray(features, np.float32), *self._arrays)].sum(0)

    @cached_property
    def _arrays(self) -> tuple[Array, ...]:
        left = np.array(self.left)[:, None]
        onward = np.where(left > 0, np.add(left, [0, 1, 0]), np.arange(len(left))[:, None])
        roots, feature, onward = (
            np.array(values, np.uint32) for values in (self.roots, self.feature, onward)
        )
        return roots, feature, np.array(self.threshold), onward


def _spread(weights: list[float], columns: list[int], n_features: int) -> list[float]:
    placed = dict(zip(columns, weights, strict=True))
    return [placed.get(column, 0) for column in range(n_features)]


Term = Annotated[Linear | Network | Trees, Field(discriminator="kind")]
