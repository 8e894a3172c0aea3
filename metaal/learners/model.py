"""Any fitted estimator, behind one interface whose probability columns follow `classes`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows, top_two
from metaal.data import Data
from metaal.errors import MetaalError


@dataclass
class Model:
    """A fitted estimator, and how to talk to it."""

    estimator: Any
    n_classes: int
    """0 in regression."""
    columns: Array
    """For each of the estimator's own classes, its column among all `n_classes`."""
    reads_originals: bool
    """Whether the estimator takes the rows as the user gave them, rather than encoded."""

    def inputs(self, data: Data, rows: Rows) -> Any:
        return data.originals(rows) if self.reads_originals else data.numbers(rows)

    def proba(self, data: Data, rows: Rows) -> Array:
        """Shape (rows, n_classes). A class that the estimator doesn't know has probability 0."""
        if not len(rows):
            return np.empty((0, self.n_classes))
        own = np.concatenate([self._own_proba(self.inputs(data, chunk)) for chunk in data.chunks(rows)])
        return self._finite(own) if self._is_aligned else self.align(self._finite(own))

    def margins(self, data: Data, rows: Rows) -> Array:
        """The lead of each row's best class over its second, in probability or else in decision score."""
        if self._has_proba:
            first, second = top_two(self.proba(data, rows))
        else:
            # A softmax would round all large scores to the same probability.
            first, second = top_two(self._finite(self._scores(self.inputs(data, rows))))
        return first - second

    def predict(self, data: Data, rows: Rows) -> Array:
        """The estimator's own predictions."""
        return np.concatenate([self.estimator.predict(self.inputs(data, part)) for part in data.chunks(rows)])

    def align(self, own: Array) -> Array:
        """Spread the estimator's own columns, on the last axis, over all classes."""
        aligned = np.zeros((*own.shape[:-1], self.n_classes), own.dtype)
        aligned[..., self.columns] = own
        return aligned

    @cached_property
    def _is_aligned(self) -> bool:
        return np.array_equal(self.columns, np.arange(self.n_classes))

    @cached_property
    def _has_proba(self) -> bool:
        return hasattr(self.estimator, "predict_proba") or not hasattr(self.estimator, "decision_function")

    def _own_proba(self, inputs: Any) -> Array:
        if _is_plain_logistic(self.estimator, inputs):
            # The commonest model would spend most of its time on a softmax along the short axis.
            logits = self.estimator.coef_ @ inputs.T + self.estimator.intercept_[:, None]
            return _softmax_by_class(logits if len(logits) > 1 else np.r_[-logits, logits] / 2)
        if self._has_proba:
            return np.asarray(self.estimator.predict_proba(inputs))
        return _softmax_by_class(np.array(self._scores(inputs).T, float, order="C"))

    def _scores(self, inputs: Any) -> Array:
        scores = np.asarray(self.estimator.decision_function(inputs))
        return scores if scores.ndim == 2 else np.c_[-scores, scores]

    def _finite(self, outputs: Array) -> Array:
        if not np.isfinite(outputs).all():
            raise MetaalError(
                f"{type(self.estimator).__name__} gave predictions that are not finite. "
                "Check its settings, the scale of X, and whether X has a NaN."
            )
        return outputs


def _softmax_by_class(logits: Array) -> Array:
    """Overwrites logits of shape (classes, rows), and returns probabilities of shape (rows, classes)."""
    logits -= logits.max(0)
    np.exp(logits, out=logits)
    logits /= logits.sum(0)
    return logits.T


def _is_plain_logistic(estimator: Any, inputs: Any) -> bool:
    """Whether the probabilities are a softmax of `coef_` times the inputs, with nothing else to check."""
    kind = type(estimator)
    return (
        (kind.__module__.split(".")[0], kind.__name__) == ("sklearn", "LogisticRegression")
        and estimator.solver != "liblinear"
        and getattr(estimator, "multi_class", "deprecated") == "deprecated"
        and isinstance(inputs, np.ndarray)
        and inputs.dtype.kind == "f"
        and inputs.shape[1:] == estimator.coef_.shape[1:]
    )


class GivenProba(Model):
    """Stands in for a model of which we have only its probabilities, held in `estimator`."""

    def inputs(self, data: Data, rows: Rows) -> Array:
        return self.estimator[rows]

    def _own_proba(self, inputs: Array) -> Array:
        return inputs
