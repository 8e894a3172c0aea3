"""The training methods. Each imports only its own library: beside torch, LightGBM can crash on macOS."""

from functools import partial
from pathlib import Path

from metaal.envs import Settings
from metaal.errors import MetaalError, require, unknown
from metaal.policies import Policy
from metaal.training.checkpoint import Checkpoint
from metaal.training.examples import ExampleTrainer, Play
from metaal.training.linear import linear_for_gains
from metaal.training.schedule import Trainer
from metaal.training.trials import Regression, corrected, play_row_trials, play_trials
from metaal.workers import Workers

METHODS = ("ppo", "lightgbm", "network", "linear")


def check_method(method: str, has_teacher: bool, has_cluster: bool) -> None:
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if method == "ppo":
        require("stable_baselines3", extra="rl", purpose="PPO")
    if method == "network":
        require("torch", extra="torch", purpose="The network method")
    if has_cluster and method == "ppo":
        raise MetaalError(
            "PPO steps its episodes together, on one machine. On a cluster, use another method."
        )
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
    workers: Workers,
) -> Trainer:
    if method == "ppo":
        from metaal.training.ppo import PPOTrainer

        # A resumed training must not replay the episodes that it has had.
        fresh_seed = seed * 1_000_003 + state.episodes
        return PPOTrainer(settings, state.latest, fresh_seed, workers.count, start.provenance.episodes > 0)
    knows_gains = settings.job.objective.has_row_gains and isinstance(settings.reward, str)
    play: Play = play_row_trials if knows_gains else play_trials
    if teacher:
        from metaal.training.boosting import play_queries, trees_for_queries

        play, fit = partial(play_queries, teacher=teacher), trees_for_queries
    elif method == "linear":
        fit = partial(linear_for_gains, start)
    elif knows_gains:
        fit = partial(corrected, start, _regression(method), trust=None)
    else:
        fit = partial(corrected, start, _regression(method))
    return ExampleTrainer(settings, state.latest, seed, workers, state.episodes, folder, play, fit)


def _regression(method: str) -> Regression:
    if method == "network":
        from metaal.training.scorer import network_for_gains

        return network_for_gains
    from metaal.training.boosting import trees_for_gains

    return trees_for_gains
