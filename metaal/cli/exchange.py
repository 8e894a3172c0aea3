"""The commands that take files into a project, or write files from it."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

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
from metaal.cli.reading import with_read_options
from metaal.errors import MetaalError
from metaal.names import counted, listed, split_names
from metaal.tables.options import ReadOptions

commands = typer.Typer()
command = commands.command(rich_help_panel="Labeling")


Overwrite = Annotated[bool, Option("--overwrite", help="Replace the file, even if metaal didn't write it.")]
Probabilities = Annotated[bool, Option("--probabilities", help="Add each class's probability.")]
NewValues = Annotated[str, Option(metavar="COLUMNS", help="Categories that may hold only new values.")]


def _column(help: str) -> Any:
    return Option(metavar="COLUMN", help=help)


@command
@with_read_options
def init(
    data: Annotated[
        list[Path],
        Argument(
            metavar="DATA",
            help="A table, such as a CSV or xlsx file; several; or a folder of images or texts.",
        ),
    ],
    path: ProjectFile,
    reading: ReadOptions,
    id: Annotated[str | None, _column("The column that names the rows.")] = None,
    label: Annotated[
        str | None, _column("The column with the labels known so far. Default: `label`.")
    ] = None,
    classes: Annotated[
        str, Option(metavar="A,B|FILE", help="The classes, or a file with a name and a description for each.")
    ] = "",
    ignore: Annotated[str, Option(metavar="COLUMNS", help="Columns that the model must not see.")] = "",
    group: Annotated[str | None, _column("Spread each batch over this column's values.")] = None,
    embed: Annotated[
        str | None, Option(metavar="MODEL", help="A Hugging Face model for text or images.")
    ] = None,
    task: Annotated[
        str, Option(help="classification, regression, multilabel or entities.")
    ] = "classification",
    signal: Annotated[
        list[str] | None, _column("A column that the policy sees and the model doesn't.")
    ] = None,
    cost: Annotated[str | None, _column("The price of labeling each row.")] = None,
    suggestions: Annotated[str | None, _column("Labels that may be wrong, and are to be checked.")] = None,
    find: Annotated[str | None, Option(metavar="CLASS", help="Find the rows of this class.")] = None,
    strategy: Strategy = None,
    learner: Learner = None,
    seed: Annotated[int, Option(help="With the same seed and answers, the same rows.")] = 0,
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
    """Make a labeling project from your data."""
    from metaal.labels.class_files import named_classes
    from metaal.project import Project

    settings = given_settings(
        guidelines,
        keywords,
        strategy=strategy,
        learner=learner,
        seed=seed,
        audit=audit,
        overlap=overlap,
        budget=budget,
        target=target,
        stable=stable,
        recall=recall,
        stop=stop,
    )
    columns = given(
        id=id,
        label=label,
        ignore=split_names(ignore),
        group=group,
        signals=signal,
        cost=cost,
        suggestions=suggestions,
    )
    job = given(classes=named_classes(classes), embed=embed, task=task, find=find)
    project = Project.create(data, path, reading=reading, **columns, **job, **settings)
    print(f"{project.layout.summary}\n")
    print(f"Made {path}: {counted(project.layout.n_rows, 'row')}, {project.counts().labeled:,} labeled.")
    if project.layout.id is None:
        print(f"Rows go by their number from 0, in the column {project.layout.id_heading!r} of a batch.")
    print(f"Next: `metaal label {path}`, or `metaal ask {path} --out batch.csv`.")


@command
@with_read_options
def add(
    path: ProjectFile,
    data: Annotated[list[Path], Argument(metavar="DATA", help="More rows, with the same columns.")],
    reading: ReadOptions,
    new_values: NewValues = "",
) -> None:
    """Add rows. Those that the project has already are left out, and all answers stay."""
    print(open_project(path).add(data, reading=reading, new_values=split_names(new_values)))


@command
def ask(
    path: ProjectFile,
    n: Annotated[int, Option("-n", min=1, help="How many rows.")] = 10,
    out: Annotated[
        Path, Option(metavar="FILE", help="A table to write, or a .json for Label Studio.")
    ] = Path("batch.csv"),
    who: Who = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the next rows to a file, with an empty label column."""
    project = open_project(path, who)
    if asked := len(project.ask(n, out, overwrite=overwrite)):
        wrote = f"Wrote {counted(asked, 'row')} to {out}"
        if out.suffix.lower() == ".json":
            print(f"{wrote}, and the labeling config to {out.with_suffix('.xml')}.")
        else:
            print(f"{wrote}. Fill in the labels, then run `metaal tell {path} {out}`.")
    elif (now := project.status(quick=True)).stop:
        print(f"{now.stop.message} To go on, change the rule with `metaal set`.")
    else:
        print(
            f"No row is open ({now.pending:,} pending, {now.skipped:,} skipped). See `metaal release --help`."
        )


