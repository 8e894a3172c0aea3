"""`train`: the schedule that both methods follow."""

import hashlib
import math
import shutil
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol

from tqdm import tqdm

from metaal.envs import Settings
from metaal.envs.jobs import with_loaded_tasks
from metaal.errors import MetaalError, require, unknown
from metaal.loop.asking import whole_number
from metaal.policies import Policy, load_policy
from metaal.policies.policy import Provenance
from metaal.policies.terms import Term
from metaal.training.checkpoint import Checkpoint
from metaal.training.judge import Judge, hold_out, paired_difference, verdict
from metaal.training.start import starting_rule

METHODS = ("ppo", "lightgbm")
DEFAULT_MINUTES = 5
JUDGED_AT = (0.4, 0.7, 0.85, 1.0)
PolicyLike = str | PathLike[str] | Policy | None


class Trainer(Protocol):
    def practice(self, progress: float) -> int:
        """Play a few episodes, and return how many."""

    def terms(self, refit: bool) -> list[Term]:
        """The policy as it stands. Work that is too slow for every step waits for `refit`."""

    def close(self) -> None: ...


@dataclass(frozen=True)
class Limit:
    minutes: float
    episodes: float

    def progress(self, checkpoint: Checkpoint) -> float:
        return min(1, max(checkpoint.seconds / 60 / self.minutes, checkpoint.episodes / self.episodes))

    @property
    def judging_jobs(self) -> int:
        """Few enough that judging takes about a tenth of the time."""
        return int(min(max(min(12 * self.minutes, self.episodes / 60), 12), 600))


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
    held_out: Sequence[str] = (),
    seed: int = 0,
    workers: int = -1,
    progress: bool = True,
    **settings: Any,
) -> Policy:
    """Train a policy, and return the checkpoint that did best on held-out datasets.

    Printing the result says how it compares with margin there.

    Args:
        data: Files, folders, bundled names or `openml:NAME`. By default, the bundled sets.
        method: "lightgbm", or "ppo", which needs the `rl` extra.
        out: Where to save the policy. Until the end, a checkpoint beside it lets the same call resume.
        env: A TOML file of environment settings; further keyword arguments override it.
        minutes: When to stop. With neither this nor `episodes`, 5.
        episodes: When to stop, regardless of the machine's speed.
        start: A policy to fine-tune, such as "learned".
        teacher: A policy whose scores the LightGBM ranker also learns from.
        held_out: The names of the datasets to judge on. By default, a random fifth.
        workers: Processes to use; -1 is one per core.
    """
    _check_method(method, teacher)
    limit, seed = _limit(minutes, episodes), whole_number(seed, "The seed")
    if out is not None and Path(out).is_dir():
        raise MetaalError(f"{out} is a folder. Name the policy file, such as {Path(out) / 'policy.json'}.")
    first, taught_by = _policy(start) or starting_rule(), _policy(teacher)
    chosen = with_loaded_tasks(Settings.of(env, **settings, **({} if data is None else {"tasks": data})))
    practiced, judged = hold_out(chosen.tasks or [], held_out, seed)
    judge = Judge(Settings.of(chosen, tasks=judged, synthetic=0, vary=False), limit.judging_jobs, workers)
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
        practice, fresh_seed = Settings.of(chosen, tasks=practiced), seed * 1_000_003 + checkpoint.episodes
        trainer: Trainer
        if method == "ppo":
            from metaal.training.ppo import PPOTrainer

            trainer = PPOTrainer(practice, checkpoint.latest, fresh_seed, workers)
        else:
            from metaal.training.ranker import RankerTrainer

            trainer = RankerTrainer(
                practice, checkpoint.latest, fresh_seed, workers, first, taught_by, folder
            )
        with closing(trainer):
            _practice(trainer, checkpoint, folder, judge, limit, progress)
        rivals = {"margin": "margin", "random": "random", "the policy it started from": first}
        policy = _finished(checkpoint, provenance, judge, rivals)
        if out:
            policy.save(out)
            shutil.rmtree(folder)
    return policy


def _practice(
    trainer: Trainer, state: Checkpoint, folder: Path, judge: Judge, limit: Limit, show: bool
) -> None:
    layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
    with tqdm(
        total=1, initial=limit.progress(state), desc="Training", bar_format=layout, disable=not show
    ) as bar:
        margin = judge.areas("margin").mean()
        while limit.progress(state) < 1 or state.best_area is None:
            began, before = time.monotonic(), limit.progress(state)
            state.episodes += trainer.practice(before)
            state.seconds += time.monotonic() - began
            now = limit.progress(state)
            due = now == 1 or any(before < mark <= now for mark in JUDGED_AT)
            state.latest = Policy(
                terms=trainer.terms(refit=due), provenance=Provenance(episodes=state.episodes)
            )
            if due and (area := float(judge.areas(state.latest).mean())) > (state.best_area or -math.inf):
                state.best, state.best_area = state.latest, area
            state.save(folder)
            standing = (
                "" if state.best_area is None else f", best {state.best_area - margin:+.2f} over margin"
            )
            bar.set_postfix_str(f"{state.episodes:,} episodes{standing}", refresh=False)
            bar.update(now - bar.n)


def _finished(checkpoint: Checkpoint, provenance: Provenance, judge: Judge, rivals: dict[str, Any]) -> Policy:
    # Fresh jobs, since the best of several checkpoints is flattered by the jobs that chose it.
    areas = judge.areas(checkpoint.best, trial=1)
    differences = {name: paired_difference(areas, judge.areas(one, trial=1)) for name, one in rivals.items()}
    where = f"held-out data ({', '.join(provenance.held_out) or 'synthetic tasks'}; {judge.n_jobs} runs)"
    results = {"differences": differences, "verdict": verdict(differences, where, judge.settings.reward)}
    filled = provenance.model_copy(
        update={"episodes": checkpoint.best.provenance.episodes, "results": results}
    )
    return Policy(terms=checkpoint.best.terms, provenance=filled)


def _check_method(method: str, teacher: PolicyLike) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "ppo":
        require("stable_baselines3", extra="rl", purpose="PPO")
        if teacher is not None:
            raise MetaalError("Only the lightgbm method takes a teacher. To continue a policy, use --from.")


def _limit(minutes: float | None, episodes: int | None) -> Limit:
    if minutes is None and episodes is None:
        minutes = DEFAULT_MINUTES
    if not all(value is None or 0 < value < math.inf for value in (minutes, episodes)):
        raise MetaalError("The minutes and the episodes must be numbers above 0.")
    return Limit(minutes or math.inf, episodes or math.inf)


def _policy(source: PolicyLike) -> Policy | None:
    return source if source is None or isinstance(source, Policy) else load_policy(source)
