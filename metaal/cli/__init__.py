"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

import sys

import typer

from metaal.cli import comparing, labeling, training
from metaal.errors import MetaalError

app = typer.Typer(
    help="Learned active learning: choose what to label, train the chooser, and compare it with the rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (comparing, training, labeling):
    app.add_typer(module.commands)


def main() -> None:
    try:
        app()
    except (MetaalError, OSError) as error:
        sys.exit(f"Error: {error}")
