"""One number for each row."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from metaal.arrays import NO_ROWS, Array
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import LEARNERS, Model
from metaal.learners.classes import is_number, plain_values
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import fit_model
from metaal.learners.model import Constant
from metaal.targets.target import Target, bad_label


def rmse(truth: Array, predicted: Array) -> float:
    return float(np.sqrt(np.mean((truth - predicted) ** 2)))


def explained_spread(truth: Array, predicted: Array) -> float:
    """RMSE on a scale that all tasks share: 0 for the best constant, 1 for no error."""
    return 1 - rmse(truth, predicted) / float(truth.std() or 1)


class Regression(Target):
    name = "regression"
    has_classes = False
    estimator_type = "regressor"
    label_studio: ClassVar = ("Number", {"step": "any"})
    learners: ClassVar = LEARNERS[name]
    metrics: ClassVar = {"rmse": rmse}
    rewards: ClassVar = {"explained_spread": explained_spread}
    awkward_labels: ClassVar = {
        "no labels": [],
        "one label": [1],
        "ten equal labels": [1] * 10,
        "two different labels": [0, 1],
        "twenty targets": np.linspace(-3, 50, 20).tolist(),
    }

    def check(self, labels: Any, rows: Sequence[int] | None = None, data: Data | None = None) -> list[Any]:
        values = plain_values(labels)
        for position, label in enumerate(values):
            if not is_number(label):
                raise bad_label(position, rows, label, "regression needs a finite number.")
        return values

    def classes_in(self, label: Any) -> list[Any]:
        return []

    def renamed(self, label: Any, names: Mapping[Any, Any]) -> Any:
        return label

    def distance(self, first: Any, second: Any) -> float:
        return float(first - second) ** 2

    def parse(self, cell: Any, text: str | None = None) -> float:
        """Takes either decimal mark, and so no mark between thousands."""
        try:
            number = float(cell.replace(",", ".") if isinstance(cell, str) else cell)
        except (TypeError, ValueError):
            number = np.nan
        if not is_number(number):
            raise MetaalError(f"{cell!r} is not a finite number. Write it as 1234.5 or 1234,5.")
        return number

    def format(self, label: Any) -> str:
        return str(label).removesuffix(".0")

    def encode(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        return np.array(labels, float)

    def decode(self, y: Array, classes: Sequence[Any]) -> Array:
        return y

    def recode(self, y: Array, classes: Sequence[Any], more_classes: Sequence[Any]) -> Array:
        return y

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        if len(np.unique(evidence.y)) < 2:
            return None
        return fit_model(learner, evidence, evidence.y, NO_ROWS)

    def fallback(self, evidence: Evidence) -> Model:
        only = evidence.y[:1] if len(evidence.y) else np.zeros(1)
        return Constant(only, 0, NO_ROWS, reads_originals=False)

    def adopt(self, model: Any, proba: Any, data: Data, labels: list[Any]) -> tuple[Model, list[Any]]:
        if proba is not None:
            raise MetaalError("`proba` takes the place of a classifier. In regression, give a `model`.")
        return Model(model, 0, NO_ROWS, reads_originals=True), []


TARGET = Regression()
