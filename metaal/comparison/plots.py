"""The figures, drawn without pyplot so that they need no display and leave the user's own alone."""

from collections.abc import Callable
from functools import partial
from io import BytesIO
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metaal.arrays import Array
from metaal.comparison.analysis import Analysis
from metaal.comparison.measures import Measure
from metaal.comparison.screening import Search
from metaal.comparison.statistics import interval
from metaal.comparison.wording import Wording

# Okabe and Ito's colors, which stay apart under color blindness.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
DASHES = ["solid", "dotted", "dashed"]
"""Named alike in matplotlib and in the report's CSS."""
GRAY = "#6b7280"
PANEL_INCHES = 4.2, 3.1
"""Narrow enough that its text can be read on a phone."""
LONGEST_TITLE = 36
STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.edgecolor": "#9ca3af",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 11,
    "grid.color": "#eceef1",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "text.parse_math": False,  # Names come from users, and may hold dollar signs.
}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]


class Plots:
    """The report shows each panel as an image of its own, so that they can flow on a narrow screen."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.words = analysis, Wording(analysis)
        self.lines: dict[str, dict[str, Any]] = {analysis.baseline: {"color": GRAY, "linestyle": "dashed"}}
        others = [name for name in analysis.strategies if name != analysis.baseline]
        for number, name in enumerate(others):
            lap, color = divmod(number, len(COLORS))
            self.lines[name] = {"color": COLORS[color], "linestyle": DASHES[lap % len(DASHES)]}
        self._x_scale = 100 if self.words.axis.is_share else 1

    def curves(self) -> list[Panel]:
        """Each metric and then its gain over the baseline, beginning with that of the verdict."""
        measures = sorted(self.analysis.protocol.measures, key=lambda one: one != self.analysis.measure)
        panels = []
        for measure in measures:
            level, gain = (" (%)", " (points)") if self.words.is_percent(measure) else ("", "")
            panels.append(Panel(self.words.name(measure) + level, partial(self._draw_level, measure)))
            panels.append(Panel(f"gain over {self.words.baseline}{gain}", partial(self._draw_gain, measure)))
        return panels

    def datasets(self) -> list[Panel]:
        """The chosen metric on each dataset."""
        curves = zip(self.analysis.datasets.index, self._scaled(self.analysis.measure), strict=True)
        return [Panel(name, partial(self._draw_means, values)) for name, values in curves]

    def costs(self) -> list[Panel]:
        return [Panel("cost of labels and errors", self._draw_costs)]

    def svg(self, panel: Panel) -> bytes:
        with matplotlib.rc_context(STYLE):
            figure = Figure(PANEL_INCHES, layout="constrained")
            self._fill(figure.subplots(), panel)
            return _saved(figure, "svg", panel.title)

    def png(self, title: str) -> bytes:
        """All of `curves` in one image, with a legend."""
        panels, (width, height) = self.curves(), PANEL_INCHES
        rows, columns = (2, len(panels) // 2) if len(panels) > 2 else (1, 2)
        with matplotlib.rc_context(STYLE):
            figure = Figure((columns * width, rows * height + 0.4), layout="constrained")
            for ax, panel in zip(figure.subplots(rows, columns).ravel("F"), panels, strict=True):
                self._fill(ax, panel)
            names = self.analysis.ranking
            lines = [Line2D([], [], **self.lines[name]) for name in names]
            figure.legend(lines, names, loc="outside upper center", ncols=min(len(names), 2 * columns))
            return _saved(figure, "png", title)

    def _fill(self, ax: Axes, panel: Panel) -> None:
        panel.draw(ax)
        title = panel.title if len(panel.title) <= LONGEST_TITLE else panel.title[: LONGEST_TITLE - 1] + "…"
        ax.set(title=title, xlabel=self.words.axis.title)
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))

    def _scaled(self, measure: Measure) -> Array:
        return self.analysis.curves(measure.name) * (100 if self.words.is_percent(measure) else 1)

    def _draw_level(self, measure: Measure, ax: Axes) -> None:
        by_seed = self._scaled(measure).mean(0)
        self._draw_means(by_seed, ax)
        self._draw_bands(by_seed, ax)
        if measure.is_share:
            ax.set_ylim(top=min(ax.get_ylim()[1], 101))
        if (search := self.analysis.protocol.search) and self.words.axis.is_share and measure.is_built_in:
            self._mark_stops(search, ax)

    def _draw_gain(self, measure: Measure, ax: Axes) -> None:
        values = self._scaled(measure)
        baseline = values[:, :, [self.analysis.strategies.index(self.words.baseline)]]
        gains = self.analysis.units(measure.sign * (values - baseline))
        self._draw_means(gains, ax)
        self._draw_bands(gains, ax)

    def _draw_costs(self, ax: Axes) -> None:
        bill, table = self.analysis.bill, self.analysis.table
        assert bill is not None
        self._draw_means(bill.totals, ax)
        name = self.analysis.recommended
        low, high = self._x_scale * table.loc[name, ["budget_low", "budget_high"]]
        ax.axvspan(low, high, color=self.lines[name]["color"], alpha=0.12)
        least = table["least_cost"]
        ax.set_ylim(0.9 * least.min(), min(ax.get_ylim()[1], 2 * least.max()))

    def _mark_stops(self, search: Search, ax: Axes) -> None:
        ax.axhline(100 * search.recall, color=GRAY, linewidth=0.8)
        for name, row in self.analysis.table.iterrows():
            stop = 100 * row[["read_at_stop", "recall_at_stop"]]
            ax.plot(*stop, "o", color=self.lines[name]["color"], clip_on=False)

    def _draw_means(self, units: Array, ax: Axes) -> None:
        """`units` has shape (datasets or seeds, strategies, points of the budget)."""
        x = self._x_scale * self.analysis.labels
        for name, mean in zip(self.analysis.strategies, units.mean(0), strict=True):
            ax.plot(x, mean, linewidth=1.6, marker="o" if len(x) == 1 else "", **self.lines[name])

    def _draw_bands(self, units: Array, ax: Axes) -> None:
        if len(units) < 2:
            return
        x, names = self._x_scale * self.analysis.labels, self.analysis.strategies
        lows, highs = interval(units)
        # The first rounds' wide bands would squeeze the rest, so the usual band sets the limits.
        (bottom, top), reach = ax.get_ylim(), np.median(highs - lows, axis=1).max() / 2
        ax.set_ylim(max(bottom - reach, min(bottom, lows.min())), min(top + reach, max(top, highs.max())))
        alpha = min(0.16, 0.6 / len(names))
        for name, low, high in zip(names, lows, highs, strict=True):
            ax.fill_between(x, low, high, color=self.lines[name]["color"], alpha=alpha, linewidth=0)


def _saved(figure: Figure, format: str, title: str) -> bytes:
    image = BytesIO()
    figure.savefig(image, format=format, dpi=120, metadata={"Title": title})
    return image.getvalue()
