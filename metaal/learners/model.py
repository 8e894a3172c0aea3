"""Any fitted estimator, behind one interface whose probability columns follow `classes`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from metaal.arrays import Array, Rows, row_softmax, top_two
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.storage import storable

# With fewer labels than these, an estimator that fails may only need more.
FEW_LABELS, FEW_PER_CLASS = 100, 10


@storable("model")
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
    targets: Array | None = None
    """What we fitted the estimator to; None if the user fitted it."""

    @property
    def standalone(self) -> "Model":
        """The model for new rows, which is what gets saved."""
        return self

    def inputs(self, data: Data, rows: Rows) -> Any:
        return data.originals(rows) if self.reads_originals else data.numbers(rows)

    def proba(self, data: Data, rows: Rows) -> Array:
        """Shape (rows, n_classes). A class that the estimator doesn't know has probability 0."""
        if not len(rows):
            return np.empty((0, self.n_classes))
        parts = [self.call(self._own_proba, self.inputs(data, chunk)) for chunk in data.chunks(rows)]
        own = self._finite(parts[0] if len(parts) == 1 else np.concatenate(parts))
        return own if self._is_aligned else self.align(own)

    def margins(self, data: Data, rows: Rows) -> Array:
        """The lead of each row's best class over its second, in probability or else in decision score."""
        if self._has_proba:
            first, second = top_two(self.proba(data, rows))
        else:
            # A softmax would round all large scores to the same probability.
            first, second = top_two(self._finite(self.call(self._scores, self.inputs(data, rows))))
        return first - second

    def predict(self, data: Data, rows: Rows) -> Array:
        """The estimator's own predictions."""
        parts = data.chunks(rows)
        return np.concatenate([self.call(self.estimator.predict, self.inputs(data, part)) for part in parts])

    def call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Run the estimator. If it fails with few labels, say so, and how to get more."""
        try:
            return method(*arguments, **options)
        except ValueError as error:
            shortage = self._shortage()
            if isinstance(error, MetaalError) or not shortage:
                raise
            raise MetaalError(
                f"{type(self.estimator).__name__} failed with {shortage}: {str(error).strip()}\n"
                "If it needs more labels, as nearest neighbors and cross-validation do, first label more "
                'rows, such as those of strategy="random". Or use learner="auto", which learns from two.'
            ) from error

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

    def _shortage(self) -> str:
        """The labels in words, if they are few."""
        if self.targets is None:
            return ""
        count, rarest = len(self.targets), np.unique(self.targets, return_counts=True)[1].min()
        if not self.n_classes:
            return f"{count} labels" if count < FEW_LABELS else ""
        is_short = count < FEW_LABELS or rarest < FEW_PER_CLASS
        return f"{count} labels ({rarest} in the rarest class)" if is_short else ""

    def _own_proba(self, inputs: Any) -> Array:
        if _is_softmax_of_scores(self.estimator):
            from sklearn import config_context

            with config_context(assume_finite=True):  # A NaN in the inputs shows in the outputs.
                return row_softmax(self._scores(inputs))
        if self._has_proba:
            return np.asarray(self.estimator.predict_proba(inputs))
        return row_softmax(self._scores(inputs).astype(float))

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


def _is_softmax_of_scores(estimator: Any) -> bool:
    """Whether it is scikit-learn's multinomial regression, whose probabilities its scores already give."""
    kind = type(estimator)
    return (
        (kind.__module__.split(".")[0], kind.__name__) == ("sklearn", "LogisticRegression")
        and len(estimator.classes_) > 2
        and estimator.solver != "liblinear"
        and getattr(estimator, "multi_class", "deprecated") == "deprecated"
    )


class GivenProba(Model):
    """Stands in for a model of which we have only its probabilities, held in `estimator`."""

    def inputs(self, data: Data, rows: Rows) -> Array:
        return self.estimator[rows]

    def _own_proba(self, inputs: Array) -> Array:
        return inputs


@storable("constant")
class Constant(Model):
    """Stands in for a model until one can be fitted. `estimator` holds its one prediction."""

    def inputs(self, data: Data, rows: Rows) -> Rows:
        return rows

    def predict(self, data: Data, rows: Rows) -> Array:
        return np.repeat(self.estimator, len(rows), axis=0)

    def _own_proba(self, inputs: Rows) -> Array:
        return np.ones((len(inputs), 1))
