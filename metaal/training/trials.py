"""Learning from trials: what labeling other candidates would have gained, measured by refitting.

It regresses a row's measured gain on its features, as in Konyushkova, Sznitman and Fua (2017), "Learning
Active Learning from Data". The moments come from the policy's own episodes, and the fit is repeated as
they add up, as in Ross and Bagnell's (2014) AggreVaTe.

1. `play_trials` plays an episode, and at some moments draws contenders among the candidates.
2. `_measure` refits the learner with random groups of them, and scores each refit.
3. `corrected` fits a score whose sums over the groups predict what the starting policy misses of those.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows
from metaal.envs.episode import Episode
from metaal.envs.scenarios import Scenario
from metaal.features.batch import Batch
from metaal.policies import Policy
from metaal.policies.terms import Linear, Term

CONTENDERS, GROUPS, GROUP_SIZE = 48, 32, 6
"""One label's gain drowns in the noise of a refit, so each refit measures a group of them."""
FAVOR = 1.3
"""How strongly the draw of contenders leans to those that the policy likes, per spread of its scores."""
QUIET = 0.0017
"""The spread of gains below which a trial is not magnified further."""
TRUST = 16.0
"""Trials don't show how later picks would react, so a policy that follows them alone does worse."""
CHECKED_SHARE, CHUNK = 0.1, 256
Regression = Callable[[Array, Array, Array], list[Term]]
"""Given the parts of stacked trials, returns terms whose `group_sums` predict the gains."""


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


def play_trials(scenario: Scenario, player: Policy, seed: int) -> list[Trial]:
    """About one trial per ten picks, and more among the first, which weigh most on a learning curve."""
    rng, episode = np.random.default_rng(seed), Episode(scenario, seed, player.features)
    picks: list[int] = []
    moments = []
    while not episode.done:
        batch = episode.batch
        if rng.random() < (0.6 + 2 * np.exp(-len(picks) / 30)) / max(batch.size, 10):
            slots = _contenders(batch, player, rng)
            batch_end = len(picks) - len(batch.picked) + batch.size
            moments.append(_Moment(len(picks), batch_end, batch.rows[slots], batch.features[slots]))
        slot = player.best_slot(batch)
        picks.append(batch.rows[slot])
        episode.pick(slot)
    return [_measure(episode, np.array(picks), moment, rng) for moment in moments]


def play_row_trials(scenario: Scenario, player: Policy, seed: int) -> list[Trial]:
    """For an objective that knows each row's gain: a trial at the start of each batch, in groups of one."""
    rng, episode = np.random.default_rng(seed), Episode(scenario, seed, player.features)
    outcome, cost = episode.simulation.outcome(), episode.simulation.cost
    trials = []
    while not episode.done:
        batch = episode.batch
        if not batch.picked:
            slots = _contenders(batch, player, rng)
            rows = batch.rows[slots]
            gains = scenario.job.objective.row_gains(outcome, rows) / (1 if cost is None else cost[rows])
            if gains.std() > 0:
                standardized = ((gains - gains.mean()) / gains.std()).astype(np.float32)
                trials.append(Trial(batch.features[slots], np.eye(CONTENDERS, dtype=bool), standardized))
        episode.pick(player.best_slot(batch))
    return trials


def _contenders(batch: Batch, player: Policy, rng: np.random.Generator) -> Array:
    """Open slots, mostly good ones, whose order matters most. They repeat if too few are open."""
    slots = np.flatnonzero(batch.open)
    scores = player.score(batch.features)[slots]
    draws = FAVOR * scores / (scores.std() + 1e-9) + rng.gumbel(size=len(slots))
    return np.resize(slots[np.argsort(-draws)], CONTENDERS)


def _measure(episode: Episode, picks: Rows, moment: _Moment, rng: np.random.Generator) -> Trial:
    """A group is judged beside some of the labels that came later: a gain that they undo is worth little."""
    later = picks[moment.batch_end :][: int(rng.exponential(20 + moment.n_picks / 4))]
    known = np.union1d(picks[: moment.n_picks], np.setdiff1d(later, moment.rows))
    size = min(max(GROUP_SIZE, moment.n_picks // 25), CONTENDERS // 2)
    members = rng.permuted(np.tile(np.arange(CONTENDERS) < size, (GROUPS, 1)), axis=1)
    scores = np.array([_score(episode, np.union1d(known, moment.rows[group])) for group in members])
    spread = np.sqrt((scores.var() + QUIET**2) / size)
    if (cost := episode.simulation.cost) is not None:
        # Each group pays for its cost at the going rate of gain: Dinkelbach's way to maximize a ratio.
        prices = members @ cost[moment.rows]
        rate = max(scores.mean() - _score(episode, known), 0) / prices.mean()
        scores -= rate * prices
        spread = max(spread, scores.std() / np.sqrt(size) / 2)
    return Trial(moment.features, members, ((scores - scores.mean()) / spread).astype(np.float32))


def _score(episode: Episode, rows: Rows) -> float:
    scenario, outcome = episode.scenario, episode.simulation.outcome_of(rows)
    return episode.direction * scenario.job.objective.trial_score(outcome, scenario.reward)


def corrected(
    start: Policy, regression: Regression, trials: list[Array], trust: float | None = TRUST
) -> list[Term]:
    """The terms of `start`, plus a fit to what it misses of the gains.

    With `trust=None`, the sum is the predicted gain itself, in the units of `start`.
    """
    features, members, gains = trials
    scores = contender_scores(start, features)
    known = group_sums(scores, members)
    slope = _slope(known, gains)
    missed = gains - slope * known
    n_checked = int(len(gains) * CHECKED_SHARE) + 1
    if len(gains) <= n_checked:
        return start.terms
    terms = regression(features[n_checked:], members[n_checked:], missed[n_checked:])
    # After few trials most of a fit is noise, and fresh trials bear little of it out.
    predicted = group_sums(
        contender_scores(start.with_terms(terms), features[:n_checked]), members[:n_checked]
    )
    borne_out = np.clip(_slope(predicted, missed[:n_checked]), 0, 1)
    spread = scores.std(1).mean() or 1
    units = trust * spread if trust else 1 / max(slope, 1 / (TRUST * spread))
    factor = float(units * borne_out)
    return with_one_linear([*start.terms, *(term.scaled(factor) for term in terms if factor)])


def group_sums(scores: Array, members: Array) -> Array:
    """From a score for each contender to each group's sum, centered as the gains are."""
    sums = np.einsum("tgc,tc->tg", members, scores)
    return sums - sums.mean(1, keepdims=True)


def contender_scores(policy: Policy, features: Array) -> Array:
    chunks = (features[at : at + CHUNK] for at in range(0, len(features), CHUNK))
    parts = [policy.score(chunk.reshape(-1, chunk.shape[2])) for chunk in chunks]
    return np.hstack(parts, dtype=np.float32).reshape(features.shape[:2])


def _slope(predicted: Array, measured: Array) -> float:
    return float(np.vdot(predicted, measured) / (np.vdot(predicted, predicted) + 1e-9))


def with_one_linear(terms: list[Term]) -> list[Term]:
    weights = [term.weights for term in terms if isinstance(term, Linear)]
    others: list[Term] = [term for term in terms if not isinstance(term, Linear)]
    return [Linear(weights=np.sum(weights, 0).tolist()), *others] if weights else others
