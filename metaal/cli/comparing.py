"""`metaal demo` and `metaal compare`."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from metaal.cli.reading import with_read_options
from metaal.errors import MetaalError
from metaal.names import split_names
from metaal.tables.options import ReadOptions

commands = typer.Typer()

PEER = "skactiveml:"
COLUMNS, EACH_RUN, REPORT, MACHINES = "The columns", "Each run", "The report", "Where to run"
Out = Annotated[
    Path, Option(help="The folder for the results. Runs that it holds are reused.", file_okay=False)
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace files there that no comparison wrote.")]


def _column(help: str, metavar: str = "COL") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel=COLUMNS)


def _finding(help: str, metavar: str) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Finding a class")


@commands.command()
def demo(out: Out = Path("metaal-demo"), overwrite: Overwrite = False) -> None:
    """See the learned policy against margin and random sampling, on handwritten digits. Works offline."""
    typer.echo("Labeling handwritten digits with three strategies. The first run also compiles.\n", err=True)
    _compare("digits", "learned,margin,random", out, overwrite=overwrite, learner="logistic", workers=1)


@commands.command()
@with_read_options
def compare(
    data: Annotated[
        list[str],
        Argument(
            metavar="DATA", help="Labeled data: files, folders, bundled names such as digits, or openml:NAME."
        ),
    ],
    reading: ReadOptions,
    strategies: Annotated[
        str | None,
        Option(
            help="Names, policy files or skactiveml:NAME, separated by commas.",
            show_default="learned,margin",
        ),
    ] = None,
    task: Annotated[
        str, Option(help="classification, regression, multilabel or entities.")
    ] = "classification",
    out: Out = Path("results"),
    overwrite: Overwrite = False,
    label: Annotated[str, _column("The column of labels.")] = "label",
    classes: Annotated[
        str, _column("All the classes, or a file of them with descriptions.", "A,B|FILE")
    ] = "",
    ignore: Annotated[str, _column("Columns that the learner must not see.", "COLUMNS")] = "",
    group: Annotated[
        str | None, _column("Rows that share its value stay on one side of a split. none splits by row.")
    ] = None,
    signal: Annotated[
        list[str] | None, _column("A column that a policy sees and the learner doesn't.")
    ] = None,
    cost: Annotated[str | None, _column("The column with each row's price.")] = None,
    suggestions: Annotated[str | None, _column("Labels that may be wrong, to be checked.")] = None,
    embed: Annotated[
        str | None, _column("A Hugging Face model for texts or images, or none.", "MODEL")
    ] = None,
    find: Annotated[str | None, _finding("The class to find, as in screening.", "CLASS")] = None,
    recall: Annotated[float | None, _finding("The share of it to find; 0.95 by default.", "SHARE")] = None,
    stop: Annotated[str | None, _finding("calibrated or hypergeometric.", "RULE")] = None,
    learner: Annotated[str, Option(help="The model that is refitted.", rich_help_panel=EACH_RUN)] = "auto",
    seeds: Annotated[int, Option(help="How many splits of each dataset.", rich_help_panel=EACH_RUN)] = 10,
    budget: Annotated[
        float | None,
        Option(
            help="The labels to buy, or the cost to spend.", show_default="200 rows", rich_help_panel=EACH_RUN
        ),
    ] = None,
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
            help="Such as balanced_accuracy or macro_f1.",
            show_default="the task's first",
            rich_help_panel=REPORT,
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
    settings = dict(locals())

    from metaal.labels.class_files import named_classes

    settings["signals"] = [name for names in settings.pop("signal") or () for name in split_names(names)]
    settings |= {"ignore": split_names(ignore), "classes": named_classes(classes)}
    _compare(**settings, on_read=lambda text: typer.echo(f"{text}\n"))


def _compare(data: Any, strategies: str | None, out: Path, **settings: Any) -> None:
    from metaal.comparison import compare
    from metaal.comparison.folder import PAGE, PLOT, RUNS
    from metaal.comparison.verdict import as_text

    chosen = [_strategy(name) for name in split_names(strategies or "")]
    typer.echo(as_text(compare(data, chosen or None, out=out, **settings)))
    typer.echo(f"\nReport: {out / PAGE}\nPlot:   {out / PLOT}\nRuns:   {out / RUNS}")


def _strategy(name: str) -> Any:
    if not name.startswith(PEER):
        return name
    if find_spec("skactiveml") is None:
        raise MetaalError(f"The strategy {name} needs its library. Run: pip install scikit-activeml")
    from metaal.adapters.skactiveml import FromSkactiveml

    return FromSkactiveml(name.removeprefix(PEER))
