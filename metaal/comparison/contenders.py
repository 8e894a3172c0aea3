"""From what the user names to strategies, each under a name of its own."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from metaal.comparison.journal import digest
from metaal.datasets import Dataset
from metaal.datasets.loading import UNNAMED
from metaal.errors import MetaalError
from metaal.jobs import Job
from metaal.names import free_name, named_entries, split_names
from metaal.policies import Policy
from metaal.pool import Strategy

LONGEST_NAME = 30


@dataclass(frozen=True)
class Contender:
    strategy: Strategy
    digest: str | None
    """Recognizes the strategy in a later comparison. None for the user's own code."""

    def was_trained_on(self, dataset: Dataset) -> bool:
        trained_on = self.strategy.provenance.datasets if isinstance(self.strategy, Policy) else {}
        # The fingerprint misses a shuffled or shortened copy, so a name that the user chose counts too.
        has_the_name = dataset.name in trained_on and dataset.name.partition(" (")[0] != UNNAMED
        return has_the_name or dataset.fingerprint in trained_on.values()


def gather_contenders(strategies: Any, baseline: str, job: Job) -> dict[str, Contender]:
    """The strategies in the order given, and the baseline after them unless it is among them."""
    if strategies is None:
        strategies = ["learned", job.rule_to_beat]
    if isinstance(strategies, str):
        strategies = split_names(strategies)
    contenders: dict[str, Contender] = {}
    for given_name, given in named_entries(strategies):
        name, contender = given_name or _name_of(given), _contender(given, job)
        is_repeated = name in contenders and contender.digest and contenders[name].digest == contender.digest
        if not is_repeated:
            contenders[free_name(name, contenders)] = contender
    if baseline not in contenders:
        contenders[baseline] = _contender(baseline, job)
    if len(contenders) < 2:
        raise MetaalError(f"There is nothing to compare {baseline} with. Name at least one more strategy.")
    return contenders


def _contender(given: Any, job: Job) -> Contender:
    strategy = job.make_strategy(given)
    if not isinstance(strategy, Policy):
        return Contender(strategy, given if isinstance(given, str) else None)
    reads_own_code = any(name in job.features.own_functions for name in strategy.features)
    return Contender(strategy, None if reads_own_code else digest([type(strategy), strategy.to_json()]))


def _name_of(strategy: Any) -> str:
    if isinstance(strategy, str | PathLike):
        return str(strategy) if len(str(strategy)) < LONGEST_NAME else Path(strategy).name
    return str(getattr(strategy, "__name__", type(strategy).__name__))
