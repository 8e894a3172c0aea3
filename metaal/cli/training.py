"""`metaal train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from metaal.cli.reading import with_read_options
from metaal.names import split_names
from metaal.tables.options import ReadOptions

commands = typer.Typer()


@commands.command()
@with_read_options
def train(
    reading: ReadOptions,
    data: Annotated[
        list[str] | None,
        Argument(
            metavar="DATA",
            help="Labeled files, folders, bundled names or openml:NAME. By default, the bundled sets.",
        ),
    ] = None,
    out: Annotated[Path, Option(help="The policy file to write.")] = Path("policy.json"),
    method: Annotated[
        str, Option(help="lightgbm, linear, network (needs the torch extra) or ppo (needs rl).")
    ] = "lightgbm",
    env: Annotated[Path | None, Option(help="A TOML file of environment settings.")] = None,
    minutes: Annotated[
        float | None, Option(help="How long to practice; 5 unless --episodes is given.")
    ] = None,
    episodes: Annotated[int | None, Option(help="How many episodes to practice.")] = None,
    start: Annotated[str | None, Option("--from", help="A policy to fine-tune, such as learned.")] = None,
    teacher: Annotated[str | None, Option(help="A policy for lightgbm to imitate.")] = None,
    label: Annotated[str | None, Option(help="The target column, if it is not `label`.")] = None,
    ignore: Annotated[str, Option(metavar="COLUMNS", help="Columns that the learner must not see.")] = "",
    group: Annotated[
        str | None, Option(metavar="COL", help="Rows that share its value stay on one side of a split.")
    ] = None,
    signal: Annotated[
        list[str] | None, Option(metavar="COL", help="A column that the policy sees and the learner doesn't.")
    ] = None,
    cost: Annotated[str | None, Option(metavar="COL", help="The column with each row's price.")] = None,
    embed: Annotated[str | None, Option(help="A Hugging Face model for texts or images, or none.")] = None,
    task: Annotated[
        str | None, Option(help="classification (the default), regression, multilabel or entities.")
    ] = None,
    suggestions: Annotated[
        str | None, Option(metavar="COL", help="Learn to check the suggested labels in this column.")
    ] = None,
    find: Annotated[
        str | None, Option(metavar="CLASS", help="Learn to find the rows of this class early.")
    ] = None,
    learner: Annotated[str | None, Option(help="Learners to practice with, separated by commas.")] = None,
    reward: Annotated[str | None, Option(help="accuracy, balanced_accuracy or macro_f1.")] = None,
    held_out: Annotated[str, Option(help="Datasets to judge on, separated by commas; else a fifth.")] = "",
    seed: Annotated[int, Option(help="With --episodes, the same seed gives the same policy.")] = 0,
    workers: Annotated[int, Option(help="Processes to use; -1 is one per core.")] = -1,
    scheduler: Annotated[
        str | None, Option(help="A Dask scheduler, whose workers play the episodes.")
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace --out even if it is not a policy.")
    ] = False,
) -> None:
    """Train a policy on labeled datasets. After an interruption, the same command resumes."""
    from metaal import training
    from metaal.training.judge import advice

    settings = {
        "label": label,
        "task": task,
        "suggestions": suggestions,
        "find": find,
        "learners": learner and split_names(learner),
        "reward": reward,
        "ignore": split_names(ignore),
        "group": group,
        "embed": embed,
        "reading": reading != ReadOptions() and reading,
        "cost": cost,
        "signals": [name for names in signal or () for name in split_names(names)],
    }
    policy = training.train(
        data or None,
        method=method,
        out=out,
        env=env,
        minutes=minutes,
        episodes=episodes,
        start=start,
        teacher=teacher,
        held_out=split_names(held_out),
        scheduler=scheduler,
        overwrite=overwrite,
        seed=seed,
        workers=workers,
        **{name: value for name, value in settings.items() if value},  # type: ignore[arg-type]
    )
    typer.echo(f"{policy}\nSaved {out}. {advice(policy, start)}")
