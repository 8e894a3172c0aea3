"""Making a `Model`: by fitting a learner, or from what the user has already fitted."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows, from_tensor
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.classes import class_array, class_numbers, class_texts, sorted_classes
from metaal.learners.evidence import Evidence
from metaal.learners.model import GivenProba, Model


def fit_classifier(learner: Any, evidence: Evidence) -> Model | None:
    """None until two classes have a label, unless the learner can start from the names of the classes."""
    labels, seen = fitting_labels(evidence.classes), np.unique(evidence.y)
    if texts := _telling_names(learner, evidence):
        names = dict(zip(labels.tolist(), texts, strict=True))
        return fit_model(learner, evidence, labels[evidence.y], np.arange(len(labels)), names=names)
    return fit_model(learner, evidence, labels[evidence.y], seen) if len(seen) > 1 else None


def _telling_names(learner: Any, evidence: Evidence) -> list[str]:
    """The classes in words, if the learner can compare them with texts in the rows."""
    if not getattr(learner, "learns_from_names", False) or not evidence.data.is_table:
        return []
    has_text = any(block.kind in ("letters", "meaning") for block in evidence.data.encoder.blocks)
    texts = class_texts(evidence.classes, evidence.descriptions)
    return texts if has_text and len(texts) > 1 and any(texts) else []


def fit_model(learner: Any, evidence: Evidence, targets: Array, columns: Array, **options: Any) -> Model:
    """A copy of `learner`, fitted to `targets`. `columns` are the numbers of the classes among them."""
    unfitted = Model(learner, len(evidence.classes), columns, encodes_for_itself(learner))
    return fitted_copy(unfitted, evidence.data, evidence.rows, targets, **options)


def fitted_copy(model: Model, data: Data, rows: Rows, targets: Array, **options: Any) -> Model:
    """`model` with a fresh copy of its estimator, fitted to these rows."""
    from sklearn.base import clone

    estimator = clone(model.estimator, safe=False)
    if getattr(estimator, "learns_from_pool", False):
        options["pool"] = data
    if 2 * len(model.columns) > len(rows):
        # This is how every job with many classes starts. `catch_warnings` would be unsafe in threads.
        warnings.filterwarnings("ignore", "The number of unique classes is greater", UserWarning)
    fitted = replace(model, estimator=estimator, targets=targets)
    fitted.call(estimator.fit, model.inputs(data, rows), targets, **options)
    return fitted


def fitting_labels(classes: Sequence[Any]) -> Array:
    """What the estimator is told the classes are called.

    The user's own names where scikit-learn accepts them, so that `class_weight` works; else numbers.
    """
    names = class_array(classes)
    accepted = names.dtype.kind in "biuU" or (names.dtype.kind == "f" and not (names % 1).any())
    return names if accepted else np.arange(len(classes))


def adopt_model(estimator: Any, labels: Sequence[Any]) -> tuple[Model, list[Any]]:
    """Wrap the user's fitted classifier. Returns it with all the classes that it or `labels` know."""
    require_scores(estimator)
    if not hasattr(estimator, "classes_"):
        raise MetaalError(
            f"The model ({type(estimator).__name__}) has no `classes_`, so it seems not to be fitted. "
            "Fit it first, pass `proba`, or pass neither."
        )
    own = np.asarray(estimator.classes_).tolist()
    if labels and set(own).isdisjoint(labels):
        raise MetaalError(
            f"The model knows the classes {own[:5]}, but the labels are {sorted_classes(labels)[:5]}. "
            "Pass the labels that the model was fitted on."
        )
    classes = sorted_classes([*own, *labels])
    return Model(estimator, len(classes), class_numbers(own, classes), reads_originals=True), classes


def adopt_proba(proba: Any, n_rows: int, labels: Sequence[Any]) -> tuple[Model, list[Any]]:
    """Wrap the user's probabilities. Returns them with the class of each column."""
    values = np.asarray(from_tensor(proba))
    if values.ndim != 2 or len(values) != n_rows or values.shape[1] < 2 or values.dtype.kind not in "iuf":
        raise MetaalError(
            f"`proba` has shape {values.shape} and type {values.dtype}. "
            f"It needs numbers: one row for each of the {n_rows} rows of X, and one column per class."
        )
    sample = values[:: max(1, n_rows // 10_000)]
    if not ((sample >= 0).all() and np.allclose(sample.sum(1), 1, atol=0.02)):
        raise MetaalError("Each row of `proba` must be 0 or more and sum to 1. Apply a softmax to logits.")
    own = _column_classes(proba, values.shape[1], sorted_classes(labels))
    classes = sorted_classes(own)
    return GivenProba(values, len(classes), class_numbers(own, classes), reads_originals=True), classes


def require_scores(estimator: Any) -> None:
    if not hasattr(estimator, "predict_proba") and not hasattr(estimator, "decision_function"):
        raise MetaalError(
            f"{type(estimator).__name__} has neither `predict_proba` nor `decision_function`. "
            'Use a classifier that has one of them, or task="regression" for a regressor.'
        )


def _column_classes(proba: Any, width: int, seen: list[Any]) -> list[Any]:
    for names in (list(getattr(proba, "columns", ())), seen, list(range(width))):
        if len(names) == width and set(seen) <= set(names):
            return names
    raise MetaalError(
        f"`proba` has {width} columns, but the labels hold {len(seen)} classes, so it is unclear which "
        "column is which. Pass a DataFrame whose columns are the classes, or label by column number."
    )


def encodes_for_itself(learner: Any) -> bool:
    """A Pipeline may pick columns by name or read text, also from inside a search or a calibrator."""
    while learner is not None and not hasattr(learner, "steps"):
        learner = getattr(learner, "estimator", None)
    return learner is not None
