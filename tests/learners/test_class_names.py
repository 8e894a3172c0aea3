import itertools

import numpy as np
import pytest

from metaal import Loop, MetaalError, load_model
from metaal.jobs import make_job
from metaal.learners.classes import class_texts

THINGS = {
    "animal": ["dog", "horse", "rabbit", "tiger", "sheep", "otter"],
    "food": ["pizza", "soup", "bread", "pasta", "salad", "cake"],
    "vehicle": ["truck", "bus", "scooter", "van", "tractor", "taxi"],
}
FRAMES = [
    "I saw the {} today",
    "Where is my {} now?",
    "That {} was good",
    "We talked about a {}",
    "No {} here",
]
TEXTS = [frame.format(thing) for thing in itertools.chain(*THINGS.values()) for frame in FRAMES]
NAMES = np.repeat(list(THINGS), 30)


def accuracy(classes, y, n_labels):
    loop = Loop(TEXTS, strategy="random", classes=classes)
    rows = np.random.default_rng(0).permutation(len(y))[:n_labels]
    loop.tell(rows, y[rows])
    return np.mean(loop.predict() == y)


def test_names_predict_before_the_first_label_and_are_saved(tmp_path):
    loop = Loop(TEXTS, classes=list(THINGS))
    assert np.mean(loop.predict() == NAMES) > 0.9
    loop.save_model(tmp_path / "model")
    assert list(load_model(tmp_path / "model").predict(["a hungry lion", "an old car"])) == [
        "animal",
        "vehicle",
    ]
    assert b"tractor" not in (tmp_path / "model").read_bytes()


def test_descriptions_speak_for_names_that_do_not():
    descriptions = {0: "a living creature", 1: "something to eat", 2: "it drives on a road"}
    assert accuracy(descriptions, np.repeat([0, 1, 2], 30), 0) > 0.85


def test_numbers_as_names_change_nothing():
    y = np.repeat(["0", "1", "2"], 30)
    assert accuracy(["0", "1", "2"], y, 9) == accuracy((), y, 9)
    with pytest.raises(MetaalError, match="nothing to predict from"):
        Loop(TEXTS, classes=["0", "1"]).predict()


def test_a_few_labels_overrule_misleading_names():
    misleading, numbers = np.roll(NAMES, 30), np.repeat([2, 0, 1], 30)
    assert accuracy(list(THINGS), misleading, 0) < 0.1
    assert accuracy(list(THINGS), misleading, 9) >= accuracy((), numbers, 9) - 0.01


@pytest.mark.parametrize("strategy", ["learned", *make_job().rules])
def test_every_strategy_can_start_from_names_alone(strategy):
    loop = Loop(TEXTS, strategy=strategy, classes=list(THINGS), embed="none")
    loop.tell(loop.ask(1), ["food"])
    assert len(set(loop.ask(4))) == 4


def test_names_as_words():
    names = ["card_lost", "cardLost", "Sci/Tech", "体育", "7", 7, "b"]
    assert class_texts(names, {7: "seven"}) == ["card lost", "card lost", "sci tech", "体育", "", "seven", ""]
