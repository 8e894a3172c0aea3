"""What the commands that work on a project have in common."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from metaal.names import split_names

if TYPE_CHECKING:
    from metaal.project import Project

ProjectFile = Annotated[Path, Argument(metavar="PROJECT", help="The project file.")]
Who = Annotated[
    str | None, Option(metavar="NAME", help="Your name in the history. Default: your login name.")
]
Strategy = Annotated[str | None, Option(metavar="NAME", help="A name or a policy file. At first: learned.")]
Learner = Annotated[str | None, Option(metavar="NAME", help="The model that learns from the answers.")]
Audit = Annotated[
    float | None, Option(help="The share of rows drawn at random to measure accuracy. At first: 0.1.")
]
Overlap = Annotated[float | None, Option(help="The share of rows that a second person labels too.")]
Guidelines = Annotated[
    Path | None,
    Option(metavar="FILE", exists=True, dir_okay=False, help="A text that the page shows to the labelers."),
]
Keywords = Annotated[str | None, Option(metavar="A,B", help="Words that the page highlights.")]
Recall = Annotated[
    float | None, Option(help="With --find: stop once this share is surely found, such as 0.95.")
]
StopTest = Annotated[
    str | None, Option(metavar="TEST", help="What judges the recall: calibrated or hypergeometric.")
]
Budget = Annotated[float | None, Option(help="Stop at this many labels or, with costs, at this cost.")]
Target = Annotated[float | None, Option(help="Stop once the accuracy is surely at least this, such as 0.9.")]
Stable = Annotated[
    float | None, Option(help="Stop once predictions agree this well with earlier ones, such as 0.99.")
]


def open_project(path: Path, who: str | None = None) -> "Project":
    from metaal.project import Project

    return Project(path, who, source="command line")


def given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def given_settings(guidelines: Path | None, keywords: str | None, **others: Any) -> dict[str, Any]:
    """The settings that were given, in the form that a project takes."""
    return given(
        guidelines=guidelines and guidelines.read_text("utf-8-sig", errors="replace"),
        keywords=None if keywords is None else split_names(keywords),
        **others,
    )
