"""`metaal demo` and `metaal compare`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from metaal.errors import MetaalError
from metaal.names import split_names

commands = typer.Typer()

PEER = "skactiveml:"
EACH_RUN, REPORT, MACHINES = "Each run", "The report", "Where to run"
Out = Annotated[
    Path, Option(help="The folder for the results. Runs that it holds are reused.", file_okay=False)
]


@commands.command()
def demo(out: Out = Path("metaal-demo")) -> None:
    """See the learned policy against margin and random sampling, on handwritten digits. Works offline."""
    typer.echo("Labeling handwritten digits with three strategies. The first run also compiles.\n", err=True)
    _compare(["digits"], "learned,margin,random", out=out, learner="logistic", seeds=10, workers=1)


@commands.command()
def compare(
    data: Annotated[
        list[str],
        Argument(
            metavar="DATA", help="Labeled data: files, folders, bundled names such as digits, or openml:NAME."
        ),
    ],
    strategies: Annotated[
        str | None,
        Option(
            help="Names, policy files or skactiveml:NAME, separated by commas.",
            show_default="learned,margin",
        ),
    ] = None,
    label: Annotated[str, Option(help="The column that holds the target.")] = "label",
    ignore: Annotated[str, Option(metavar="COLUMNS", help="Columns that the learner must not see.")] = "",
    task: Annotated[str, Option(help="classification or regression.")] = "classification",
    out: Out = Path("results"),
    learner: Annotated[str, Option(help="The model that is refitted.", rich_help_panel=EACH_RUN)] = "auto",
    seeds: Annotated[int, Option(help="How many splits of each dataset.", rich_help_panel=EACH_RUN)] = 10,
    budget: Annotated[int, Option(help="The labels to buy.", rich_help_panel=EACH_RUN)] = 200,
    batch_size: Annotated[
        int, Option(help="The labels to buy between refits.", rich_help_panel=EACH_RUN)
    ] = 10,
    pool_size: Annotated[
        int | None,
        Option(
            help="The most rows to choose from.", show_default="2000, or 5 budgets", rich_help_panel=EACH_RUN
        ),
    ] = None,
    flaw: Annotated[
        str,
        Option(
            help="Spoil the pool (junk, copies, noisy, rare) or the learner (overconfident, underconfident).",
            rich_help_panel=EACH_RUN,
        ),
    ] = "none",
    baseline: Annotated[
        str, Option(help="The strategy to measure against.", rich_help_panel=REPORT)
    ] = "random",
    metric: Annotated[
        str | None,
        Option(
            help="accuracy, balanced_accuracy or macro_f1.", show_default="accuracy", rich_help_panel=REPORT
        ),
    ] = None,
    target: Annotated[
        float | None,
        Option(help="Count the labels needed to reach this, such as 0.9.", rich_help_panel=REPORT),
    ] = None,
    label_price: Annotated[float | None, Option(help="What one label costs.", rich_help_panel=REPORT)] = None,
    error_price: Annotated[
        float | None, Option(help="What one wrong prediction costs.", rich_help_panel=REPORT)
    ] = None,
    predictions: Annotated[
        int | None,
        Option(help="How many the model will make.", show_default="one per row", rich_help_panel=REPORT),
    ] = None,
    workers: Annotated[int, Option(help="Processes; -1 is one per core.", rich_help_panel=MACHINES)] = -1,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler to run on.", metavar="ADDRESS", rich_help_panel=MACHINES)
    ] = None,
) -> None:
    """Test on labeled data whether active learning helps, which strategy, and how many labels to buy."""
    _compare(**locals())


def _compare(data: list[str], strategies: str | None, out: Path, ignore: str = "", **settings: Any) -> None:
    from metaal.comparison import compare
    from metaal.comparison.report import PAGE, PLOT, RUNS

    chosen = [_strategy(name) for name in split_names(strategies or "")]
    typer.echo(compare(data, chosen or None, out=out, ignore=split_names(ignore), **settings))
    typer.echo(f"\nReport: {out / PAGE}\nPlot:   {out / PLOT}\nRuns:   {out / RUNS}")


def _strategy(name: str) -> Any:
    if not name.startswith(PEER):
        return name
    if find_spec("skactiveml") is None:
        raise MetaalError(f"The strategy {name} needs its library. Run: pip install scikit-activeml")
    from metaal.adapters.skactiveml import FromSkactiveml

    return FromSkactiveml(name.removeprefix(PEER))
