"""What a meta-feature is: a named function of a context that all features of a shortlist share."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from inspect import cleandoc
from typing import Any, Protocol, TypeAlias, TypeVar

import numpy as np

from metaal.arrays import Array, Rows
from metaal.pool import Pool

LIMIT = 4.0
"""Every built-in feature is clipped to this size."""
Values: TypeAlias = Array | float
"""A number for each candidate, or one for all."""
C = TypeVar("C", bound="Context")
T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])


class Context:
    """One shortlist of candidates, and whatever its features have worked out about it so far."""

    def __init__(self, pool: Pool, rows: Rows) -> None:
        self.pool, self.rows = pool, rows
        self.unpicked = np.ones(len(rows), bool)
        self.results: dict[Any, Any] = {}
        self.followers: list[Any] = []

    @property
    def has_model(self) -> bool:
        return self.pool.model is not None

    @property
    def open(self) -> Array:
        """A mask of the candidates that may be picked."""
        return self.unpicked

    def pick(self, slot: int) -> None:
        self.unpicked[slot] = False
        for follower in self.followers:
            follower.pick(slot)


class Shortlister(Protocol):
    """Made from `(pool, batch size, rng)`, it draws the candidates of one batch."""

    def draw(self, picked: Rows) -> Context:
        """Up to 128 open rows that the batch has not yet picked. A long batch calls it again."""


def shared(compute: Callable[[C], T]) -> Callable[[C], T]:
    """Runs `compute` once for a context, and only if a feature asks, so that a subset costs less.

    A result that has a `pick(slot)` method is told of each pick, after the results that it was made from.
    """

    @wraps(compute)
    def once(context: C) -> T:
        if compute not in context.results:
            result = context.results[compute] = compute(context)
            if hasattr(result, "pick"):
                context.followers.append(result)
        return context.results[compute]

    return once


@dataclass(frozen=True)
class Feature:
    name: str
    measure: Callable[[Any], Values]
    meaning: str = ""
    needs_model: bool = False
    """If so, it is 0 until there is a model."""
    follows_picks: bool = False
    """If so, it is measured again after each pick."""
    limit: float = LIMIT


@dataclass(frozen=True, eq=False)
class Group:
    """Related features, which explain a pick together."""

    name: str
    reason: str = ""
    """What is said of a row that this group favors. Without one, the group explains nothing."""
    features: list[Feature] = field(default_factory=list)

    def feature(self, *, needs_model: bool = False, follows_picks: bool = False) -> Callable[[F], F]:
        """Adds a function as the feature of its name. Its docstring's first paragraph is the meaning."""

        def add(measure: F) -> F:
            meaning = " ".join(cleandoc(measure.__doc__ or "").split("\n\n")[0].split())
            self.features.append(Feature(measure.__name__, measure, meaning, needs_model, follows_picks))
            return measure

        return add
