"""The features that a user brings to any job: functions, signal columns and each row's cost."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from metaal.arrays import Array, Rows, from_tensor
from metaal.errors import MetaalError
from metaal.features.feature import Context, Feature, Group, Values
from metaal.pool import Pool

OwnFeature: TypeAlias = Callable[[Pool, Rows], Any]
"""Given a pool and some of its rows, returns one number for each."""
SIGNAL = "signal:"
MAX_SIGNAL_VALUES = 32
"""Of a signal that holds texts, only the commonest values get a feature."""
OWN_LIMIT = 1e30
SAMPLED_ROWS = 10_000

PRICE = Group("cost", "cheap to label")


@PRICE.feature()
def cost(context: Context) -> Values:
    """The log of the row's price over the pool's mean price; 0 if rows have no price."""
    prices = context.pool.cost
    return 0.0 if prices is None else np.log(prices[context.rows] / _sample(prices).mean())


def own_group(name: str, function: OwnFeature) -> Group:
    measure = partial(_call_own, name, function)
    return Group(name, f"favored for its {name}", [Feature(name, measure, limit=OWN_LIMIT)])


def signal_group(name: str) -> Group:
    """`signal:confidence` is a column of numbers; `signal:source=web` is 1 where a column says `web`."""
    column = name.removeprefix(SIGNAL).partition("=")[0]
    feature = Feature(name, partial(_read_signal, name), limit=OWN_LIMIT)
    return Group(name, f"favored for its {column}", [feature])


def signal_names(datasets: Iterable[Mapping[str, Array]]) -> list[str]:
    """The features that stand for the signal columns of some datasets."""
    numeric: set[str] = set()
    counts: dict[str, Counter[str]] = {}
    for signals in datasets:
        for column, values in signals.items():
            if values.dtype.kind == "f":
                numeric.add(column)
            else:
                counts.setdefault(column, Counter()).update(_sample(values).tolist())
    if mixed := numeric & counts.keys():
        raise MetaalError(f"The signal {min(mixed)!r} holds numbers in one dataset and texts in another.")
    indicators = [
        f"{column}={value}" for column in counts for value, _ in counts[column].most_common(MAX_SIGNAL_VALUES)
    ]
    return [SIGNAL + name for name in sorted([*numeric, *indicators])]


def signal_source(name: str, signals: Mapping[str, Array]) -> tuple[Array, str | None]:
    """The column that a signal's feature reads, and the value that it looks for if that holds texts."""
    wanted = name.removeprefix(SIGNAL)
    for column, values in signals.items():
        is_numeric = values.dtype.kind == "f"
        if wanted == column and is_numeric:
            return values, None
        if wanted.startswith(f"{column}=") and not is_numeric:
            return values, wanted.removeprefix(f"{column}=")
    column, has_value, _ = wanted.partition("=")
    if column in signals:
        raise MetaalError(
            f"The policy was trained with {'texts' if has_value else 'numbers'} in the signal {column!r}, "
            "and these rows have the other. Give the column as it was in training."
        )
    raise MetaalError(
        f"The policy reads the signal {column!r}, which is not given. Name it in `signals` (--signal)."
    )


def _read_signal(name: str, context: Context) -> Array:
    values, wanted = signal_source(name, context.pool.signals)
    return values[context.rows] if wanted is None else values[context.rows] == wanted


def _call_own(name: str, function: OwnFeature, context: Context) -> Array:
    values = np.asarray(from_tensor(function(context.pool, context.rows.copy())))
    if values.shape != context.rows.shape or values.dtype.kind not in "biuf":
        raise MetaalError(
            f"The feature {name!r} must return one number for each of the {len(context.rows)} rows, "
            f"but returned {values.dtype} of shape {values.shape}."
        )
    for slot in np.flatnonzero(~np.isfinite(values))[:1]:
        raise MetaalError(
            f"The feature {name!r} is {values[slot]} for row {context.rows[slot]}. It must be finite."
        )
    return values


def _sample(values: Array) -> Array:
    return values[:: max(1, len(values) // SAMPLED_ROWS)]
