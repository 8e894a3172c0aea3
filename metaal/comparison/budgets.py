"""How much each run may spend, and in what: labels, or their cost."""

from collections.abc import Sequence

import numpy as np

from metaal.comparison.axis import Axis
from metaal.comparison.settings import check_amount
from metaal.datasets import Dataset
from metaal.errors import MetaalError, whole_number

USUAL_LABELS = 200
USUAL_POOL = 2000
BUDGETS_IN_A_POOL = 5
MOST_ROWS_SEARCHED = 20_000
MAX_ROUNDS = 10_000_000


def plan_budget(
    datasets: Sequence[Dataset], budget: float | None, batch_size: int, is_search: bool
) -> tuple[Axis, int]:
    """The axis of the learning curves, and about how many rows its budget buys."""
    if is_search and budget is None and datasets[0].cost is None:
        return Axis.of_share_read(), MOST_ROWS_SEARCHED
    priced = [prices for dataset in datasets if (prices := dataset.prices) is not None]
    if not priced:
        labels = USUAL_LABELS if budget is None else whole_number(_as_int(budget), "The budget", 1)
        _check_batch(batch_size, labels)
        return Axis.of_labels(labels, batch_size, max(map(len, datasets))), labels
    if len(priced) < len(datasets):
        raise MetaalError("Only some of the datasets have a cost. Give one for all of them, or for none.")
    check_amount(budget, "The budget")
    mean_price = float(np.mean([its.mean() for its in priced]))
    usual = max(its.sum() for its in priced) if is_search else float(f"{USUAL_LABELS * mean_price:.2g}")
    total = float(usual if budget is None else budget)
    labels = int(np.ceil(total / mean_price))
    _check_batch(batch_size, labels)
    # The only price that a row has without a column for it is the number of its words.
    return Axis.of_cost(total, "words" if datasets[0].cost is None else "units of cost"), labels


def usual_pool_size(labels: int, is_search: bool) -> int:
    return max(MOST_ROWS_SEARCHED, labels) if is_search else max(USUAL_POOL, BUDGETS_IN_A_POOL * labels)


def refuse_endless(datasets: Sequence[Dataset], runs_each: int, labels: int, batch_size: int) -> None:
    rounds = runs_each * sum(-(-min(labels, len(dataset)) // batch_size) for dataset in datasets)
    if rounds > MAX_ROUNDS:
        raise MetaalError(
            f"That is {rounds:,} rounds in all, and the limit is {MAX_ROUNDS:,}. "
            "Use fewer seeds or larger batches."
        )


def _as_int(budget: float) -> float:
    """The command line gives every budget as a float."""
    return int(budget) if isinstance(budget, float) and budget.is_integer() else budget


def _check_batch(batch_size: int, labels: int) -> None:
    if batch_size > labels:
        raise MetaalError(
            f"A batch of {batch_size} is more than the budget, which buys {labels}. "
            "Raise the budget or lower the batch size."
        )
