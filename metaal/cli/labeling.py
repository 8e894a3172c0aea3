"""The commands that look at a labeling project, or look after it."""

import json
from dataclasses import asdict
from textwrap import shorten
from typing import Annotated

import typer
from typer import Option

from metaal.cli.project_options import (
    Audit,
    Budget,
    Guidelines,
    Keywords,
    Learner,
    Overlap,
    ProjectFile,
    Recall,
    Stable,
    StopTest,
    Strategy,
    Target,
    Who,
    given,
    given_settings,
    open_project,
)
from metaal.errors import MetaalError
from metaal.names import counted, split_names

commands = typer.Typer()
command = commands.command(rich_help_panel="Labeling")


MOST_LISTED = 10


@command
def status(path: ProjectFile, as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """Show counts, the audited quality, whether to stop, and the answers that look mistaken."""
    from metaal.project.mistakes import likely_mistakes

    project = open_project(path)
    now, found = project.status(), likely_mistakes(project)
    mistakes = list(zip(project.table.ids([it.row for it in found]), found, strict=True))
    if as_json:
        print(json.dumps(now.to_dict() | {"mistakes": [{"id": id, **asdict(it)} for id, it in mistakes]}))
        return
    print(now)
    if found:
        print(f"\nLikely mistakes ({len(found):,}; review them with `metaal label`):")
        for id, it in mistakes[:MOST_LISTED]:
            print(f"  {id}: labeled {it.label!r}, but looks like {it.suggested!r} ({it.confidence:.0%})")


@commands.command("set", rich_help_panel="Labeling")
def configure(
    path: ProjectFile,
    strategy: Strategy = None,
    learner: Learner = None,
    audit: Audit = None,
    budget: Budget = None,
    target: Target = None,
    stable: Stable = None,
    recall: Recall = None,
    stop: StopTest = None,
    overlap: Overlap = None,
    guidelines: Guidelines = None,
    keywords: Keywords = None,
) -> None:
    """Change how rows are chosen, or when to stop. 0 removes a stopping rule."""
    rules = given(budget=budget, target=target, stable=stable, recall=recall, stop=stop)
    others = given_settings(
        guidelines, keywords, strategy=strategy, learner=learner, audit=audit, overlap=overlap
    )
    for name, value in asdict(open_project(path).configure(**rules, **others)).items():
        text = ", ".join(value) if isinstance(value, list) else str(value).removesuffix(".0")
        print(f"{name:<10} {'none' if value is None or not text else shorten(text, 90, placeholder='...')}")


@command
def classes(
    path: ProjectFile,
    add: Annotated[str, Option(metavar="A,B", help="Classes to add.")] = "",
    describe: Annotated[
        tuple[str, str] | None, Option(metavar="NAME TEXT", help="Say what a class means.")
    ] = None,
    rename: Annotated[tuple[str, str] | None, Option(metavar="OLD NEW", help="A class to rename.")] = None,
    merge: Annotated[bool, Option("--merge", help="Let NEW be a class already, and join the two.")] = False,
    delete: Annotated[str | None, Option(metavar="NAME", help="A class to take out of all labels.")] = None,
) -> None:
    """List, add, describe, rename, merge or delete classes."""
    if merge and not rename:
        raise MetaalError("Say which classes to merge: --rename OLD NEW --merge.")
    project = open_project(path)
    if rename:
        project.rename_class(*rename, merge=merge)
    if delete is not None and (n_rows := project.delete_class(delete)):
        print(f"Took {delete!r} from {counted(n_rows, 'row')}. `metaal undo` gives it back.\n")
    for name in split_names(add):
        project.add_class(name)
    if describe:
        project.describe_class(*describe)
    listed = [
        f"{it.name}: {it.description}" if it.description else it.name for it in project.counts().classes
    ]
    print("\n".join(listed) or "No classes yet.")


@command
def release(
    path: ProjectFile,
    skipped: Annotated[bool, Option("--skipped", help="Put back the skipped rows instead.")] = False,
) -> None:
    """Let the pending rows be asked for again."""
    project = open_project(path)
    done, count = ("Put back", project.put_back()) if skipped else ("Released", project.release())
    print(f"{done} {counted(count, 'row')}.")


@command
def undo(path: ProjectFile, who: Who = None) -> None:
    """Take back your latest answer, or file of answers."""
    project = open_project(path, who)
    if not (ids := project.undo()):
        raise MetaalError(f"{project.author.who} has no answer to undo. To undo another's, give --who.")
    some = ", ".join(ids[:MOST_LISTED]) + ", ..." * (len(ids) > MOST_LISTED)
    print(f"Took back the answers for {counted(len(ids), 'row')}: {some}")
