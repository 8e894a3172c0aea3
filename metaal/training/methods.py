"""The training methods. Each imports only its own library: beside torch, LightGBM can crash on macOS."""

from functools import partial
from pathlib import Path

from joblib import effective_n_jobs

from metaal.envs import Settings
from metaal.errors import MetaalError, require, unknown
from metaal.policies import Policy
from metaal.training.checkpoint import Checkpoint
from metaal.training.correction import corrected
from metaal.training.examples import ExampleTrainer
from metaal.training.schedule import Trainer
from metaal.training.trials import play_trials

METHODS = ("ppo", "lightgbm", "network")


def check_method(method: str, has_teacher: bool) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "ppo":
        require("stable_baselines3", extra="rl", purpose="PPO")
    if method == "network":
        require("torch", extra="torch", purpose="The network method")
    if has_teacher and method != "lightgbm":
        raise MetaalError("Only the lightgbm method takes a teacher. To continue a policy, use --from.")


def make_trainer(
    method: str,
    settings: Settings,
    start: Policy,
    teacher: Policy | None,
    state: Checkpoint,
    folder: Path,
    seed: int,
    workers: int,
) -> Trainer:
    if method == "ppo":
        from metaal.training.ppo import PPOTrainer

        # A resumed training must not replay the episodes that it has had.
        return PPOTrainer(settings, state.latest, seed * 1_000_003 + state.episodes, workers)
    trainer = partial(ExampleTrainer, settings, state.latest, seed, workers, state.episodes, folder)
    threads = effective_n_jobs(workers)
    if method == "network":
        from metaal.training.scorer import network_for_gains

        return trainer(play_trials, partial(corrected, start, partial(network_for_gains, threads=threads)))
    from metaal.training.ranker import play_queries, trees_for_gains, trees_for_queries

    if teacher:
        return trainer(partial(play_queries, teacher=teacher), partial(trees_for_queries, threads=threads))
    return trainer(play_trials, partial(corrected, start, partial(trees_for_gains, threads=threads)))
