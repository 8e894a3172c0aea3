"""A comparison's numbers and tables as people read them, for the terminal and the report alike."""

from math import ceil
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from metaal.names import counted

if TYPE_CHECKING:
    from metaal.comparison.result import Comparison

METRIC_NAMES = {"balanced_accuracy": "balanced accuracy", "macro_f1": "macro-F1", "rmse": "RMSE"}


class Wording:
    def __init__(self, comparison: "Comparison") -> None:
        self.comparison, self.baseline = comparison, comparison.questions.baseline
        self.metric = self.name(comparison.questions.metric)
        self.unit = "dataset" if len(comparison.datasets) > 1 else "seed"
        self.scale, self.percent = (1, "") if comparison.has_own_unit else (100, "%")
        largest = self.scale * max(comparison.mean_curves.max(axis=None), 1e-12)
        self._decimals = max(0, 3 - int(np.floor(np.log10(largest)))) if comparison.has_own_unit else 2

    def name(self, metric: str) -> str:
        relative = metric == "rmse" and not self.comparison.has_own_unit
        return "relative RMSE" if relative else METRIC_NAMES.get(metric, metric)

    def score(self, value: float) -> str:
        return f"{self.scale * value:,.{self._decimals}f}{self.percent}"

    def gain(self, value: float) -> str:
        return f"{self.scale * value:+z,.{self._decimals}f}"

    def amount(self, gain: float) -> str:
        size = self.gain(gain)[1:]
        return f"{size} in RMSE" if self.comparison.has_own_unit else f"{size} points of {self.metric}"

    @property
    def setup(self) -> str:
        comparison, protocol = self.comparison, self.comparison.protocol
        data = comparison.datasets.index[0] if self.unit == "seed" else f"{len(comparison.datasets)} datasets"
        flaw = "" if protocol.flaw == "none" else f", flaw {protocol.flaw}"
        return (
            f"{data}: {counted(comparison.seeds, 'seed')}, {comparison.labels[-1]:,} labels in batches of "
            f"{protocol.batch_size:,}, learner {protocol.learner_name}{flaw}"
        )

    @property
    def method(self) -> str:
        resampled = "datasets" if self.unit == "dataset" else "seeds, so they hold for this dataset only"
        return (
            f"Score: test {self.metric}, averaged over the rounds. Intervals resample {resampled}. "
            f"p: paired t-test, Holm-corrected. W/T/L: {self.unit}s won, tied and lost."
        )

    def summary(self) -> pd.DataFrame:
        return pd.concat([self.standings(), self.budgets().iloc[:, :1], self.times().iloc[:, :1]], axis=1)

    def standings(self) -> pd.DataFrame:
        table = self.comparison.table
        paired = self.differences(table).rename(columns={"gain": f"over {self.baseline}"})
        return table[["score", "final"]].map(self.score).join(paired)

    def differences(self, rows: pd.DataFrame) -> pd.DataFrame:
        cells = [
            ["", "", "", ""] if np.isnan(row.gain) else self._difference(row) for row in rows.itertuples()
        ]
        return pd.DataFrame(cells, rows.index, ["gain", "95% interval", "p", "W/T/L"])

    def pairs(self) -> pd.DataFrame:
        pairs = self.comparison.pairs
        return self.differences(pairs.set_index(pairs["strategy"] + " over " + pairs["against"]))

    def sizes(self) -> pd.DataFrame:
        return self.comparison.datasets.drop(columns="spread", errors="ignore").map("{:,}".format)

    def datasets(self) -> pd.DataFrame:
        scores = self.comparison.by_dataset
        base = scores[self.baseline]
        gains = self.comparison.sign * scores.drop(columns=self.baseline).sub(base, axis=0)
        return pd.concat([self.sizes(), base.map(self.score), gains.map(self.gain)], axis=1)

    def budgets(self) -> pd.DataFrame:
        table, never = self.comparison.table, f"over {self.comparison.labels[-1]:,}"
        needed = table["labels_to_target"].map(lambda labels: never if np.isnan(labels) else whole(labels))
        shown = needed.to_frame(f"labels to {self.score(self.comparison.target)}")
        if self.comparison.costs is not None:
            shown["cheapest budget"] = table["cheapest_budget"].map(whole)
            shown["total cost"] = table["least_cost"].map(money)
        return shown

    def times(self) -> pd.DataFrame:
        seconds = self.comparison.table[["query_seconds", "fit_seconds"]]
        return seconds.set_axis(["query", "refit and test"], axis=1).map(
            lambda time: f"{1000 * time:,.1f} ms"
        )

    def _difference(self, row: Any) -> list[str]:
        record = f"{row.wins:.0f}/{row.ties:.0f}/{row.losses:.0f}"
        if np.isnan(row.p):
            return [self.gain(row.gain), "none", "none", record]
        p = "<0.001" if row.p < 0.001 else f"{row.p:.3f}"
        return [self.gain(row.gain), f"{self.gain(row.low)} to {self.gain(row.high)}", p, record]


def whole(labels: float) -> str:
    return f"{ceil(round(labels, 6)):,}"


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"
