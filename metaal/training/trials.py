"""Trials: what labeling other candidates would have gained, measured by refitting the learner."""

from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows
from metaal.envs.episode import Episode
from metaal.envs.jobs import Job
from metaal.features.batch import Batch
from metaal.policies import Policy
from metaal.training.refits import Refits

CONTENDERS, GROUPS, GROUP_SIZE = 48, 32, 6
"""One label's gain drowns in the noise of a refit, so each refit measures a group of them."""
FAVOR = 1.3
"""How strongly the draw of contenders leans to those that the policy likes, per spread of its scores."""
QUIET = 0.0017
"""The spread of gains below which a trial is not magnified further."""


class Trial(NamedTuple):
    """One moment of an episode. Stacked, each part has the trials as its first axis."""

    features: Array
    """Shape (contenders, features)."""
    members: Array
    """Shape (groups, contenders): which of them each group holds."""
    gains: Array
    """Of each group, centered and of a size that all tasks share."""


class _Moment(NamedTuple):
    n_picks: int
    batch_end: int
    rows: Rows
    features: Array


def play_trials(job: Job, player: Policy, seed: int) -> list[Trial]:
    """About one trial per ten picks, and more among the first, which weigh most on a learning curve."""
    rng, episode = np.random.default_rng(seed), Episode(job, seed)
    picks: list[int] = []
    moments = []
    while not episode.done:
        batch = episode.batch
        if rng.random() < (0.6 + 2 * np.exp(-len(picks) / 30)) / max(batch.size, 10):
            slots, end = _contenders(batch, player, rng), len(picks) - len(batch.picked) + batch.size
            moments.append(_Moment(len(picks), end, batch.rows[slots], batch.features[slots]))
        slot = player.best_slot(batch)
        picks.append(batch.rows[slot])
        episode.pick(slot)
    refits = Refits(job, seed)
    return [_measure(refits, np.array(picks), moment, rng) for moment in moments]


def _contenders(batch: Batch, player: Policy, rng: np.random.Generator) -> Array:
    """Open slots, mostly good ones, whose order matters most. They repeat if too few are open."""
    slots = np.flatnonzero(batch.open)
    scores = player.score(batch.features)[slots]
    draws = FAVOR * scores / (scores.std() + 1e-9) + rng.gumbel(size=len(slots))
    return np.resize(slots[np.argsort(-draws)], CONTENDERS)


def _measure(refits: Refits, picks: Rows, moment: _Moment, rng: np.random.Generator) -> Trial:
    """A group is judged beside some of the labels that came later: a gain that they undo is worth little."""
    later = picks[moment.batch_end :][: int(rng.exponential(20 + moment.n_picks / 4))]
    known = np.concatenate([picks[: moment.n_picks], np.setdiff1d(later, moment.rows)])
    size = min(max(GROUP_SIZE, moment.n_picks // 25), CONTENDERS // 2)
    members = rng.permuted(np.tile(np.arange(CONTENDERS) < size, (GROUPS, 1)), axis=1)
    scores = np.array([refits.score(np.union1d(known, moment.rows[group])) for group in members])
    gains = (scores - scores.mean()) * np.sqrt(size / (scores.var() + QUIET**2))
    return Trial(moment.features.astype(np.float16), members, gains.astype(np.float32))
