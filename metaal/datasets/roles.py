"""What the user says about the columns of their datasets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from metaal.errors import MetaalError, unknown
from metaal.names import one_or_more

NO_GROUPS = "none"


@dataclass(frozen=True, eq=False)
class Roles:
    """Each is the name of a column. For a single dataset, the last four may also be a value for each row."""

    ignore: Sequence[str] = ()
    group: Any = None
    signals: Any = ()
    cost: Any = None
    suggestions: Any = None

    @property
    def keeps_groups_together(self) -> bool:
        return not (isinstance(self.group, str) and self.group == NO_GROUPS)

    @property
    def signals_by_name(self) -> dict[str, Any]:
        if isinstance(self.signals, Mapping) or hasattr(self.signals, "columns"):
            return {str(name): values for name, values in self.signals.items()}
        return {name: name for name in one_or_more(self.signals or ())}

    def reasons(self, frame: pd.DataFrame, label: str) -> dict[str, str]:
        """Why each of the named columns is no feature. One that the table lacks is refused."""
        named = [(name, "ignored") for name in self.ignore]
        named += [(name, "a signal") for name in self.signals_by_name.values()]
        named += [(self.cost, "the cost"), (self.suggestions, "the suggestions")]
        named += [(self.group, "the group")] * self.keeps_groups_together
        reasons = {name: reason for name, reason in named if isinstance(name, str)}
        for name in reasons.keys() - set(frame.columns):
            raise unknown("column", name, list(frame.columns))
        if reasons.pop(label, "ignored") != "ignored":
            raise MetaalError(
                f"The column {label!r} holds the labels, which a simulation must hide. Name another."
            )
        return reasons


def cells_of(given: Any, frame: pd.DataFrame, role: str) -> pd.Series:
    """The column that `given` names, or else its values as a column of `frame`."""
    if isinstance(given, str):
        return frame[given]
    if not hasattr(given, "__len__") or len(given) != len(frame):
        raise MetaalError(
            f"Give {role} as a column's name, or as one value for each of the {len(frame):,} rows."
        )
    return pd.Series(given.tolist() if hasattr(given, "tolist") else list(given), frame.index, name=role)
