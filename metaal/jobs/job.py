"""A kind of labeling job: the parts that the loop, training, comparison and projects take as they come."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeAlias

from metaal.errors import MetaalError, unknown
from metaal.features import FeatureSet, FeaturesLike
from metaal.learners import make_learner
from metaal.objectives import Objective
from metaal.policies import Policy, read_policy
from metaal.policies.files import SHIPPED
from metaal.pool import Strategy
from metaal.targets import Target

StrategyLike: TypeAlias = str | PathLike[str] | Strategy


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    """What a policy file says that it is for."""
    objective: Objective
    features: FeatureSet
    rules: Mapping[str, Strategy]
    rule_to_beat: str
    policies: Mapping[str, str]
    """The file of each shipped policy, by name."""
    plainest_rule: tuple[str, Mapping[str, float]]
    """Where training starts: a name, and the weight of the one feature that it goes by."""
    practice_learners: tuple[str, ...]
    """Those that training refits unless told otherwise. The first is a linear model, if there is one."""
    encoding: Mapping[str, Any] = field(default_factory=dict)
    """The arguments of the `Encoder` that differ from its defaults."""
    priced_policies: Mapping[str, str] = field(default_factory=dict)
    """Those that take the place of `policies` where rows have a cost."""

    @property
    def target(self) -> Target:
        return self.objective.target

    def with_features(self, features: FeaturesLike) -> Self:
        return self if features is None else replace(self, features=self.features.customized(features))

    def with_cost(self, cost: Any) -> Self:
        return self if cost is None else replace(self, policies={**self.policies, **self.priced_policies})

    def encoder_arguments(self, embed: Any = None) -> dict[str, Any]:
        return {**self.encoding} if embed is None else {**self.encoding, "embed": embed}

    def make_learner(self, learner: Any, seed: int = 0) -> Any:
        """An unfitted estimator, from its name or from the user's own, which is checked."""
        estimator = make_learner(learner, self.objective.learners, seed)
        if estimator is learner:
            self.target.check_learner(learner)
        return estimator

    def make_strategy(self, strategy: StrategyLike) -> Strategy:
        """A strategy from its name, the path of a policy file, or the user's own callable."""
        if isinstance(strategy, type):
            raise MetaalError(f"The strategy is a class. Give an instance of it: {strategy.__name__}().")
        if isinstance(strategy, Policy):
            return self.policy(strategy)
        if callable(strategy):
            return strategy
        if not isinstance(strategy, str | PathLike):
            raise MetaalError(
                f"The strategy is a {type(strategy).__name__}. Give a name, the path of a policy file, "
                "or a callable that takes (pool, n, rng) and returns rows."
            )
        name = str(strategy)
        if name in self.rules:
            return self.rules[name]
        if name in self.policies or Path(name).suffix or Path(name).is_file():
            return self.policy(strategy)
        raise unknown(f"{self.name} strategy", name, [*self.policies, *self.rules])

    def policy(self, source: str | PathLike[str] | Policy) -> Policy:
        """Refused unless it was trained for this job, and all of its features are at hand."""
        policy = source if isinstance(source, Policy) else self.load_policy(source)
        if policy.task != self.name:
            raise MetaalError(
                f"That is a {policy.task} policy. For {self.name}, use `learned` or train one for this job."
            )
        for name in policy.features:
            self.features.feature(name)
        return policy

    def load_policy(self, source: str | PathLike[str]) -> Policy:
        is_shipped = isinstance(source, str) and source in self.policies
        path = SHIPPED / self.policies[str(source)] if is_shipped else Path(source)
        if not path.is_file():
            raise MetaalError(
                f"There is no policy file at {path}. Check the path, make one with `metaal train`, "
                f"or name a shipped policy: {', '.join(self.policies)}."
            )
        return read_policy(path)
