"""A LightGBM ranker, trained on what labeling each candidate would have gained."""

from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from scipy.stats import rankdata
from threadpoolctl import threadpool_limits

from metaal.arrays import Array
from metaal.envs import Settings
from metaal.envs.episode import Episode
from metaal.envs.jobs import draw_job
from metaal.policies import Policy
from metaal.policies.terms import Term, Trees

EPISODES_PER_STEP, MAX_QUERIES = 16, 100_000
LOOKED_AT, SHOWN = 8, 24
"""Candidates per query: those whose gain is measured, at a refit each, and those that a teacher scores."""
GRADES = 8
GAIN_WEIGHT_BESIDE_TEACHER = 0.25
CORRECTION = 0.5
"""Without a teacher, the trees' spread within a query, as a share of that of the policy they correct."""


class RankerTrainer:
    """Collects queries, each a few candidates of one state graded from worst to best, and fits trees to them.

    A single label's gain is a noisy and short-sighted guide. So the trees stand alone only with a teacher;
    without one, they correct the policy that training started from.
    """

    def __init__(
        self,
        settings: Settings,
        policy: Policy,
        seed: int,
        workers: int,
        start: Policy,
        teacher: Policy | None,
        folder: Path,
    ) -> None:
        self.settings, self.policy, self.workers = settings, policy, workers
        self.start, self.teacher, self.folder = start, teacher, folder
        self.rng = np.random.default_rng(seed)

    def practice(self, progress: float) -> int:
        seeds = np.array_split(
            self.rng.integers(2**31, size=EPISODES_PER_STEP), effective_n_jobs(self.workers)
        )
        player = self.teacher or self.policy
        parts = Parallel(self.workers)(delayed(_play)(self.settings, player, self.teacher, s) for s in seeds)
        queries = [query for part in parts for query in part]
        if queries:
            features, grades, weights = (np.concatenate(column) for column in zip(*queries, strict=True))
            sizes, draft = [len(query[0]) for query in queries], self.folder / "draft.npz"
            np.savez(draft, features=features, grades=grades, weights=weights, sizes=sizes)
            draft.replace(self.folder / f"queries-{len(self._files()):06}.npz")
        return EPISODES_PER_STEP

    def terms(self, refit: bool) -> list[Term]:
        if refit and self._files():
            self.policy = Policy(task=self.settings.task, terms=self._fit())
        return self.policy.terms

    def close(self) -> None:
        pass

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("queries-*.npz"))

    def _latest_queries(self) -> dict[str, Array]:
        parts: list[dict[str, Array]] = []
        for path in reversed(self._files()):
            with np.load(path) as stored:
                parts.append(dict(stored))
            if sum(len(part["sizes"]) for part in parts) >= MAX_QUERIES:
                break
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def _fit(self) -> list[Term]:
        queries = self._latest_queries()
        features, sizes = queries["features"], queries["sizes"]
        parameters = {
            "objective": "lambdarank",
            "label_gain": list(range(GRADES)),
            "num_leaves": 31 if self.teacher else 8,
            "learning_rate": 0.12 if self.teacher else 0.05,
            "min_data_in_leaf": 50 if self.teacher else max(20, len(features) // 200),
            "max_bin": 127,
            "num_threads": effective_n_jobs(self.workers),
            "force_col_wise": True,
            "deterministic": True,
            "verbose": -1,
        }
        table = lightgbm.Dataset(features, queries["grades"], weight=queries["weights"], group=sizes)
        booster = lightgbm.train(parameters, table, num_boost_round=300 if self.teacher else 100)
        if self.teacher:
            return [as_trees(booster)]
        own, base = (_spread_within(part.score(features), sizes) for part in (as_trees(booster), self.start))
        return [*self.start.terms, as_trees(booster, CORRECTION * base / own if own > 1e-9 else 0)]


def as_trees(booster: lightgbm.Booster, scale: float = 1) -> Trees:
    nodes: list[dict[str, Any]] = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    roots, left = list(range(len(nodes))), []
    for node in nodes:  # The list grows as it is walked: breadth first.
        left.append(len(nodes) if "left_child" in node else 0)
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    threshold = [
        node["threshold"] if "threshold" in node else round(scale * node["leaf_value"], 6) for node in nodes
    ]
    return Trees(
        roots=roots, feature=[node.get("split_feature", 0) for node in nodes], threshold=threshold, left=left
    )


def _play(
    settings: Settings, player: Policy, teacher: Policy | None, seeds: Array
) -> list[tuple[Array, ...]]:
    queries = []
    with threadpool_limits(1):
        for seed in seeds.tolist():
            rng = np.random.default_rng(seed)
            episode = Episode(draw_job(settings, rng), seed)
            while not episode.done:
                batch = episode.batch
                scores = player.score(batch.features)
                if rng.random() < 1 / batch.size:
                    slots = _contenders(scores, batch.open, LOOKED_AT, rng)
                    weight = GAIN_WEIGHT_BESIDE_TEACHER if teacher else 1
                    queries += _query(batch.features[slots], episode.look_ahead(slots), weight)
                if teacher and rng.random() < 0.4:
                    slots = _contenders(scores, batch.open, SHOWN, rng)
                    queries += _query(batch.features[slots], scores[slots], 1)
                episode.pick(player.best_slot(batch))
    return queries


def _contenders(scores: Array, is_open: Array, size: int, rng: np.random.Generator) -> Array:
    """Half are the best-scoring slots, whose order matters most, and half are any others."""
    ranked = np.flatnonzero(is_open)[np.argsort(-scores[is_open])]
    return np.concatenate([ranked[: size // 2], rng.permutation(ranked[size // 2 :])[: size // 2]])


def _query(features: Array, merits: Array, weight: float) -> list[tuple[Array, ...]]:
    """Nothing where all merits are equal: LightGBM would learn a constant from those, and not say so."""
    if np.ptp(merits) == 0:
        return []
    grades = ((rankdata(merits) - 1) / (len(merits) - 1)) ** 2 * (GRADES - 1)
    return [(features, np.round(grades).astype(np.int8), np.full(len(merits), weight, np.float32))]


def _spread_within(scores: Array, sizes: Array) -> float:
    means = np.add.reduceat(scores, np.cumsum(sizes) - sizes) / sizes
    return float(np.std(scores - means.repeat(sizes)))
