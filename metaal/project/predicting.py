"""The fitted model and its predictions, which the project file keeps for as long as the answers stay."""

import json
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

from metaal.errors import MetaalError
from metaal.project.base import ProjectBase
from metaal.project.current import ProjectState, digest

if TYPE_CHECKING:
    from metaal.predictor import Predictor


def own_predictions(project: ProjectBase, state: ProjectState) -> tuple[list[Any], list[float | None]]:
    """A label and its probability for each of the project's rows. They are None while there is no model."""

    def compute() -> bytes:
        with project.model(state) as model:
            nothing = [None] * state.layout.n_rows
            found = model.predict_rows(range(len(nothing))) if model.can_predict else (nothing, nothing)
        return json.dumps(found).encode()

    labels, confidence = json.loads(state.cached_bytes("predictions", state.fit_key, compute))
    return labels, confidence


def fitted_predictor(project: ProjectBase, state: ProjectState | None = None) -> "Predictor":
    """The model that the audit measures, for raw rows."""
    from metaal.predictor import Predictor
    from metaal.storage import NotStorableError

    now = state or project.state()

    def fit() -> Predictor:
        with project.model(now) as model:
            if not model.can_predict:
                raise MetaalError(
                    "There is nothing to predict from yet. Label some rows of two classes first."
                )
            return model.predictor_for_new_rows

    key = digest(now.fit_key, now.layout.suggestions and sorted(now.audit))
    try:
        return Predictor.from_bytes(now.cached_bytes("predictor", key, lambda: fit().to_bytes()))
    except NotStorableError:
        return fit()


def audited_predictor(project: ProjectBase) -> "Predictor":
    """The model, with what the audit says of it."""
    state = project.state()
    predictor = fitted_predictor(project, state)
    with project.model(state) as model:
        audit = model.audit_for_new_rows
    accuracy = audit and audit.accuracy()
    quality = {
        "labeled": len(state.rows.labels),
        "accuracy": accuracy and asdict(accuracy),
        "scores": {name: asdict(it) for name, it in audit.scores().items()} if audit else {},
        "by_class": {name: asdict(it) for name, it in audit.by_class().items()} if audit else {},
    }
    return replace(predictor, quality=quality)
