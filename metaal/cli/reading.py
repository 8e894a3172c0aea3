"""The options that every command which reads a file takes."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from metaal.errors import MetaalError
from metaal.names import split_names
from metaal.tables.options import ReadOptions


def _option(help: str, metavar: str | None = None) -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="If a file is misread")


def _read_options(
    encoding: Annotated[str | None, _option("Such as utf-8, cp1251 or gbk.", "NAME")] = None,
    separator: Annotated[str | None, _option("A character, tab, space, or none.", "MARK")] = None,
    sheet: Annotated[str | None, _option("The sheet of a workbook.", "NAME")] = None,
    header: Annotated[int | None, _option("The line that names the columns, or 0 for none.", "N")] = None,
    skip_lines: Annotated[str, _option("Lines to leave out, such as units or totals.", "N,M")] = "",
    date_order: Annotated[str | None, _option("How to read 01/02/2024.", "dmy|mdy")] = None,
    decimal: Annotated[str | None, _option("The decimal mark: a point or a comma.", "MARK")] = None,
    unlabeled: Annotated[str | None, _option("Values that stand for no label, such as NA.", "A,B")] = None,
    folder_labels: Annotated[bool | None, _option("Whether subfolders are the classes.")] = None,
) -> ReadOptions:
    if not all(line.isdecimal() for line in split_names(skip_lines)):
        raise MetaalError(f"--skip-lines takes line numbers, such as 2,140, and not {skip_lines!r}.")
    return ReadOptions(
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        header=header,
        skip_lines=tuple(map(int, split_names(skip_lines))),
        date_order=date_order,
        decimal=decimal,
        unlabeled=None if unlabeled is None else tuple(split_names(unlabeled)),
        folder_labels=folder_labels,
    )


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command all the reading options, which it receives as its parameter `reading`."""
    options = inspect.signature(_read_options).parameters
    own = [
        parameter for name, parameter in inspect.signature(command).parameters.items() if name != "reading"
    ]

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = _read_options(**{name: arguments.pop(name) for name in options})
        command(**arguments, reading=reading)

    # Typer builds the command line from the signature.
    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in (*own, *options.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
