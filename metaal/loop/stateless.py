"""`select`, for those who keep their own labels and train their own model."""

from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from metaal.arrays import Rows
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.features import FeaturesLike
from metaal.jobs import Job, StrategyLike, make_job
from metaal.learners import Model
from metaal.loop.asking import next_batch, paired_answers, row_numbers, settled_seed
from metaal.loop.inputs import Inputs
from metaal.predictor import Predictor
from metaal.targets import task_for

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
    task: str | Job = "classification",
    seed: int | None = None,
    classes: Any = (),
    embed: str | PathLike[str] | None = None,
    features: FeaturesLike = None,
    signals: Any = (),
    cost: Any = None,
    suggestions: Any = None,
    find: Any = None,
) -> Rows:
    """Choose `n` rows of X to label next, and return their row numbers.

    Args:
        X: All rows, labeled or not: an array, a sparse matrix, a DataFrame or a list of texts.
        n: The batch size. If fewer rows are open, all of them are returned.
        labeled: The row numbers that have a label, or a boolean mask.
        labels: Their labels, in the same order.
        model: A model fitted to those labels, which takes rows of X.
        proba: In place of `model`, class probabilities for every row of X; or, from a tagger or an
            object detector, an array for each row with a line for each word or box. With those, `labels`
            may be left out. With neither `model` nor `proba`, the default learner is fitted to the labels.
        rejected: Rows that don't belong in the data. The learned policy avoids their like.
        pending: Rows that are out for labeling.
        strategy: A name, the path of a policy file, or a callable.
        seed: With the same seed and arguments, the same rows.

    The other arguments are those of `Loop`.
    """
    job = make_job(task_for(proba, task), suggestions=suggestions is not None, find=find)
    job, seed = job.with_features(features), settled_seed(seed)
    inputs = Inputs.of(X, job, classes, embed, signals, cost, suggestions)
    chooser = inputs.make_strategy(strategy)
    if isinstance(model, Predictor):
        inputs = replace(inputs, data=Data(inputs.data.original, like=model.layout))
    if not inputs.data.is_table:
        inputs.data.check()
    if proba is not None and job.target.empty_label is not None and not len(labels):
        # The user's parts say all that a strategy needs, and labels such as boxes have no form here.
        labels = [job.target.empty_label] * len(row_numbers(labeled, len(inputs.data)))
    answers = paired_answers(labeled, labels, inputs.data, job.target)
    rejected, pending = _set_aside(rejected, pending, answers, len(inputs.data))

    given, known_classes = _adopt(model, proba, inputs, list(answers.values()))
    evidence = inputs.evidence(answers, known_classes)
    if given is not None and known_classes != evidence.classes:
        columns = job.target.recode(given.columns, known_classes, evidence.classes)
        given = replace(given, n_classes=len(evidence.classes), columns=columns)

    def get_model() -> Model | None:
        if given is not None:
            return job.objective.adopt(given, evidence)
        return job.objective.fit(job.make_learner("auto", seed), evidence)

    return next_batch(chooser, inputs.pool(evidence, get_model, rejected=rejected, pending=pending), n, seed)


def _set_aside(rejected: Any, pending: Any, answers: dict[int, Any], n_rows: int) -> tuple[Rows, Rows]:
    junk, out = (set(row_numbers(rows, n_rows).tolist()) for rows in (rejected, pending))
    if both := junk & answers.keys():
        raise MetaalError(f"Row {min(both)} is both labeled and rejected. Leave it out of one of the two.")
    return np.array(sorted(junk), np.intp), np.array(sorted(out - junk - answers.keys()), np.intp)


def _adopt(model: Any, proba: Any, inputs: Inputs, labels: list[Any]) -> tuple[Model | None, list[Any]]:
    """The user's model, if there is one, and the classes that its outputs follow."""
    if model is None and proba is None:
        return None, []
    if model is not None and proba is not None:
        raise MetaalError("`proba` takes the place of a classifier. Leave it out, or leave out `model`.")
    if isinstance(model, Predictor):
        if model.task != inputs.job.target.name:
            raise MetaalError(f"The model is one for {model.task}. Pass task={model.task!r}.")
        return model.model.standalone, model.classes
    if model is not None and not any(hasattr(model, name) for name in PREDICTIONS):
        raise MetaalError(
            f"`model` is a {type(model).__name__}, which has no `predict` method. Give a fitted "
            "scikit-learn-style estimator, or leave it out and pass a classifier's probabilities as `proba`."
        )
    return inputs.job.target.adopt(model, proba, inputs.data, labels)
