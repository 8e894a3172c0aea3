"""Spans of a text, each with a class."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from functools import partial
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np

from metaal.arrays import NO_ROWS, Array
from metaal.data import Data
from metaal.errors import MetaalError
from metaal.learners import Model
from metaal.learners.classes import class_numbers, is_class, is_number, sorted_classes
from metaal.learners.entities.texts import has_texts, texts_of
from metaal.learners.evidence import Evidence
from metaal.learners.parts import GivenParts
from metaal.targets.lists import ListTarget, Refusal, as_list, each_label, f1_from_counts, one_for_each_row
from metaal.targets.target import bad_label
from metaal.words import count_words

KEYS = ("start", "end", "label")
FORM = '{"start": 0, "end": 5, "label": "city"}'
MAX_OFFSET = 2**31
OWN_TAGGER = "To use your own tagger, pass the probabilities of its words to `select` as `proba`."


def f1(truth: Array, predicted: Array) -> float:
    """An entity counts as found only if its start, its end and its class are all right."""
    actual, claimed = _entities(truth), _entities(predicted)
    return float(f1_from_counts(len(actual & claimed), len(actual), len(claimed)))


def _entities(y: Array) -> set[tuple[int, ...]]:
    return {(row, *span) for row, spans in enumerate(y) for span in spans.tolist()}


def _auto(seed: int) -> Any:
    from metaal.learners.entities.crf import ConditionalRandomField

    return ConditionalRandomField(seed)


class Entities(ListTarget):
    """A label is a list of spans in order. For each row, `y` has an array of (start, end, class number)."""

    name = "entities"
    needs_text = True
    learners: ClassVar = {"auto": _auto}
    metrics: ClassVar = {"f1": f1}
    rewards: ClassVar = metrics
    label_studio: ClassVar = ("Labels", {})

    def check(self, labels: Any, rows: Sequence[int] | None = None, data: Data | None = None) -> list[Any]:
        given = each_label(labels)
        texts: Any = [None] * len(given)
        if data is not None and rows is not None and len(rows) == len(given) and has_texts(data):
            texts = texts_of(data)[np.array(rows, np.intp)]
        return [
            _spans(label, texts[position], partial(bad_label, position, rows, label))
            for position, label in enumerate(given)
        ]

    def classes_in(self, label: Any) -> list[Any]:
        return list(dict.fromkeys(span["label"] for span in label))

    def renamed(self, label: Any, names: Mapping[Any, Any]) -> Any:
        return [span | {"label": names.get(span["label"], span["label"])} for span in label]

    def mentions(self, label: Any) -> set[tuple[Any, ...]]:
        return {(span["label"], span["start"], span["end"]) for span in label}

    def parse(self, cell: Any, text: str | None = None) -> list[dict[str, Any]]:
        """A list of spans, or its JSON."""
        with suppress(TypeError, ValueError, RecursionError):
            cell = json.loads(cell)
        spans = _spans(cell, text, lambda complaint: MetaalError(f"The label is {cell!r}, but {complaint}"))
        return [span | {"label": str(span["label"]).strip()} for span in spans]

    def encode(self, labels: Sequence[Any], classes: Sequence[Any]) -> Array:
        number_of = {name: number for number, name in enumerate(classes)}

        def encoded(label: Any) -> Array:
            spans = [(span["start"], span["end"], number_of[span["label"]]) for span in label]
            return np.array(spans, np.intp).reshape(-1, 3)

        return one_for_each_row(list(map(encoded, labels)))

    def decode(self, y: Array, classes: Sequence[Any]) -> Array:
        def decoded(spans: Array) -> list[dict[str, Any]]:
            return [_as_dict((start, end, classes[number])) for start, end, number in spans.tolist()]

        return one_for_each_row(list(map(decoded, y)))

    def recode(self, y: Array, classes: Sequence[Any], more_classes: Sequence[Any]) -> Array:
        if list(classes) == list(more_classes):
            return y
        numbers = class_numbers(classes, more_classes)
        return one_for_each_row([np.column_stack([spans[:, :2], numbers[spans[:, 2]]]) for spans in y])

    def numbered_classes(self, y: Array) -> list[Any]:
        return list(range(1 + max((span[-1] for span in _entities(y)), default=0)))

    def prepare(self, data: Data) -> None:
        from metaal.learners.entities.model import read_ahead

        read_ahead(data)

    def check_learner(self, learner: Any) -> None:
        if not isinstance(learner, type(_auto(0))):
            raise MetaalError(f'Only the learner "auto" can learn entities. {OWN_TAGGER}')

    def fit(self, learner: Any, evidence: Evidence) -> Model | None:
        from metaal.learners.entities.model import EntityModel

        if not any(map(len, evidence.y)):
            return None
        n_classes = len(evidence.classes)
        return EntityModel(copy(learner).fit(evidence), n_classes, np.arange(n_classes), reads_originals=True)

    def fallback(self, evidence: Evidence) -> Model:
        from metaal.learners.entities.model import NoEntities

        return NoEntities(None, len(evidence.classes), NO_ROWS, reads_originals=True)

    def adopt(self, model: Any, proba: Any, data: Data, labels: list[Any]) -> tuple[Model, list[Any]]:
        if proba is None:
            raise MetaalError(f"With entities, `model` must be one that metaal fitted. {OWN_TAGGER}")
        classes = sorted_classes(name for label in labels for name in self.classes_in(label))
        return GivenParts.of(proba, len(data)), classes

    def likelihood(self, model: Any, data: Data, y: Array) -> Array:
        return model.likelihood(data, y)

    def smooth_score(self, reward: str, model: Any, data: Data, y: Array, classes: Sequence[Any]) -> float:
        hits, claimed = model.hedged_counts(data, y)
        return float(f1_from_counts(hits, sum(map(len, y)), claimed))

    def default_cost(self, data: Data) -> Array | None:
        """The number of words, or 1 for an empty text. Rows that are not texts have no default."""
        if not has_texts(data):
            return None
        return np.array([max(count_words(text), 1) for text in texts_of(data)], float)


def _spans(label: Any, text: str | None, refusal: Refusal) -> list[dict[str, Any]]:
    items = as_list(label)
    if items is None or not all(isinstance(item, Mapping) and item.keys() >= set(KEYS) for item in items):
        raise refusal(f'with task="entities" a label is a list of spans such as {FORM}, or [] for none.')
    spans = sorted({_span(item, text, refusal) for item in items}, key=lambda span: span[:2])
    for first, second in pairwise(spans):
        if second[0] < first[1]:
            raise refusal(f"its spans {first[0]} to {first[1]} and {second[0]} to {second[1]} overlap.")
    return list(map(_as_dict, spans))


def _span(item: Mapping[str, Any], text: str | None, refusal: Refusal) -> tuple[int, int, Any]:
    start, end, name = each_label(item[key] for key in KEYS)
    if not _is_whole(start) or not _is_whole(end):
        raise refusal("a span's start and end are whole numbers of characters.")
    start, end = int(start), int(end)
    if not 0 <= start < end <= MAX_OFFSET:
        raise refusal(f"a span starts at 0 or later and ends after its start, unlike {start} to {end}.")
    if text is not None and end > len(text):
        raise refusal(f"the span {start} to {end} lies outside the text, which has {len(text)} characters.")
    if text is not None and text[start:end].isspace():
        raise refusal(f"the span {start} to {end} holds only white space.")
    if not is_class(name):
        raise refusal("a span's label is a string or a number.")
    return start, end, name


def _is_whole(offset: Any) -> bool:
    return is_number(offset) and not isinstance(offset, bool) and offset % 1 == 0


def _as_dict(span: tuple[int, int, Any]) -> dict[str, Any]:
    return dict(zip(KEYS, span, strict=True))


TARGET = Entities()
