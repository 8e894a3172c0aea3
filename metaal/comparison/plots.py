"""The figures, drawn without pyplot so that they need no display and leave the user's own alone."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from metaal.arrays import Array
from metaal.comparison.result import Comparison
from metaal.comparison.statistics import interval
from metaal.comparison.wording import Wording

# Okabe and Ito's colors, which stay apart under color blindness.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
DASHES = ["-", "-.", ":"]
GRAY = "#6b7280"
WIDTH = 11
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


class Plots:
    """Each public method returns the bytes of an image."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.words = comparison, Wording(comparison)
        others = [name for name in comparison.strategies if name != self.words.baseline]
        self._lines: dict[str, dict[str, Any]] = {self.words.baseline: {"color": GRAY, "linestyle": "--"}}
        for number, name in enumerate(others):
            lap, color = divmod(number, len(COLORS))
            self._lines[name] = {"color": COLORS[color], "linestyle": DASHES[lap % len(DASHES)]}

    def curves(self, format: str) -> bytes:
        """Each metric, and its gain over the baseline."""
        comparison, words, image = self.comparison, self.words, BytesIO()
        metrics, base = comparison.metrics, comparison.strategies.index(words.baseline)
        shape, height = ((2, len(metrics)), 6.6) if len(metrics) > 1 else ((1, 2), 4.2)
        with self._figure(image, format, shape, height) as axes:
            for metric, level, gain in zip(metrics, *axes.reshape(2, -1), strict=True):
                values = words.scale * comparison.curves(metric)
                self._draw(level, values.mean(0))
                if metric != "rmse":
                    level.set_ylim(np.clip(level.get_ylim(), 0, 100.5))
                self._draw(gain, comparison.units(comparison.sign * (values - values[:, :, [base]])))
                level.set(title=words.name(metric) + (words.percent and " (%)"), xlabel="labels")
                gain.set(
                    title=f"gain over {words.baseline}" + (words.percent and " (points)"), xlabel="labels"
                )
        return image.getvalue()

    def datasets(self, format: str) -> bytes:
        """The chosen metric on each dataset."""
        names, image = self.comparison.datasets.index, BytesIO()
        columns = min(len(names), 5 if len(names) > 12 else 3)
        rows = ceil(len(names) / columns)
        with self._figure(image, format, (rows, columns), 0.5 + rows * 8.5 / max(columns, 3)) as axes:
            for ax, name, values in zip(axes, names, self.comparison.curves(), strict=False):
                self._draw(ax, self.words.scale * values, bands=False)
                ax.set_title(name if len(name) <= 24 else name[:23] + "…", fontsize=10)
                ax.tick_params(labelsize=8)
                ax.yaxis.set_major_locator(MaxNLocator(3))
                ax.xaxis.set_major_locator(MaxNLocator(3, integer=True, steps=[1, 2, 5, 10]))
            for spare in axes[len(names) :]:
                spare.remove()
        return image.getvalue()

    def costs(self, format: str) -> bytes:
        """The total cost of each budget, with each strategy's least marked."""
        costs, image = self.comparison.costs, BytesIO()
        assert costs is not None
        with self._figure(image, format, (1, 1), 3.6) as (ax,):
            self._draw(ax, costs.to_numpy().T[None], bands=False)
            for name, cost in costs.items():
                ax.plot(cost.idxmin(), cost.min(), "o", color=self._lines[name]["color"])
            ax.set(xlabel="labels", ylabel="cost of labels and errors")
            least = costs.min()
            ax.set_ylim(0.9 * least.min(), min(ax.get_ylim()[1], 2 * least.max()))
        return image.getvalue()

    def _draw(self, ax: Axes, units: Array, bands: bool = True) -> None:
        """`units` has shape (units, strategies, rounds)."""
        labels, names = self.comparison.labels, self.comparison.strategies
        for name, mean in zip(names, units.mean(0), strict=True):
            ax.plot(labels, mean, linewidth=1.6, marker="o" if len(labels) == 1 else "", **self._lines[name])
        if not bands or len(units) < 2:
            return
        lows, highs = interval(units)
        # The first rounds' wide bands would squeeze the rest, so the usual band sets the limits.
        (bottom, top), reach = ax.get_ylim(), np.median(highs - lows, axis=1).max() / 2
        ax.set_ylim(max(bottom - reach, min(bottom, lows.min())), min(top + reach, max(top, highs.max())))
        for name, low, high in zip(names, lows, highs, strict=True):
            alpha = min(0.16, 0.6 / len(names))
            ax.fill_between(labels, low, high, color=self._lines[name]["color"], alpha=alpha, linewidth=0)

    @contextmanager
    def _figure(self, image: BytesIO, format: str, shape: tuple[int, int], height: float) -> Iterator[Array]:
        with matplotlib.rc_context(STYLE):
            figure = Figure((WIDTH, height), layout=ConstrainedLayoutEngine(h_pad=0.07))
            yield np.ravel(figure.subplots(*shape, squeeze=False))
            names = list(self.comparison.table.index)
            lines = [Line2D([], [], **self._lines[name]) for name in names]
            figure.legend(lines, names, loc="outside upper center", ncols=min(len(names), 6))
            figure.savefig(image, format=format, dpi=130)
