"""The commands that work on a labeling project."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from metaal.errors import MetaalError
from metaal.names import counted, split_names

if TYPE_CHECKING:
    from metaal.project import Project

commands = typer.Typer()
command = commands.command(rich_help_panel="Labeling")

ProjectFile = Annotated[Path, Argument(metavar="PROJECT", help="The project file.")]
Who = Annotated[
    str | None, Option(metavar="NAME", help="Your name in the history. Default: your login name.")
]
Out = Annotated[Path, Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet or .jsonl file to write.")]
Strategy = Annotated[str | None, Option(metavar="NAME", help="A name or a policy file. At first: learned.")]
Learner = Annotated[str | None, Option(metavar="NAME", help="The model that learns from the answers.")]
Audit = Annotated[
    float | None, Option(help="The share of rows drawn at random to measure accuracy. At first: 0.1.")
]
Budget = Annotated[int | None, Option(help="Stop at this many labels.")]
Target = Annotated[float | None, Option(help="Stop once the accuracy is surely at least this, such as 0.9.")]
Stable = Annotated[
    float | None, Option(help="Stop once predictions agree this well with earlier ones, such as 0.99.")
]


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


@command
def init(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table, such as a CSV or xlsx file, or a folder of images.")
    ],
    path: ProjectFile,
    id: Annotated[str | None, _column("The column that names the rows.")] = None,
    label: Annotated[
        str | None, _column("The column with the labels known so far. Default: `label`.")
    ] = None,
    classes: Annotated[str, Option(metavar="A,B", help="The classes, if you know them.")] = "",
    ignore: Annotated[str, Option(metavar="COLUMNS", help="Columns that the model must not see.")] = "",
    group: Annotated[str | None, _column("Spread each batch over this column's values.")] = None,
    embed: Annotated[
        str | None, Option(metavar="MODEL", help="A Hugging Face model for text or images.")
    ] = None,
    strategy: Strategy = None,
    learner: Learner = None,
    seed: Annotated[int, Option(help="With the same seed and answers, the same rows.")] = 0,
    audit: Audit = None,
    budget: Budget = None,
    target: Target = None,
    stable: Stable = None,
) -> None:
    """Make a labeling project from your data."""
    from metaal.project import Project, ledger

    settings = _given(
        strategy=strategy,
        learner=learner,
        seed=seed,
        audit=audit,
        budget=budget,
        target=target,
        stable=stable,
    )
    about = _given(
        id=id, label=label, classes=split_names(classes), ignore=split_names(ignore), group=group, embed=embed
    )
    project = Project.create(data, path, **about, **settings)
    with project.database.reading() as db:
        counts = ledger.class_counts(db)
    print(f"{project.layout.summary}\n")
    print(f"Made {path}: {counted(project.layout.n_rows, 'row')}, {sum(counts.values()):,} labeled.")
    if project.layout.id is None:
        print(f"Rows go by their number from 0, in the column {project.layout.id_heading!r} of a batch.")
    print(f"Next: `metaal label {path}`, or `metaal ask {path} --out batch.csv`.")


@command
def label(
    path: ProjectFile,
    host: Annotated[
        str, Option(help="Any other than this computer's own needs the token in the link.")
    ] = "127.0.0.1",
    port: Annotated[int | None, Option(min=0, max=65535, help="Default: 8377, or any that is free.")] = None,
    browser: Annotated[bool, Option(help="Open the page in your browser.")] = True,
    who: Who = None,
) -> None:
    """Label rows in your browser."""
    project = _open(path, who)
    from metaal.web import serve

    serve(project, host, port, open_browser=browser)


@command
def ask(
    path: ProjectFile,
    n: Annotated[int, Option("-n", min=1, help="How many rows.")] = 10,
    out: Annotated[
        Path, Option(metavar="FILE", help="A table to write, or a .json for Label Studio.")
    ] = Path("batch.csv"),
) -> None:
    """Write the next rows to a file, with an empty label column."""
    project = _open(path)
    if asked := len(project.ask(n, out)):
        wrote = f"Wrote {counted(asked, 'row')} to {out}"
        if out.suffix.lower() == ".json":
            print(f"{wrote}, and the labeling config to {out.with_suffix('.xml')}.")
        else:
            print(f"{wrote}. Fill in the labels, then run `metaal tell {path} {out}`.")
    elif (now := project.status()).stop:
        print(f"{now.stop.message} To go on, change the rule with `metaal set`.")
    else:
        print(
            f"No row is open ({now.pending:,} pending, {now.skipped:,} skipped). See `metaal release --help`."
        )


@command
def tell(
    path: ProjectFile,
    answers: Annotated[
        Path, Argument(metavar="ANSWERS", help="Ids and labels, or Label Studio's JSON export.")
    ],
    new_classes: Annotated[bool, Option("--new-classes", help="Make each unknown label a class.")] = False,
    who: Who = None,
) -> None:
    """Record the answers in a file. A label may also be (skip) or (reject). Safe to repeat."""
    print(_open(path, who).tell(answers, new_classes=new_classes))


@command
def status(path: ProjectFile, as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False) -> None:
    """Show counts, the accuracy, whether to stop, and the answers that look mistaken."""
    from metaal.project.mistakes import likely_mistakes

    project = _open(path)
    now = project.status()
    with project.model() as model:
        found = likely_mistakes(model)
    mistakes = dict(zip(project.table.ids([it.row for it in found]), found, strict=True))
    if as_json:
        entries = [{"id": id, **it._asdict()} for id, it in mistakes.items()]
        print(json.dumps(now.to_dict() | {"mistakes": entries}))
        return
    print(now)
    if found:
        print(f"\nLikely mistakes ({len(found):,}; review them with `metaal label`):")
        for id, it in list(mistakes.items())[:10]:
            print(f"  {id}: labeled {it.label!r}, but looks like {it.suggested!r} ({it.confidence:.0%})")


@command
def export(
    path: ProjectFile,
    out: Out,
    history: Annotated[bool, Option("--history", help="Write the history of answers instead.")] = False,
) -> None:
    """Write every row as it came, plus label, predicted and confidence."""
    from metaal.project.exporting import deliver

    project = _open(path)
    if history:
        deliver([project.history()], out, project.layout)
    else:
        project.export(out)
    print(f"Wrote {out}.")


@command
def predict(
    path: ProjectFile,
    data: Annotated[Path, Argument(metavar="DATA", help="New rows, with the same columns.")],
    out: Out,
) -> None:
    """Predict the labels of new data."""
    _open(path).predict(data, out)
    print(f"Wrote {out}.")


@commands.command("set", rich_help_panel="Labeling")
def configure(
    path: ProjectFile,
    strategy: Strategy = None,
    learner: Learner = None,
    audit: Audit = None,
    budget: Budget = None,
    target: Target = None,
    stable: Stable = None,
) -> None:
    """Change how rows are chosen, or when to stop. 0 removes a stopping rule."""
    changes = _given(
        strategy=strategy, learner=learner, audit=audit, budget=budget, target=target, stable=stable
    )
    for name, value in vars(_open(path).configure(**changes)).items():
        print(f"{name:<10} {'none' if value is None else value}")


@command
def classes(
    path: ProjectFile,
    add: Annotated[str, Option(metavar="A,B", help="Classes to add.")] = "",
    rename: Annotated[tuple[str, str] | None, Option(metavar="OLD NEW", help="A class to rename.")] = None,
    merge: Annotated[bool, Option("--merge", help="Let NEW be a class already, and join the two.")] = False,
) -> None:
    """List, add, rename or merge classes."""
    if merge and not rename:
        raise MetaalError("Say which classes to merge: --rename OLD NEW --merge.")
    project = _open(path)
    if rename:
        project.rename_class(*rename, merge=merge)
    for name in split_names(add):
        project.add_class(name)
    print("\n".join(project.classes) or "No classes yet.")


@command
def release(
    path: ProjectFile,
    skipped: Annotated[bool, Option("--skipped", help="Put back the skipped rows instead.")] = False,
) -> None:
    """Let the pending rows be asked for again."""
    project = _open(path)
    done, count = ("Put back", project.put_back()) if skipped else ("Released", project.release())
    print(f"{done} {counted(count, 'row')}.")


@command
def undo(path: ProjectFile, who: Who = None) -> None:
    """Take back your latest answer, or file of answers."""
    project = _open(path, who)
    if not (ids := project.undo()):
        raise MetaalError(f"{project.author.who} has no answer to undo. To undo another's, give --who.")
    some = ", ".join(ids[:10]) + ", ..." * (len(ids) > 10)
    print(f"Took back the answers for {counted(len(ids), 'row')}: {some}")


def _open(path: Path, who: str | None = None) -> "Project":
    from metaal.project import Project

    return Project(path, who, source="command line")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
