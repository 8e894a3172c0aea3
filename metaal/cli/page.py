"""The command that serves the labeling page."""

from typing import Annotated

import typer
from typer import Option

from metaal.cli.project_options import ProjectFile, Who, open_project

commands = typer.Typer()
command = commands.command(rich_help_panel="Labeling")


@command
def label(
    path: ProjectFile,
    host: Annotated[
        str, Option(help="Where to listen. 0.0.0.0 shares the page with those who have the printed link.")
    ] = "127.0.0.1",
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8377, or the next free one.")] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    who: Who = None,
    new_link: Annotated[bool, Option("--new-link", help="Revoke the shared link, and make another.")] = False,
) -> None:
    """Label rows in your browser."""
    project = open_project(path, who)
    if new_link:
        project.token(renew=True)
    from metaal.web import serve

    serve(project, host, port, open_browser=browser)
