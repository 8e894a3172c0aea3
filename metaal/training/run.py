"""`train`: from the user's request to a policy file."""

import hashlib
import shutil
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from metaal.datasets.loading import how_they_were_read
from metaal.datasets.sources import refuse_writing_into
from metaal.envs import Settings
from metaal.errors import MetaalError, whole_number
from metaal.names import one_or_more
from metaal.objectives.objective import metric_name
from metaal.policies import Policy, read_policy
from metaal.policies.policy import Provenance
from metaal.training.checkpoint import Checkpoint
from metaal.training.judge import START, UNCHANGED, Judge, hold_out, paired_difference, verdict
from metaal.training.methods import check_method, make_trainer
from metaal.training.schedule import Limit, practice
from metaal.workers import Workers

SHARPNESS = 4
"""Scales the plainest rule so that PPO, which samples its picks, mostly follows it at first."""
PolicyLike = str | PathLike[str] | Policy | None


def train(
    data: Any = None,
    *,
    method: str = "lightgbm",
    out: str | PathLike[str] | None = None,
    env: str | PathLike[str] | Settings | None = None,
    minutes: float | None = None,
    episodes: int | None = None,
    start: PolicyLike = None,
    teacher: PolicyLike = None,
    held_out: str | Sequence[str] = (),
    seed: int = 0,
    workers: int = -1,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
    **settings: Any,
) -> Policy:
    """Train a policy, and judge it on held-out datasets.

    Printing the result says how it compares with margin there.

    Args:
        data: Files, folders, bundled names, `openml:NAME`, `(X, y)` or DataFrames; else the bundled sets.
        method: "lightgbm"; "linear"; "network", which needs the `torch` extra; or "ppo", which needs `rl`.
        out: Where to save the policy. Until the end, a checkpoint beside it lets the same call resume.
        env: A TOML file of environment settings; further keyword arguments override it, such as
            `features`, `signals`, `reward`, `cost`, `task`, `group` and `ignore`.
        minutes: When to stop. With neither this nor `episodes`, 5.
        episodes: When to stop, regardless of the machine's speed.
        start: A policy to fine-tune, such as "learned". By default the job's plainest rule, such as margin.
        teacher: A policy for LightGBM to imitate, in place of learning from trials.
        held_out: The names of the datasets to judge on. By default, a random fifth.
        workers: Processes to use; -1 is one per core.
        scheduler: The address of a Dask scheduler, whose workers then play the episodes.
        overwrite: Whether `out` may replace a file that is not a policy.
    """
    check_method(method, teacher is not None, scheduler is not None)
    limit, seed, players = (
        Limit.of(minutes, episodes),
        whole_number(seed, "The seed"),
        Workers(workers, scheduler),
    )
    chosen = Settings.of(env, **settings, **({} if data is None else {"tasks": data}))
    _check_output(out, chosen.tasks, overwrite)
    chosen = chosen.loaded()
    if progress:
        print(how_they_were_read(chosen.tasks), file=sys.stderr)
    start_name, first, taught_by = _starting_point(chosen, start, teacher)
    chosen = _showing(chosen, first.features)
    practiced, judged = hold_out(chosen.tasks, one_or_more(held_out), seed)
    inherited = first.provenance.datasets | (taught_by.provenance.datasets if taught_by else {})
    provenance = Provenance(
        method=method,
        datasets=inherited | {task.name: task.fingerprint for task in chosen.tasks},
        held_out=[task.name for task in judged],
        settings=chosen.described() | {"seed": seed, "start": start_name, "taught": bool(teacher)},
    )
    recipe = "".join(part.model_dump_json() for part in (provenance, first, taught_by) if part)

    with ExitStack() as stack:
        stack.enter_context(players)
        folder = Path(f"{out}.checkpoint" if out else stack.enter_context(TemporaryDirectory()))
        checkpoint = Checkpoint.resume(folder, hashlib.sha256(recipe.encode()).hexdigest(), first)
        exam = Settings.of(chosen, tasks=judged, synthetic=0, vary=False, long_jobs=0)
        judge = Judge(exam, limit.judging_runs, players)
        course = Settings.of(chosen, tasks=practiced)
        with closing(
            make_trainer(method, course, first, taught_by, checkpoint, folder, seed, players)
        ) as trainer:
            best = practice(trainer, checkpoint, folder, judge, limit, progress)
        policy = _with_results(best, provenance, judge, first)
        if out:
            policy.save(out)
            shutil.rmtree(folder)
    return policy


def _check_output(out: str | PathLike[str] | None, sources: Any, overwrite: bool) -> None:
    if out is None:
        return
    path = Path(out)
    if path.is_dir():
        raise MetaalError(f"{out} is a folder. Name the policy file, such as {path / 'policy.json'}.")
    refuse_writing_into(sources, out)
    if path.exists() and not overwrite:
        try:
            read_policy(path)
        except MetaalError as error:
            raise MetaalError(
                f"{out} exists, and is not a policy. Choose another name, or allow it to be replaced "
                "with `overwrite=True` (--overwrite)."
            ) from error


def _starting_point(
    settings: Settings, start: PolicyLike, teacher: PolicyLike
) -> tuple[str, Policy, Policy | None]:
    """The name of where training starts, that policy, and the teacher. Both read the same features."""
    job, names = settings.job.with_cost(settings.cost), settings.feature_names()
    name, weights = job.plainest_rule
    if start is not None and start != name:
        name, first = "a policy" if isinstance(start, Policy) else Path(start).name, job.policy(start)
    elif set(weights) <= set(names):
        first = Policy.linear({feature: SHARPNESS * weight for feature, weight in weights.items()}, job.name)
    else:
        name, first = "even scores", Policy.linear({names[0]: 0}, job.name)
    if teacher is None:
        return name, first.widened(names), None
    taught_by = job.policy(teacher).widened(first.widened(names).features)
    return name, first.widened(taught_by.features), taught_by


def _showing(settings: Settings, names: list[str]) -> Settings:
    """Settings whose observations have just these features, in this order."""
    own = settings.job.features.own_functions
    return Settings.of(settings, features=[{name: own[name]} if name in own else name for name in names])


def _with_results(best: Policy, provenance: Provenance, judge: Judge, first: Policy) -> Policy:
    rule, has_changed = judge.settings.job.rule_to_beat, best.terms != first.terms
    rivals: dict[str, Any] = {rule: rule, "random": "random"} | ({START: first} if has_changed else {})
    # Fresh runs, since the best of several checkpoints is flattered by the runs that chose it.
    areas = judge.areas(best, draw=1)
    differences = {name: paired_difference(areas, judge.areas(one, draw=1)) for name, one in rivals.items()}
    where = f"held-out data ({', '.join(provenance.held_out) or 'synthetic tasks'}; {judge.n_runs} runs)"
    words = verdict(differences, where, metric_name(judge.settings.reward))
    results = {"differences": differences, "verdict": words if has_changed else f"{UNCHANGED}\n{words}"}
    filled = provenance.model_copy(update={"episodes": best.provenance.episodes, "results": results})
    return best.model_copy(update={"provenance": filled})
