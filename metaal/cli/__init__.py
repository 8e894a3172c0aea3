"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from metaal.errors import MetaalError

app = typer.Typer(
    help="Learned active learning: choose what to label, train the chooser, and compare it with the rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for _name in ("comparing", "training", "labeling"):
    if find_spec(f"metaal.cli.{_name}"):
        app.add_typer(import_module(f"metaal.cli.{_name}").commands)


def main() -> None:
    try:
        app()
    except (MetaalError, OSError) as error:
        sys.exit(f"Error: {error}")
