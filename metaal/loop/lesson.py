"""What follows from one set of answers."""

from functools import cached_property
from typing import Any

import numpy as np

from metaal.arrays import Array, TaskKind
from metaal.data import Data
from metaal.learners import Model
from metaal.learners.classes import class_numbers, sorted_classes
from metaal.learners.fitting import fit_model


class Lesson:
    """The answers as arrays in row order, and the learner fitted to them when it is first needed."""

    def __init__(
        self, data: Data, learner: Any, answers: dict[int, Any], declared: list[Any], task: TaskKind
    ) -> None:
        self.data, self.learner, self.answers = data, learner, dict(answers)
        self.rows = np.sort(np.fromiter(answers, np.intp))
        labels = [answers[row] for row in self.rows.tolist()]
        self.classes = None if task == "regression" else sorted_classes([*declared, *labels])
        self.y: Array = (
            np.array(labels, float) if self.classes is None else class_numbers(labels, self.classes)
        )

    @cached_property
    def model(self) -> Model | None:
        return fit_model(self.learner, self.data, self.rows, self.y, self.classes)
