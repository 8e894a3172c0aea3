"""A comparison's numbers and tables as people read them, for the terminal and the report alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from metaal.comparison.analysis import Analysis
from metaal.comparison.measures import Measure
from metaal.names import counted

SIZES = ["rows", "columns", "classes", "relevant"]


class Wording:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.baseline = analysis.baseline
        self.axis = analysis.protocol.axis
        self.metric = self.name(analysis.measure)
        self.unit = "dataset" if len(analysis.datasets) > 1 else "seed"
        self.in_percent = self.is_percent(analysis.measure)
        self._scale = 100 if self.in_percent else 1
        largest = max(analysis.mean_curves.abs().max(axis=None), 1e-12)
        self._decimals = 2 if self.in_percent else max(0, 3 - int(np.floor(np.log10(largest))))

    def name(self, measure: Measure) -> str:
        return f"relative {measure.title}" if self.analysis.is_relative(measure) else measure.title

    def is_percent(self, measure: Measure) -> bool:
        return measure.is_share or self.analysis.is_relative(measure)

    def score(self, value: float) -> str:
        return f"{self._scale * value:,.{self._decimals}f}{'%' * self.in_percent}"

    def gain(self, value: float) -> str:
        return f"{self._scale * value:+z,.{self._decimals}f}"

    def amount(self, gain: float) -> str:
        size = self.gain(gain)[1:]
        return f"{size} points of {self.metric}" if self.in_percent else f"{size} in {self.metric}"

    @property
    def budget(self) -> str:
        return self.axis.number(self.analysis.labels[-1])

    @property
    def recall(self) -> str:
        """The target of a search."""
        assert self.analysis.protocol.search is not None
        return f"{100 * self.analysis.protocol.search.recall:g}%"

    @property
    def setup(self) -> str:
        analysis, protocol = self.analysis, self.analysis.protocol
        data = analysis.datasets.index[0] if self.unit == "seed" else f"{len(analysis.datasets)} datasets"
        flaw = "" if protocol.flaw == "none" else f", flaw {protocol.flaw}"
        growing = " or more" * (protocol.search is not None)
        return (
            f"{data}: {counted(analysis.seeds, 'seed')}, {self.budget} {self.axis.unit} in batches of "
            f"{protocol.batch_size:,}{growing}, learner {protocol.learner_name}{flaw}"
        )

    @property
    def method(self) -> str:
        where = "on the test set" if self.analysis.protocol.has_test_set else "in the pool"
        resampled = "datasets" if self.unit == "dataset" else "seeds, so they hold for this dataset only"
        return (
            f"Score: {self.metric} {where}, averaged over the budget. "
            f"Intervals resample {resampled}. p: paired t-test, Holm-corrected. "
            f"W/T/L: {self.unit}s won, tied and lost."
        )

    @property
    def prices(self) -> str:
        asked, protocol = self.analysis.questions, self.analysis.protocol
        bought = "Each unit of cost" if "cost" in self.analysis.runs else "A label"
        start = f"{bought} is priced at {asked.label_price:,g}"
        if self.analysis.reading is not None:
            return f"{start}, and a relevant row that is missed at {asked.error_price:,g}."
        first = protocol.measures[0]
        error = "a wrong prediction" if first.is_share else f"each unit of {first.title} in a prediction"
        made = (
            f"{asked.predictions:,} predictions"
            if asked.predictions
            else "a prediction for each row of the dataset"
        )
        return f"{start}, and {error} at {asked.error_price:,g}. The model is taken to make {made}."

    def summary(self) -> pd.DataFrame:
        """The table for the terminal."""
        if self.analysis.reading is not None:
            return pd.concat([self.standings().drop(columns="final"), self.budgets().iloc[:, :2]], axis=1)
        return pd.concat([self.standings(), self.budgets().iloc[:, :1], self.times().iloc[:, :1]], axis=1)

    def standings(self) -> pd.DataFrame:
        table = self.analysis.table
        paired = self.differences(table).rename(columns={"gain": f"over {self.baseline}"})
        return table[["score", "final"]].map(self.score).join(paired)

    def differences(self, rows: pd.DataFrame) -> pd.DataFrame:
        cells = [
            ["", "", "", ""] if np.isnan(row.gain) else self._difference(row) for row in rows.itertuples()
        ]
        return pd.DataFrame(cells, rows.index, ["gain", "95% interval", "p", "W/T/L"])

    def pairs(self) -> pd.DataFrame:
        pairs = self.analysis.pairs
        return self.differences(pairs.set_index(pairs["strategy"] + " over " + pairs["against"]))

    def sizes(self) -> pd.DataFrame:
        return self.analysis.datasets.filter(SIZES).map("{:,}".format)

    def datasets(self) -> pd.DataFrame:
        scores = self.analysis.by_dataset
        base = scores[self.baseline]
        gains = self.analysis.sign * scores.drop(columns=self.baseline).sub(base, axis=0)
        return pd.concat([base.map(self.score), gains.map(self.gain), self.sizes()], axis=1)

    def budgets(self) -> pd.DataFrame:
        table = self.analysis.table
        shown = self._needed(table) if self.analysis.reading is None else self._read(table)
        if self.analysis.bill is not None:
            shown["cheapest budget"] = list(map(self.axis.span, table["budget_low"], table["budget_high"]))
            shown["total cost"] = table["least_cost"].map(money)
        return shown

    def times(self) -> pd.DataFrame:
        seconds = self.analysis.table[["query_seconds", "fit_seconds"]]
        shown = seconds.map(lambda time: f"{1000 * time:,.1f} ms")
        return shown.set_axis(["query", "refit and test"], axis=1)

    def _needed(self, table: pd.DataFrame) -> pd.DataFrame:
        needed = table["labels_to_target"].map(_or_else(self.axis.number, f"over {self.budget}"))
        return needed.to_frame(f"{self.axis.unit} to {self.score(self.analysis.target)}")

    def _read(self, table: pd.DataFrame) -> pd.DataFrame:
        headings = {
            "read_at_recall": f"read at {self.recall}",
            "read_at_stop": "read at stop",
            "recall_at_stop": "recall at stop",
            "stops_held": "stops that held",
        }
        return table[list(headings)].map(_or_else("{:.1%}".format, "not reached")).rename(columns=headings)

    def _difference(self, row: Any) -> list[str]:
        record = f"{row.wins:.0f}/{row.ties:.0f}/{row.losses:.0f}"
        if np.isnan(row.p):
            return [self.gain(row.gain), "none", "none", record]
        p = "<0.001" if row.p < 0.001 else f"{row.p:.3f}"
        return [self.gain(row.gain), f"{self.gain(row.low)} to {self.gain(row.high)}", p, record]


def money(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 100 else f"{amount:.3g}"


def _or_else(show: Callable[[float], str], otherwise: str) -> Callable[[float], str]:
    return lambda value: otherwise if np.isnan(value) else show(value)