@command
@with_read_options
def tell(
    path: ProjectFile,
    answers: Annotated[Path, Argument(metavar="ANSWERS", help="Ids and labels, or Label Studio's export.")],
    reading: ReadOptions,
    label: Annotated[str | None, _column("The column, or Label Studio's control, with the labels.")] = None,
    new_classes: Annotated[bool, Option("--new-classes", help="Make each unknown label a class.")] = False,
    settle: Annotated[bool, Option("--settle", help="Replace other people's answers.")] = False,
    who: Who = None,
) -> None:
    """Record the answers in a file. A label may also be (skip) or (reject). Safe to repeat."""
    project = open_project(path, who)
    print(project.tell(answers, new_classes=new_classes, settle=settle, label=label, reading=reading))


@command
def export(
    path: ProjectFile,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv, .tsv, .xlsx, .parquet, .jsonl or .ris file.")
    ] = None,
    model: Annotated[Path | None, Option(metavar="FILE", help="Save the fitted model here.")] = None,
    history: Annotated[bool, Option("--history", help="Write the history of answers instead.")] = False,
    only: Annotated[
        str | None, Option(metavar="CLASS", help="Only the rows labeled with this class.")
    ] = None,
    probabilities: Probabilities = False,
    overwrite: Overwrite = False,
) -> None:
    """Write every row as it came, plus label, predicted and confidence; or save the model."""
    from metaal.project.exchange import outputs

    if not out and not model:
        raise MetaalError("Say what to write: --out FILE for the rows, or --model FILE for the model.")
    project = open_project(path)
    if out and history:
        if not overwrite:
            outputs.check_replaceable(project, out)
        outputs.write_frames(project, [project.history()], out)
    elif out:
        project.export(out, only=only, probabilities=probabilities, overwrite=overwrite)
    if model:
        project.save_model(model, overwrite=overwrite)
    print(f"Wrote {listed([str(file) for file in (out, model) if file])}.")
    if out and project.layout.find:
        print(f"\nFor a PRISMA flow diagram:\n{project.prisma()}")


@command
@with_read_options
def predict(
    path: Annotated[
        Path, Argument(metavar="MODEL", help="A project, or a model that `export --model` saved.")
    ],
    data: Annotated[list[Path], Argument(metavar="DATA", help="New rows, with the same columns.")],
    reading: ReadOptions,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A table to write. Default: CSV on the standard output.")
    ] = None,
    probabilities: Probabilities = False,
    new_values: NewValues = "",
    overwrite: Overwrite = False,
) -> None:
    """Predict the labels of new data."""
    from metaal.predictor import is_saved_model, load_model
    from metaal.project.exchange.new_rows import predicted_rows, write_predictions
    from metaal.project.exchange.outputs import without_pictures
    from metaal.project.predicting import fitted_predictor
    from metaal.tables import Source
    from metaal.tables.writing import print_table

    project = None if path.is_file() and is_saved_model(path) else open_project(path)
    predictor, source = fitted_predictor(project) if project else load_model(path), Source(data, reading)
    frames = predicted_rows(
        predictor, source, out, new_values=split_names(new_values), probabilities=probabilities
    )
    if out:
        write_predictions(project, frames, source, out, overwrite)
        print(*source.notes, f"Wrote {out}.", sep="\n")
    else:
        print_table(map(without_pictures, frames))
        sys.stderr.writelines(f"{note}\n" for note in source.notes)
