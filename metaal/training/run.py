"""`train`: from the user's request to a policy file."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from metaal.comparison.inputs import gather_datasets
from metaal.datasets.sources import refuse_writing_into
from metaal.envs import Settings
from metaal.envs.jobs import with_loaded_tasks
from metaal.errors import MetaalError
from metaal.loop.asking import whole_number
from metaal.names import one_or_more
from metaal.policies import Policy
from metaal.policies.files import policy_for
from metaal.policies.policy import Provenance
from metaal.training.checkpoint import Checkpoint
from metaal.training.judge import START, Judge, hold_out, paired_difference, verdict
from metaal.training.methods import check_method, make_trainer
from metaal.training.schedule import Limit, practice
from metaal.training.start import starting_rule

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
    ignore: str | Sequence[str] = (),
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
    **settings: Any,
) -> Policy:
    """Train a policy, and judge it on held-out datasets.

    Printing the result says how it compares with margin there.

    Args:
        data: Files, folders, bundled names, `openml:NAME`, `(X, y)` or DataFrames; else the bundled sets.
        method: "lightgbm"; "network", which needs the `torch` extra; or "ppo", which needs `rl`.
        out: Where to save the policy. Until the end, a checkpoint beside it lets the same call resume.
        env: A TOML file of environment settings; further keyword arguments override it.
        minutes: When to stop. With neither this nor `episodes`, 5.
        episodes: When to stop, regardless of the machine's speed.
        start: A policy to fine-tune, such as "learned".
        teacher: A policy for LightGBM to imitate, in place of learning from trials.
        held_out: The names of the datasets to judge on. By default, a random fifth.
        ignore: Columns that the learner must not see. Each dataset must have them.
        workers: Processes to use; -1 is one per core.
    """
    check_method(method, teacher is not None)
    limit, seed = Limit.of(minutes, episodes), whole_number(seed, "The seed")
    workers = workers if workers == -1 else whole_number(workers, "The number of workers", 1)
    if out is not None and Path(out).is_dir():
        raise MetaalError(f"{out} is a folder. Name the policy file, such as {Path(out) / 'policy.json'}.")
    chosen = _settings(data, one_or_more(ignore), env, out, settings)
    first = policy_for(chosen.task, start or starting_rule(chosen.task))
    taught_by = None if teacher is None else policy_for(chosen.task, teacher)
    practiced, judged = hold_out(chosen.tasks or [], one_or_more(held_out), seed)
    judge = Judge(
        Settings.of(chosen, tasks=judged, synthetic=0, vary=False, long_jobs=0), limit.judging_jobs, workers
    )
    inherited = first.provenance.datasets | (taught_by.provenance.datasets if taught_by else {})
    provenance = Provenance(
        method=method,
        datasets=inherited | {task.name: task.fingerprint for task in chosen.tasks or []},
        held_out=[task.name for task in judged],
        settings=chosen.described() | {"seed": seed, "fine_tuned": bool(start), "taught": bool(teacher)},
    )
    recipe = "".join(part.model_dump_json() for part in (provenance, first, taught_by) if part)

    with ExitStack() as stack:
        folder = Path(f"{out}.checkpoint" if out else stack.enter_context(TemporaryDirectory()))
        checkpoint = Checkpoint.resume(folder, hashlib.sha256(recipe.encode()).hexdigest(), first)
        course = Settings.of(chosen, tasks=practiced), first, taught_by, checkpoint, folder, seed, workers
        with closing(make_trainer(method, *course)) as trainer:
            best = practice(trainer, checkpoint, folder, judge, limit, progress)
        policy = _with_results(best, provenance, judge, first)
        if out:
            policy.save(out)
            shutil.rmtree(folder)
    return policy


def _settings(
    data: Any, ignore: Sequence[str], env: Any, out: str | PathLike[str] | None, changes: dict[str, Any]
) -> Settings:
    """With the data read as `compare` reads it."""
    settings = Settings.of(env, **changes)
    sources = settings.tasks if data is None else data
    if sources is not None:
        refuse_writing_into(sources if isinstance(sources, list | tuple) else [sources], out)
        is_empty = isinstance(sources, list) and not sources
        tasks = [] if is_empty else gather_datasets(sources, settings.label, settings.task, ignore)
        settings = Settings.of(settings, tasks=tasks)
    return with_loaded_tasks(settings)


def _with_results(best: Policy, provenance: Provenance, judge: Judge, first: Policy) -> Policy:
    rivals: dict[str, Any] = {judge.rule: judge.rule, "random": "random", START: first}
    # Fresh jobs, since the best of several checkpoints is flattered by the jobs that chose it.
    areas = judge.areas(best, draw=1)
    differences = {name: paired_difference(areas, judge.areas(one, draw=1)) for name, one in rivals.items()}
    where = f"held-out data ({', '.join(provenance.held_out) or 'synthetic tasks'}; {judge.n_jobs} runs)"
    results = {"differences": differences, "verdict": verdict(differences, where, judge.settings.reward)}
    filled = provenance.model_copy(update={"episodes": best.provenance.episodes, "results": results})
    return best.model_copy(update={"provenance": filled})
