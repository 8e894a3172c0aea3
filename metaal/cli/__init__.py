"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from metaal.cli import comparing, exchange, labeling, page, training
from metaal.errors import MetaalError
from metaal.version import __version__

OBJECTS_BETWEEN_COLLECTIONS = 200_000

app = typer.Typer(
    help="Learned active learning: choose what to label, train the chooser, and compare it with the rules.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (comparing, training, exchange, page, labeling):
    app.add_typer(module.commands)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"metaal {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # The imports make many objects that stay. Searching them for garbage, now and at the exit, is wasted.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    # Redirected output on Windows has a code page that lacks most letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app()
    except MetaalError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        sys.exit(f"Error: {error}. Check the path, its permissions and the room on the disk.")
