"""Several plausible models in place of one, for the rules that measure disagreement."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from metaal.arrays import Array, Rows
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners.fitting import fitted_copy
from metaal.learners.model import Model

Members: TypeAlias = Callable[[Rows], Iterator[Array]]
"""Yields each member's output for some rows: (rows, the model's own classes), or (rows,) in regression."""

REFITS = 10
_AS_TREES_TAKE_IT = {"reset": False, "accept_sparse": "csr", "ensure_all_finite": False}


def members_of(model: Model, data: Data, labeled: Rows, y: Array, rng: np.random.Generator) -> Members:
    """The model's dropout passes or ensemble members; if it has neither, refits to resampled labels."""
    from sklearn.pipeline import Pipeline

    steps = model.estimator if isinstance(model.estimator, Pipeline) else Pipeline([("", model.estimator)])
    outputs = _own_members(steps[-1], int(rng.integers(2**31)))
    if outputs is None and model.n_classes and model.targets is not None and len(np.unique(y)) < 2:
        return lambda rows: iter([model.proba(data, rows)] * 2)  # It rests on the class names alone.
    if outputs is None:
        refits = [_refit(model, data, labeled, y, rng) for _ in range(REFITS)]
        return lambda rows: (m.proba(data, rows) if m.n_classes else m.predict(data, rows) for m in refits)
    if len(steps) == 1:
        return lambda rows: outputs(model.inputs(data, rows))
    return lambda rows: outputs(steps[:-1].transform(model.inputs(data, rows)))


def _own_members(estimator: Any, seed: int) -> Callable[[Any], Iterator[Array]] | None:
    """Boosted trees don't count: each corrects the others, and none is a model by itself."""
    from sklearn import ensemble
    from sklearn.utils.validation import validate_data

    if hasattr(estimator, "sample_proba"):
        return lambda X: iter(estimator.sample_proba(X, seed))
    if isinstance(
        estimator,
        ensemble.RandomForestClassifier
        | ensemble.RandomForestRegressor
        | ensemble.ExtraTreesClassifier
        | ensemble.ExtraTreesRegressor,
    ):
        from metaal.learners.plain import PlainForest

        forest = PlainForest(estimator)
        return lambda X: forest.outputs(validate_data(estimator, X, **_AS_TREES_TAKE_IT))
    if isinstance(estimator, ensemble.VotingClassifier) and estimator.voting == "soft":
        return lambda X: (member.predict_proba(X) for member in estimator.estimators_)
    if isinstance(estimator, ensemble.VotingRegressor):
        return lambda X: (member.predict(X) for member in estimator.estimators_)
    return None


def _refit(model: Model, data: Data, labeled: Rows, y: Array, rng: np.random.Generator) -> Model:
    """A copy fitted to the rows of a bootstrap sample, each taken once, with no class left out."""
    usable = np.flatnonzero(np.isin(y, model.columns)) if model.n_classes else np.arange(len(y))
    if not hasattr(model.estimator, "fit") or len(np.unique(y[usable])) < 2:
        raise MetaalError(
            "This strategy compares several models. Pass a `model` that is a forest or has dropout, "
            "or one that can be refitted together with its `labeled` rows and `labels`."
        )
    order = rng.permutation(usable)
    one_per_class = order[np.unique(y[order], return_index=True)[1]] if model.n_classes else order[:2]
    kept = np.union1d(rng.choice(usable, len(usable)), one_per_class)
    if not model.n_classes:
        return fitted_copy(model, data, labeled[kept], y[kept])
    own = np.argsort(model.columns)[np.searchsorted(np.sort(model.columns), y[kept])]
    member = fitted_copy(model, data, labeled[kept], np.asarray(model.estimator.classes_)[own])
    return replace(member, columns=np.unique(y[kept]))
