"""`select`, for those who keep their own labels and train their own model."""

from typing import Any

import numpy as np

from metaal.arrays import NO_ROWS, Rows, TaskKind
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import Model, make_learner
from metaal.learners.classes import class_numbers, sorted_classes
from metaal.learners.fitting import adopt_model, adopt_proba, fit_model
from metaal.loop.asking import next_batch, paired_answers, row_numbers, settled_seed
from metaal.policies import StrategyLike, make_strategy
from metaal.pool import Pool

PREDICTIONS = ("predict", "predict_proba", "decision_function")


def select(
    X: Any,
    n: int,
    *,
    labeled: Any = (),
    labels: Any = (),
    model: Any = None,
    proba: Any = None,
    rejected: Any = (),
    pending: Any = (),
    strategy: StrategyLike = "learned",
    task: TaskKind = "classification",
    seed: int | None = None,
) -> Rows:
    """Choose `n` rows of X to label next, and return their row numbers.

    Args:
        X: All rows, labeled or not: an array, a sparse matrix, a DataFrame or a list of texts.
        n: The batch size. If fewer rows are open, all of them are returned.
        labeled: The row numbers that have a label, or a boolean mask.
        labels: Their labels, in the same order.
        model: A model fitted to those labels, which takes rows of X.
        proba: In place of `model`, class probabilities for every row of X. With neither, the default
            learner is fitted to the labels.
        rejected: Rows that don't belong in the data. The learned policy avoids their like.
        pending: Rows that are out for labeling.
        strategy: A name, the path of a policy file, or a callable.
        task: "classification" or "regression".
        seed: With the same seed and arguments, the same rows.
    """
    chooser, data, seed = make_strategy(strategy, task), Data(X), settled_seed(seed)
    if not data.is_table:
        data.check()
    answers = paired_answers(labeled, labels, len(data), task)
    rows = np.array(sorted(answers), np.intp)
    values = [answers[row] for row in rows.tolist()]
    junk, out = (set(row_numbers(some, len(data)).tolist()) for some in (rejected, pending))
    if both := junk & answers.keys():
        raise MetaalError(f"Row {min(both)} is both labeled and rejected. Leave it out of one of the two.")
    rejected, pending = (np.array(sorted(some), np.intp) for some in (junk, out - junk - answers.keys()))

    given, classes = _adopt(model, proba, len(data), values, task)
    y = np.array(values, float) if classes is None else class_numbers(values, classes)

    def get_model() -> Model | None:
        return given or fit_model(make_learner("auto", task, seed), data, rows, y, classes)

    pool = Pool(data, rows, y, len(classes or ()), get_model, rejected, pending, task=task)
    return next_batch(chooser, pool, n, seed)


def _adopt(
    model: Any, proba: Any, n_rows: int, labels: list[Any], task: TaskKind
) -> tuple[Model | None, list[Any] | None]:
    """The user's model, if there is one, and the classes, if there are any."""
    if proba is not None and (model is not None or task == "regression"):
        raise MetaalError("`proba` takes the place of a classifier. Leave it out, or leave out `model`.")
    if model is not None and not any(hasattr(model, name) for name in PREDICTIONS):
        raise MetaalError(
            f"`model` is a {type(model).__name__}, which has no `predict` method. Give a fitted "
            "scikit-learn-style estimator, or leave it out and pass a classifier's probabilities as `proba`."
        )
    if task == "regression":
        return None if model is None else Model(model, 0, NO_ROWS, reads_originals=True), None
    if proba is not None:
        return adopt_proba(proba, n_rows, labels)
    return (None, sorted_classes(labels)) if model is None else adopt_model(model, labels)
