"""The hand-written strategies."""

from metaal.arrays import TaskKind
from metaal.pool import Strategy
from metaal.rules.choosing import random
from metaal.rules.clusters import kmeans, tcm, typiclust
from metaal.rules.density import density_margin
from metaal.rules.disagreement import bald, committee, mc_entropy
from metaal.rules.distances import coreset, greedy, lcmd
from metaal.rules.gradients import badge, bait
from metaal.rules.hybrids import falcun, uherding
from metaal.rules.uncertainty import entropy, least_confidence, margin, power_margin

RULES: dict[TaskKind, dict[str, Strategy]] = {
    "classification": {
        "random": random,
        "least_confidence": least_confidence,
        "margin": margin,
        "entropy": entropy,
        "power_margin": power_margin,
        "density_margin": density_margin,
        "committee": committee,
        "mc_entropy": mc_entropy,
        "bald": bald,
        "kmeans": kmeans,
        "coreset": coreset,
        "typiclust": typiclust,
        "tcm": tcm,
        "badge": badge,
        "bait": bait,
        "falcun": falcun,
        "uherding": uherding,
    },
    "regression": {"random": random, "greedy": greedy, "committee": committee, "lcmd": lcmd},
}
RULE_TO_BEAT: dict[TaskKind, str] = {"classification": "margin", "regression": "lcmd"}
