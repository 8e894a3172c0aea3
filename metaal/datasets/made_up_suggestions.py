"""Suggestions that are wrong in the ways of real cheap labelers, for datasets that have none."""

from dataclasses import replace

import numpy as np

from metaal.arrays import Array, in_columns
from metaal.datasets.dataset import Dataset
from metaal.jobs import Job
from metaal.learners.quick_logistic import QuickLogistic
from metaal.points import narrowed

GAP_CHANCE = 0.25
"""The share of the datasets in which some rows get no suggestion."""


def with_suggestions(dataset: Dataset, job: Job, rng: np.random.Generator) -> Dataset:
    """The dataset's own suggestions stay."""
    if dataset.suggestions is not None:
        return dataset
    X, y = _standardized(narrowed(dataset.X)), dataset.y
    labeler = [plausible_slips, plausible_slips, weak_model, habitual_confusions][rng.integers(4)]
    suggestions = labeler(X, y, rng)
    if rng.random() < GAP_CHANCE:
        # As with keywords, the gaps lie more on one side of the data.
        side = _standardized(X @ rng.normal(size=X.shape[1])) + rng.normal(size=len(y))
        suggestions = np.where(side < np.quantile(side, rng.uniform(0.05, 0.6)), -1, suggestions)
    return replace(dataset, suggestions=suggestions)


def plausible_slips(X: Array, y: Array, rng: np.random.Generator) -> Array:
    """Between 2% and 30% of the rows get the likeliest wrong class, and hard rows more often."""
    proba = _weak_proba(X, y, min(len(y), 1000), rng)
    proba[np.arange(len(y)), y] = -1
    rivals = proba.argmax(1)
    hardness = np.argsort(np.argsort(in_columns(proba, rivals))) / len(y)
    tickets = rng.uniform(0, 5) * hardness + rng.gumbel(size=len(y))
    return np.where(tickets > np.quantile(tickets, rng.uniform(0.7, 0.98)), rivals, y)


def weak_model(X: Array, y: Array, rng: np.random.Generator) -> Array:
    """A model of few labels, whose mistakes are systematic. On some rows it knows better than X shows."""
    guesses = _weak_proba(X, y, int(rng.integers(3, 12)) * (y.max() + 2), rng).argmax(1)
    return np.where(rng.random(len(y)) < rng.uniform(0, 0.7), y, guesses)


def habitual_confusions(X: Array, y: Array, rng: np.random.Generator) -> Array:
    """Each class is taken for one other, and a few classes often."""
    n_classes = max(y.max() + 1, 2)
    taken_for = (np.arange(n_classes) + rng.integers(1, n_classes, n_classes)) % n_classes
    rates = 0.02 + 0.6 * rng.beta(0.6, 2, n_classes)
    return np.where(rng.random(len(y)) < rates[y], taken_for[y], y)


def _weak_proba(X: Array, y: Array, n_labels: int, rng: np.random.Generator) -> Array:
    rows = rng.permutation(len(y))[:n_labels]
    model, proba = QuickLogistic().fit(X[rows], y[rows]), np.zeros((len(y), y.max() + 1))
    proba[:, model.classes_] = model.predict_proba(X)
    return proba


def _standardized(X: Array) -> Array:
    return (X - X.mean(0)) / (X.std(0) + 1e-6)
