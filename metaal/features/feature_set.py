"""Which features there are, by name, and which of them an agent is shown."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np

from metaal.arrays import Array
from metaal.errors import MetaalError, unknown
from metaal.features.feature import Feature, Group, Shortlister
from metaal.features.own import PRICE, SIGNAL, OwnFeature, own_group, signal_group, signal_names
from metaal.pool import Pool

FeaturesLike: TypeAlias = Mapping[str, OwnFeature] | Sequence[Any] | None
"""A dict adds functions to all built-in features. A list gives just its own: names of built-in features
or of their groups, functions, and such dicts."""
MAX_FEATURES = 1000


@dataclass(frozen=True, eq=False)
class FeatureSet:
    shortlister: Callable[[Pool, int, np.random.Generator], Shortlister]
    groups: tuple[Group, ...]
    """All that a policy may ask for, besides the cost and signals."""
    names: tuple[str, ...]
    """The columns of an observation."""
    own_functions: Mapping[str, OwnFeature] = field(default_factory=dict)

    @classmethod
    def of(cls, shortlister: Callable[[Pool, int, np.random.Generator], Shortlister], *groups: Group) -> Self:
        return cls(shortlister, groups, tuple(one.name for group in groups for one in group.features))

    def customized(self, features: FeaturesLike) -> Self:
        """With the user's `features=`."""
        if features is None:
            return self
        entries = [features] if isinstance(features, Mapping | str) or callable(features) else features
        custom = self if isinstance(features, Mapping) or callable(features) else replace(self, names=())
        for entry in entries:
            custom = custom._with_entry(entry)
        if not 0 < len(custom.names) <= MAX_FEATURES:
            raise MetaalError(f"`features` gives {len(custom.names)} features. Give 1 to {MAX_FEATURES:,}.")
        return custom

    def plus(self, names: Iterable[str]) -> Self:
        return replace(self, names=tuple(dict.fromkeys([*self.names, *names])))

    def shown(self, signals: Iterable[Mapping[str, Array]], has_cost: bool) -> list[str]:
        """`names`, then the features of these datasets' signals, then the cost."""
        return list(self.plus([*signal_names(signals), *(["cost"] if has_cost else [])]).names)

    def feature(self, name: str) -> Feature:
        return self._find(name)[1]

    def reason(self, name: str) -> str:
        """What is said of a row that this feature's group favors."""
        return self._find(name)[0].reason

    def _find(self, name: str) -> tuple[Group, Feature]:
        if name in self._by_name:
            return self._by_name[name]
        if name.startswith(SIGNAL):
            group = signal_group(name)
            return group, group.features[0]
        raise MetaalError(
            f"The policy reads the feature {name!r}, which is neither built in nor given. Pass the "
            f"function that it was trained with, as features={{{name!r}: function}}, or upgrade metaal."
        )

    @cached_property
    def _by_name(self) -> dict[str, tuple[Group, Feature]]:
        return {one.name: (group, one) for group in (*self.groups, PRICE) for one in group.features}

    def _with_entry(self, entry: Any) -> Self:
        if isinstance(entry, str):
            return self.plus(self._named(entry))
        if not isinstance(entry, Mapping):
            return self._with_own(getattr(entry, "__name__", ""), entry)
        custom = self
        for name, function in entry.items():
            custom = custom._with_own(name, function)
        return custom

    def _named(self, name: str) -> list[str]:
        if name in self._by_name or name.startswith(SIGNAL):
            return [name]
        for group in self.groups:
            if group.name == name:
                return [one.name for one in group.features]
        raise unknown("built-in feature", name, self._by_name)

    def _with_own(self, name: Any, function: Any) -> Self:
        if not callable(function) or not isinstance(name, str) or name in ("", "<lambda>"):
            raise MetaalError(
                f"A feature is {function!r}. Give each a name and a function of (pool, rows), as in "
                'features={"length": function}.'
            )
        if self.own_functions.get(name) is function:
            return self.plus([name])  # Both a loop and its strategy may be given it.
        if name in self._by_name or name == "open" or name.startswith(SIGNAL):
            raise MetaalError(f"There already is a feature called {name!r}. Give yours another name.")
        groups, functions = (*self.groups, own_group(name, function)), {**self.own_functions, name: function}
        return replace(self, groups=groups, own_functions=functions).plus([name])
