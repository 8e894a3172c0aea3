"""LightGBM's trees: fitted to the gains of trials, or to a teacher's order of the candidates."""

from typing import Any

import lightgbm
import numpy as np
from scipy.stats import rankdata

from metaal.arrays import Array
from metaal.envs.episode import Episode
from metaal.envs.scenarios import Scenario
from metaal.policies import Policy
from metaal.policies.terms import Linear, Term, Trees
from metaal.training.trials import group_sums

SHOWN, GRADES = 24, 8
"""Candidates in one of a teacher's queries, and the grades that they get."""
REPEATABLE = {"max_bin": 127, "force_col_wise": True, "deterministic": True, "num_threads": 1, "verbose": -1}
FOR_GAINS = {"num_leaves": 12, "max_bin": 31, "feature_fraction": 0.4, "learning_rate": 0.08}
PENALTY = 3e4
"""So large because the gains are nearly all noise."""


def trees_for_gains(features: Array, members: Array, gains: Array) -> list[Term]:
    """Boosting from a linear fit, since trees alone would need many more trials to draw a straight line.

    The squared error is that of a group's sum, so LightGBM is given its slope for each contender.
    """
    linear = _ridge(features, members, gains)
    residuals = gains - group_sums(linear.score(features), members)
    curvature = members.sum(1).ravel().astype(np.float32)

    def slopes(scores: Array, _: object) -> tuple[Array, Array]:
        errors = group_sums(scores.astype(np.float32).reshape(len(gains), -1), members) - residuals
        return np.einsum("tgc,tg->tc", members, errors).ravel(), curvature

    rows = features.reshape(-1, features.shape[2])
    settings = REPEATABLE | FOR_GAINS | {"objective": slopes, "min_data_in_leaf": max(20, len(rows) // 60)}
    table = lightgbm.Dataset(rows, params={"feature_pre_filter": False})
    return [linear, as_trees(lightgbm.train(settings, table, 100))]


def _ridge(features: Array, members: Array, gains: Array) -> Linear:
    """Ridge regression of the gains on the groups' sums of standardized features."""
    spreads = features[:, 0].std(0, dtype=float) + 0.1
    sums = members.astype(np.float32) @ (features - features.mean(1, keepdims=True))
    sums = ((sums - sums.mean(1, keepdims=True)) / spreads).reshape(-1, len(spreads))
    weights = np.linalg.solve(sums.T @ sums + PENALTY * np.eye(len(spreads)), sums.T @ gains.ravel())
    return Linear(weights=(weights / spreads).tolist())


def play_queries(scenario: Scenario, player: Policy, seed: int, teacher: Policy) -> list[tuple[Array, Array]]:
    """A query is a few candidates of one moment, graded by the teacher. The player meets its own mistakes."""
    rng, episode, queries = np.random.default_rng(seed), Episode(scenario, seed, player.features), []
    while not episode.done:
        batch = episode.batch
        if rng.random() < 3 / max(batch.size, 10):
            scores = teacher.score(batch.features)
            ranked = np.flatnonzero(batch.open)[np.argsort(-scores[batch.open])]
            # Half are the best-scoring slots, whose order matters most.
            slots = np.resize(np.r_[ranked[: SHOWN // 2], rng.permutation(ranked[SHOWN // 2 :])], SHOWN)
            grades = ((rankdata(scores[slots]) - 1) / (SHOWN - 1)) ** 2 * (GRADES - 1)
            queries.append((batch.features[slots], np.round(grades).astype(np.int8)))
        episode.pick(player.best_slot(batch))
    return queries


def trees_for_queries(queries: list[Array]) -> list[Term]:
    features, grades = queries
    settings = {"objective": "lambdarank", "label_gain": list(range(GRADES)), "learning_rate": 0.15}
    table = lightgbm.Dataset(
        features.reshape(-1, features.shape[2]), grades.ravel(), group=[SHOWN] * len(grades)
    )
    return [as_trees(lightgbm.train(REPEATABLE | settings, table, 300))]


def as_trees(booster: lightgbm.Booster) -> Trees:
    nodes: list[dict[str, Any]] = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
    roots, left = list(range(len(nodes))), []
    for node in nodes:  # The list grows as it is walked: breadth first.
        left.append(len(nodes) if "left_child" in node else 0)
        nodes += [node[side] for side in ("left_child", "right_child") if side in node]
    threshold = [node["threshold"] if "threshold" in node else round(node["leaf_value"], 7) for node in nodes]
    return Trees(
        roots=roots, feature=[node.get("split_feature", 0) for node in nodes], threshold=threshold, left=left
    )
