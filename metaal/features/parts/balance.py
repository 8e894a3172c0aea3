"""Whether a row likely has parts of the classes that have few labels."""

from metaal.arrays import Array
from metaal.features import Group, shared
from metaal.features.parts.context import PartContext

BALANCE = Group("balance", "likely has a class with few labels")


class _Counts:
    """The expected number of parts of each class: in each candidate, and in the labeled or taken rows."""

    def __init__(self, context: PartContext) -> None:
        self.of_candidates = context.parts.sums(context.parts.proba)
        self.so_far = context.survey.counts + context.taken.parts.proba.sum(0)

    def pick(self, slot: int) -> None:
        self.so_far += self.of_candidates[slot]


_counts = shared(_Counts)


@BALANCE.feature(needs_model=True, follows_picks=True)
def scarce_parts(context: PartContext) -> Array:
    """The expected parts per cost, each weighted by one over its class's count in the labels and picks."""
    counts = _counts(context)
    return context.per_cost(counts.of_candidates @ (1 / (counts.so_far + 1)))


@BALANCE.feature(needs_model=True, follows_picks=True)
def rarest_part(context: PartContext) -> Array:
    """The same, for only the class of which the row would add the largest share."""
    counts = _counts(context)
    return context.per_cost((counts.of_candidates.clip(max=1) / (counts.so_far + 1)).max(1))


@BALANCE.feature(needs_model=True, follows_picks=True)
def lagging_parts(context: PartContext) -> Array:
    """The expected parts per cost, each weighted by how little of its class in the pool is labeled."""
    counts = _counts(context)
    in_pool = _pool_counts(context)
    return context.per_cost(counts.of_candidates @ (in_pool**0.5 / (counts.so_far + 1) ** 1.5))


@shared
def _pool_counts(context: PartContext) -> Array:
    return context.survey.sample.parts.proba.sum(0)
