"""The columns that travel beside the rows and that no learner sees: signals, costs and suggestions."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from metaal.arrays import Array, from_tensor
from metaal.errors import MetaalError, unknown
from metaal.names import one_or_more


@dataclass(frozen=True, eq=False)
class SideColumns:
    signals: dict[str, Array]
    cost: Array | None
    suggestions: Any
    """As the user gave them."""
    names: list[str]
    """Of those that are columns of X."""

    @classmethod
    def of(cls, X: Any, signals: Any = (), cost: Any = None, suggestions: Any = None) -> Self:
        """Each is named as a column of X, or given as a value for each row: signals in a dict or a table."""
        names: list[str] = []

        def cells(given: Any, what: str) -> Any:
            if isinstance(given, str):
                names.append(given)
                return _column(X, given, what)
            values = given.to_list() if hasattr(given, "to_list") else from_tensor(given)
            if not hasattr(values, "__len__") or len(values) != X.shape[0]:
                raise MetaalError(
                    f"Give {what} as a column's name, or as one value for each of the {X.shape[0]} rows."
                )
            return values

        is_given = isinstance(signals, Mapping) or hasattr(signals, "columns")
        named = (
            dict(signals.items())
            if is_given
            else {name: name for name in one_or_more([] if signals is None else signals)}
        )
        return cls(
            signals={
                str(name): signal_values(cells(one, "a signal"), str(name)) for name, one in named.items()
            },
            cost=None if cost is None else cost_values(cells(cost, "the cost")),
            suggestions=None if suggestions is None else cells(suggestions, "the suggestions"),
            names=list(dict.fromkeys(names)),
        )


def signal_values(cells: Any, column: str) -> Array:
    """A column as floats, with its mean in the gaps; or else as texts in lower case."""
    import pandas as pd

    from metaal.tables import parsing

    series = pd.Series(from_tensor(cells), name=column).reset_index(drop=True)
    texts = np.array(parsing.as_texts(series).to_pylist(), object)
    numbers = np.array(parsing.as_numbers(series, parsing.decimal_mark([series])), float)
    is_known = np.isfinite(numbers)
    if is_known.any() and is_known.sum() >= 0.9 * np.count_nonzero(texts != ""):
        return np.where(is_known, numbers, numbers[is_known].mean())
    return np.array([text.strip().casefold() for text in texts], object)


def cost_values(cells: Any) -> Array:
    """Prices as floats. An error names the first row without one above 0."""
    import pandas as pd

    from metaal.tables import parsing

    series = pd.Series(from_tensor(cells), name="cost").reset_index(drop=True)
    prices = np.array(parsing.as_numbers(series, parsing.decimal_mark([series])), float)
    for row in np.flatnonzero(~(np.isfinite(prices) & (prices > 0)))[:1]:
        raise MetaalError(
            f"The cost of row {row} is {series.tolist()[row]!r}, but a cost is a number above 0."
        )
    return prices


def _column(X: Any, name: str, what: str) -> Any:
    if not hasattr(X, "columns"):
        raise MetaalError(
            f"X is no DataFrame, so it has no column {name!r}. Give the values of {what} instead."
        )
    if name not in X.columns:
        raise unknown("column", name, [str(column) for column in X.columns])
    return X[name]
