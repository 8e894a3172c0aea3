"""The files that a comparison leaves: the runs, the plot, and a page that needs nothing beside it."""

from base64 import b64encode
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from metaal.comparison.plots import Plots
from metaal.comparison.result import Comparison
from metaal.comparison.verdict import verdict
from metaal.comparison.wording import Wording
from metaal.tables import write_table

RUNS, PLOT, PAGE = "runs.csv", "curves.png", "report.html"


def write_files(comparison: Comparison, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    plots = Plots(comparison)
    write_table(comparison.runs, folder / RUNS)
    (folder / PLOT).write_bytes(plots.curves("png"))
    (folder / PAGE).write_text(_page(comparison, plots), encoding="utf-8")


def _page(comparison: Comparison, plots: Plots) -> str:
    environment = Environment(
        loader=PackageLoader("metaal.comparison"), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["svg"] = lambda image: "data:image/svg+xml;base64," + b64encode(image).decode()
    return environment.get_template("report.html").render(
        comparison=comparison,
        words=Wording(comparison),
        plots=plots,
        verdict=verdict(comparison),
        version=version("metaal"),
    )
