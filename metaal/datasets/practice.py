"""What each kind of job practices on, besides the datasets as they are."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from metaal.datasets.dataset import Dataset
from metaal.datasets.made_up_parts import made_up_entities, made_up_tags, varied_entities, varied_tags
from metaal.datasets.made_up_suggestions import with_suggestions
from metaal.datasets.rare import made_up_rare_task, varied_rare_task, with_sought_class
from metaal.datasets.splits import FLAWS
from metaal.datasets.synthetic import synthetic_regression_task, synthetic_task
from metaal.datasets.variation import varied_classes, varied_rows
from metaal.jobs import Job

Generator: TypeAlias = np.random.Generator
MODEL_FLAWS = {"overconfident": 4.0, "underconfident": 0.25}
"""The power to which each raises the model's probabilities, before they are normalized again."""


def _unchanged(dataset: Dataset, job: Job, rng: Generator) -> Dataset:
    return dataset


@dataclass(frozen=True)
class Practice:
    made_up: Callable[[Generator, int], Dataset]
    """A new dataset of so many rows."""
    varied: Callable[[Dataset, Generator, int], Dataset]
    """Another task from an old one, with at most so many rows."""
    flaws: tuple[str, ...] = ("none",)
    prepared: Callable[[Dataset, Job, Generator], Dataset] = _unchanged
    """Adds what the job needs and a dataset may lack."""


PRACTICE = {
    "classification": Practice(synthetic_task, varied_classes, flaws=(*FLAWS, *MODEL_FLAWS)),
    "regression": Practice(synthetic_regression_task, varied_rows, flaws=("none", "junk", "copies")),
    "suggestions": Practice(synthetic_task, varied_classes, ("none", "copies"), with_suggestions),
    "finding": Practice(made_up_rare_task, varied_rare_task, prepared=with_sought_class),
    "multilabel": Practice(made_up_tags, varied_tags, flaws=("none", "junk", "copies")),
    "entities": Practice(made_up_entities, varied_entities, flaws=("none", "copies")),
}


def with_made_up_costs(dataset: Dataset, rng: Generator) -> Dataset:
    """Prices that vary up to thirtyfold. Their mean is 2, so that a thrifty policy's episode stays short."""
    widest = np.log(rng.uniform(3, 30))
    log_prices = rng.random(len(dataset)) if rng.random() < 0.6 else rng.normal(size=len(dataset)) / 4
    prices = np.exp(widest * log_prices)
    return replace(dataset, cost=2 * prices / prices.mean())
