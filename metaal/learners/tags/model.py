"""Fitted tag learners, as the rest of metaal sees them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit

from metaal.arrays import NO_ROWS, Array, Rows, from_tensor
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import fit_model, require_scores
from metaal.learners.model import Model
from metaal.learners.parts import GivenParts, PartsModel
from metaal.parts import Parts
from metaal.storage import storable


@storable("tag_model")
class TagModel(PartsModel):
    """An estimator that predicts all its tags at once. A row has one line, with a column for each tag."""

    def parts(self, data: Data, rows: Rows) -> Parts:
        return Parts.one_per_row(self.proba(data, rows))

    def predict(self, data: Data, rows: Rows) -> Array:
        return self.align(super().predict(data, rows).astype(bool))

    def _own_proba(self, inputs: Any) -> Array:
        if not self._has_proba:
            return expit(self.estimator.decision_function(inputs))
        return _tag_probabilities(self.estimator.predict_proba(inputs))


@storable("tag_committee")
class TagCommittee(TagModel):
    """`estimator` holds the tags that every labeled row has, and the models of the tags that vary."""

    def proba(self, data: Data, rows: Rows) -> Array:
        constant, members = self.estimator
        proba = np.tile(constant.astype(np.float32), (len(rows), 1))
        for tags, member in members:
            proba[:, tags] = member.proba(data, rows)[:, -len(tags) :]
        return proba

    def predict(self, data: Data, rows: Rows) -> Array:
        constant, members = self.estimator
        Y = np.tile(constant, (len(rows), 1))
        for tags, member in members:
            Y[:, tags] = member.predict(data, rows).reshape(len(rows), len(tags))
        return Y

    def __getstate__(self) -> dict[str, Any]:
        from metaal.learners.plain import as_plain_data

        constant, members = self.estimator
        plain = [
            (tags, member if len(tags) > 1 else replace(member, estimator=as_plain_data(member.estimator)))
            for tags, member in members
        ]
        return vars(self) | {"estimator": (constant, plain)}


def fit_committee(learner: Any, evidence: Evidence) -> TagCommittee:
    """A user's classifier learns the tags together if it can, and else one by one (binary relevance)."""
    Y = evidence.y.astype(np.intp)
    varying = np.flatnonzero(Y.min(0) < Y.max(0))
    members: list[tuple[Array, Model]]
    if _takes_several_tags(learner):
        tags = np.resize(varying, max(len(varying), 2))  # A single column would be read as classes.
        members = [(tags, _fitted(TagModel, learner, evidence, Y[:, tags], len(tags)))]
    else:
        members = [(np.array([tag]), _fitted(Model, learner, evidence, Y[:, tag], 2)) for tag in varying]
    return TagCommittee((Y.all(0), members), Y.shape[1], NO_ROWS, reads_originals=False)


def adopt_tagger(estimator: Any, data: Data) -> TagModel:
    """Wrap the user's fitted estimator, which predicts all tags at once."""
    require_scores(estimator)
    model = TagModel(estimator, 0, NO_ROWS, reads_originals=True)
    n_tags = model._own_proba(model.inputs(data, np.arange(min(len(data), 1)))).shape[1]
    return TagModel(estimator, n_tags, np.arange(n_tags), reads_originals=True)


def given_tags(proba: Any, n_rows: int) -> GivenParts:
    """From (rows, tags), from (rows, tags, 2), or from scikit-learn's list of a (rows, 2) for each tag."""
    if isinstance(proba, list) and 0 < len(proba) != n_rows and np.shape(proba[0])[:-1] == (n_rows,):
        proba = _tag_probabilities(proba)
    try:
        values = np.asarray(from_tensor(proba), np.float32)
    except (TypeError, ValueError):
        return GivenParts.of(proba, n_rows)
    if values.ndim == 3:
        return given_tags(values[..., -1], n_rows) if values.shape[2] <= 2 else GivenParts.of(values, n_rows)
    if values.ndim != 2 or len(values) != n_rows or not values.size:
        raise MetaalError(
            f"`proba` has shape {values.shape}. It needs one row for each of the {n_rows} rows of X, "
            "and one column for each tag."
        )
    return GivenParts.checked(Parts.one_per_row(values))


def _tag_probabilities(proba: Any) -> Array:
    """Shape (rows, tags), from that or from scikit-learn's other form, a (rows, 2) array for each tag."""
    if not isinstance(proba, list):
        return np.asarray(proba)
    if any(np.shape(column)[1] > 2 for column in proba):
        raise MetaalError("The model has more than two classes for a tag. Fit it to columns of 0 and 1.")
    return np.column_stack([1 - np.asarray(column)[:, 0] for column in proba])


def _fitted(kind: type[Model], learner: Any, evidence: Evidence, targets: Array, width: int) -> Model:
    fitted = fit_model(learner, evidence, targets, np.arange(width))
    return kind(fitted.estimator, width, fitted.columns, fitted.reads_originals, fitted.targets)


def _takes_several_tags(learner: Any) -> bool:
    from sklearn.utils import get_tags

    if not hasattr(learner, "__sklearn_tags__"):
        return False
    tags = get_tags(learner)
    return tags.target_tags.multi_output or bool(tags.classifier_tags and tags.classifier_tags.multi_label)
