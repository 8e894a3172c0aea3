"""What every kind of label must say about itself.

A *label* is a plain JSON value, as a user gives it and a project stores it. `y` is an array of labels as
learners and metrics take them, with one entry for each row along its first axis.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, TypeAlias

import numpy as np

from metaal.arrays import Array
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import Model
from metaal.learners.evidence import Evidence

Metric: TypeAlias = Callable[[Any, Any], float]
"""A score of `(y_true, y_predicted)`."""


class Target(ABC):
    """How one kind of label is checked, written, encoded, fitted, predicted and scored."""

    name: ClassVar[str]
    has_classes: ClassVar[bool] = True
    needs_text: ClassVar[bool] = False
    """Whether a label refers to places in the row's text."""
    estimator_type: ClassVar[str | None] = None
    """What scikit-learn calls an estimator of such labels."""
    empty_label: ClassVar[Any] = None
    """The label that says "none of the classes", if there is one."""
    label_studio: ClassVar[tuple[str, dict[str, str]]] = ("Choices", {"choice": "single"})
    """The control tag that takes such a label in Label Studio, and its attributes."""
    learners: ClassVar[Mapping[str, Callable[[int], Any]]]
    """By name, each made from a seed."""
    metrics: ClassVar[Mapping[str, Metric]]
    """Of encoded labels. A comparison records them all, and reports the first."""
    rewards: ClassVar[Mapping[str, Metric]]
    """Metrics for which more is better and 1 is best, on any dataset. The first is the default."""
    awkward_labels: ClassVar[Mapping[str, list[Any]]] = {"no labels": []}
    """The first labels of jobs that every strategy must cope with."""

    @abstractmethod
    def check(self, labels: Any, rows: Sequence[int] | None = None, data: Data | None = None) -> list[Any]:
        """The user's labels as plain values. An error names the row of a label that is not of this kind."""

    @abstractmethod
    def classes_in(self, label: Any) -> list[Any]:
        """The classes that a label uses."""

    def classes_among(self, labels: Iterable[Any]) -> set[Any]:
        return {name for label in labels for name in self.classes_in(label)}

    @abstractmethod
    def renamed(self, label: Any, names: Mapping[Any, Any]) -> Any:
        """The label with each class in `names` under its new name."""

    def without(self, label: Any, name: Any) -> Any:
        """What is left of a label when a class is deleted; None if that is no label."""
        return None if name in self.classes_in(label) else label

    def mentions(self, label: Any) -> set[tuple[Any, ...]]:
        """The claims in a label, of which each is right or wrong by itself. Each starts with its class."""
        return {(name,) for name in self.classes_in(label)}

    def distance(self, first: Any, second: Any) -> float:
        """How far two labels disagree: the Jaccard distance of their mentions, so 0 or 1 for classes."""
        ours, theirs = self.mentions(first), self.mentions(second)
        return len(ours ^ theirs) / max(len(ours | theirs), 1)

    @abstractmethod
    def parse(self, cell: Any, text: str | None = None) -> Any:
        """The label in a cell of a file that is not empty. `text` is the row's own."""

    def format(self, label: Any) -> str:
        """The label as a cell that `parse` reads back."""
        return str(label)

    @abstractmethod
    def encode(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array: ...

    @abstractmethod
    def decode(self, y: Array, classes: Sequence[Any]) -> Array:
        """One label for each row."""

    def recode(self, y: Array, classes: Sequence[Any], more_classes: Sequence[Any]) -> Array:
        """`y` as it is encoded among more classes."""
        return self.encode(list(self.decode(y, classes)), more_classes)

    def numbered_classes(self, y: Array) -> list[Any]:
        """The classes of a dataset that has no names for them."""
        return []

    def for_own_metric(self, y: Array, classes: Sequence[Any]) -> Any:
        """`y` in the form that a user's metric is given."""
        return self.decode(y, classes)

    def prepare(self, data: Data) -> None:
        """Refuse rows that can't have such labels, and encode what else the default learner will need."""
        return

    def check_learner(self, learner: Any) -> None:
        """Refuse a user's estimator that can't learn such labels."""
        return

    @abstractmethod
    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        """A copy of `learner`, fitted; None while there is too little to learn from."""

    @abstractmethod
    def fallback(self, evidence: Evidence) -> Model:
        """What predicts while `fit` gives None."""

    @abstractmethod
    def adopt(self, model: Any, proba: Any, data: Data, labels: list[Any]) -> tuple[Model, list[Any]]:
        """Wrap the user's fitted `model`, or else its `proba`. Also returns the classes."""

    def realigned(self, model: Model, classes: Sequence[Any], more_classes: Sequence[Any]) -> Model:
        """An adopted model of `classes`, with its outputs among `more_classes`."""
        columns = self.recode(model.columns, classes, more_classes)
        return replace(model, n_classes=len(more_classes), columns=columns)

    def predict(self, model: Model, data: Data, classes: Sequence[Any]) -> Array:
        """`y` for every row of `data`."""
        return model.predict(data, np.arange(len(data)))

    def predict_proba(self, model: Model, data: Data) -> Any:
        """For every row of `data`, with a column for each class."""
        if not self.has_classes:
            raise MetaalError(f"There are no class probabilities in {self.name}. Use `predict`.")
        return model.proba(data, np.arange(len(data)))

    def likelihood(self, model: Model, data: Data, y: Array) -> Array | None:
        """The probability that the model gives to the label `y` of each row of `data`, if it gives any."""
        return None

    def smooth_score(self, reward: str, model: Model, data: Data, y: Array, classes: Sequence[Any]) -> float:
        """One of `rewards`, in a form that moves as smoothly as can be when the model changes."""
        return self.rewards[reward](y, self.predict(model, data, classes))

    def default_cost(self, data: Data) -> Array | None:
        """What each row costs to label, where rows of this kind differ in that."""
        return None


def bad_label(position: int, rows: Sequence[int] | None, label: Any, complaint: str) -> MetaalError:
    """The error for the label at `position` among those given for `rows`."""
    has_row = rows is not None and position < len(rows)
    subject = f"The label of row {rows[position]}" if rows is not None and has_row else f"Label {position}"
    return MetaalError(f"{subject} is {label!r}, but {complaint}")
