"""Any number of tags for each row."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from typing import Any, ClassVar

import numpy as np
from scipy.special import expit, logit

from metaal.arrays import NO_ROWS, Array
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import LEARNERS, Model
from metaal.learners.classes import class_numbers, is_class, sorted_classes
from metaal.learners.evidence import Evidence
from metaal.learners.fitting import require_scores
from metaal.learners.tags.model import TagCommittee, TagModel, adopt_tagger, fit_committee, given_tags
from metaal.learners.tags.names import has_telling_names
from metaal.targets.lists import ListTarget, Refusal, as_list, each_label, f1_from_counts, one_for_each_row
from metaal.targets.target import bad_label

SEPARATOR = ";"
HEDGE = 0.25
"""In a smooth score, a tag counts in part while its log odds lie about this near to its threshold's."""


def micro_f1(truth: Array, predicted: Array) -> float:
    return float(f1_from_counts(*(counts.sum() for counts in _tag_counts(truth, predicted))))


def macro_f1(truth: Array, predicted: Array) -> float:
    """Over the tags that some row truly has."""
    present = truth.any(0)
    if not present.any():
        return micro_f1(truth, predicted)
    return float(f1_from_counts(*_tag_counts(truth, predicted))[present].mean())


def f1(truth: Array, predicted: Array) -> float:
    """The mean of the micro and the macro average."""
    return (micro_f1(truth, predicted) + macro_f1(truth, predicted)) / 2


def _tag_counts(truth: Array, predicted: Array) -> tuple[Array, Array, Array]:
    return (truth * predicted).sum(0), truth.sum(0), predicted.sum(0)


METRICS: dict[str, Callable[..., float]] = {"f1": f1, "micro_f1": micro_f1, "macro_f1": macro_f1}


def _auto(seed: int) -> Any:
    from metaal.learners.tags.auto import AutoTagger

    return AutoTagger(seed)


class Multilabel(ListTarget):
    """A label is a list of tags. `y` has a column for each tag, which is true where a row has it."""

    name = "multilabel"
    estimator_type = "classifier"
    learners: ClassVar = LEARNERS["classification"] | {"auto": _auto}
    metrics: ClassVar = METRICS
    rewards: ClassVar = METRICS
    label_studio: ClassVar = ("Choices", {"choice": "multiple"})
    awkward_labels: ClassVar = {
        "no labels": [],
        "ten rows without a tag": [[]] * 10,
        "ten equal labels": [["a", "b"]] * 10,
        "one tag": [["a"], []],
        "tags with one example each": [["a"], ["a", "b"], []] * 6 + [["c"], ["d", "e"]],
    }

    def check(self, labels: Any, rows: Sequence[int] | None = None, data: Data | None = None) -> list[Any]:
        given = enumerate(each_label(labels))
        return [_tags(label, partial(bad_label, position, rows, label)) for position, label in given]

    def classes_in(self, label: Any) -> list[Any]:
        return list(label)

    def renamed(self, label: Any, names: Mapping[Any, Any]) -> Any:
        return sorted_classes(names.get(tag, tag) for tag in label)

    def parse(self, cell: Any, text: str | None = None) -> list[str]:
        """A list, or names with semicolons between them."""
        names = as_list(cell)
        if names is None:
            names = [] if cell == "[]" else str(cell).split(SEPARATOR)
        if not all(isinstance(name, str) or is_class(name) for name in names):
            raise MetaalError(f"{cell!r} is not a list of tags. For spans in a text, use --task entities.")
        return sorted({str(name).strip() for name in names} - {""})

    def format(self, label: Any) -> str:
        """`a;b`, unless only JSON would be read back the same."""
        joined = SEPARATOR.join(map(str, label))
        is_plain = label and joined.count(SEPARATOR) < len(label) and not joined.startswith("[")
        return joined if is_plain else super().format(label)

    def encode(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        y = np.zeros((len(labels), len(classes)), bool)
        owners = np.array([row for row, label in enumerate(labels) for _ in label], np.intp)
        y[owners, class_numbers((tag for label in labels for tag in label), classes)] = True
        return y

    def decode(self, y: Array, classes: Sequence[Any]) -> Array:
        return one_for_each_row([[classes[column] for column in row.nonzero()[0]] for row in y])

    def recode(self, y: Array, classes: Sequence[Any], more_classes: Sequence[Any]) -> Array:
        wider = np.zeros((len(y), len(more_classes)), y.dtype)
        wider[:, class_numbers(classes, more_classes)] = y
        return wider

    def numbered_classes(self, y: Array) -> list[Any]:
        return list(range(y.shape[1]))

    def for_own_metric(self, y: Array, classes: Sequence[Any]) -> Array:
        """The indicator matrix that scikit-learn's metrics take."""
        return y.astype(np.intp)

    def check_learner(self, learner: Any) -> None:
        require_scores(learner)

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        y, n_tags = evidence.y, len(evidence.classes)
        is_varied = bool((y.any(0) & ~y.all(0)).any())
        if not getattr(learner, "learns_tags", False):
            return fit_committee(learner, evidence) if is_varied else None
        if not is_varied and not has_telling_names(evidence):
            return None
        return TagModel(copy(learner).fit(evidence), n_tags, np.arange(n_tags), reads_originals=False)

    def fallback(self, evidence: Evidence) -> Model:
        always = evidence.y.any(0) & evidence.y.all(0)
        return TagCommittee((always, []), len(evidence.classes), NO_ROWS, reads_originals=False)

    def adopt(self, model: Any, proba: Any, data: Data, labels: list[Any]) -> tuple[Model, list[Any]]:
        """Only `cvirs` needs to know which column is which tag, so it may stay unknown."""
        if hasattr(proba, "columns"):
            proba = proba[sorted_classes(proba.columns)]
        given = adopt_tagger(model, data) if proba is None else given_tags(proba, len(data))
        names = list(getattr(proba, "columns", range(given.n_classes)))
        seen = sorted_classes(tag for label in labels for tag in label)
        return given, names if set(seen) <= set(names) else seen

    def likelihood(self, model: Model, data: Data, y: Array) -> Array:
        proba = self.predict_proba(model, data)
        return np.where(y, proba, 1 - proba).prod(1)

    def smooth_score(self, reward: str, model: Model, data: Data, y: Array, classes: Sequence[Any]) -> float:
        proba = self.predict_proba(model, data).clip(1e-6, 1 - 1e-6)
        thresholds = getattr(model.estimator, "thresholds_", 0.5)
        return METRICS[reward](y, expit((logit(proba) - logit(thresholds)) / HEDGE))


def _tags(label: Any, refusal: Refusal) -> list[Any]:
    tags = as_list(label)
    if tags is None:
        raise refusal('with task="multilabel" a label is a list of tags, such as ["a"], or [] for none.')
    if any(isinstance(tag, Mapping) for tag in tags):
        raise refusal('a tag is a string or a number. For spans in a text, use task="entities".')
    if not all(map(is_class, tags)):
        raise refusal("a tag is a string or a number.")
    if set(tags) <= {0, 1} and (len(set(tags)) < len(tags) or any(isinstance(tag, bool) for tag in tags)):
        raise refusal("a label lists the tags that a row has, not a 0 or 1 for every tag.")
    return sorted_classes(tags)


TARGET = Multilabel()
