"""The files that a comparison leaves: the runs, the plot, and a page that needs nothing beside it."""

from base64 import b64encode
from importlib.metadata import version
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from metaal.comparison.analysis import Analysis
from metaal.comparison.folder import PAGE, PLOT, RUNS, TITLE, prepare_folder
from metaal.comparison.plots import Plots
from metaal.comparison.verdict import verdict
from metaal.comparison.wording import Wording
from metaal.files import atomic_write
from metaal.tables import write_table


def write_files(analysis: Analysis, folder: Path, overwrite: bool) -> None:
    prepare_folder(folder, overwrite)
    plots = Plots(analysis)
    write_table(analysis.runs, folder / RUNS)
    with atomic_write(folder / PLOT) as draft:
        draft.write_bytes(plots.png(TITLE))
    with atomic_write(folder / PAGE) as draft:
        draft.write_text(_page(analysis, plots), encoding="utf-8")


def _page(analysis: Analysis, plots: Plots) -> str:
    loader = PackageLoader("metaal.comparison")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters["svg"] = lambda panel: (
        "data:image/svg+xml;base64," + b64encode(plots.svg(panel)).decode()
    )
    return environment.get_template("report.html").render(
        title=TITLE,
        analysis=analysis,
        words=Wording(analysis),
        plots=plots,
        verdict=verdict(analysis),
        version=version("metaal"),
    )
