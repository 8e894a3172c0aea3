import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from metaal import Loop, MetaalError, load_model, select
from metaal.jobs import make_job

X, Y = make_blobs(900, 8, centers=4, cluster_std=3.5, random_state=1)
X, NEW, Y, Y_NEW = X[:600], X[600:], Y[:600], Y[600:]
RNG = np.random.default_rng(0)
SLIPS = np.where(RNG.random(600) < 0.2, (Y + RNG.integers(1, 4, 600)) % 4, Y)


def accuracies(loop, truth, rounds):
    """Of the whole pool, before the first batch and after each."""
    curve = [np.mean(loop.predict() == truth)]
    for _ in range(rounds):
        rows = loop.ask(10)
        loop.tell(rows, truth[rows])
        curve.append(np.mean(loop.predict() == truth))
    return np.array(curve)


@pytest.mark.parametrize(
    "learner",
    ["auto", "logistic", KNeighborsClassifier(15), make_pipeline(StandardScaler(), LogisticRegression())],
)
def test_a_few_checks_mend_many_more_slips(learner):
    loop = Loop(X, learner, suggestions=SLIPS)
    assert accuracies(loop, Y, 4)[-1] > np.mean(Y == SLIPS) + 40 / 600 + 0.06
    assert np.array_equal(loop.predict()[loop.labeled], Y[loop.labeled])
    assert np.array_equal(loop.predict_proba().argmax(1), loop.predict())


@pytest.mark.parametrize("wrong", [0, 0.15])
def test_a_weak_model_spoils_no_suggestions(wrong):
    blurred = X + RNG.normal(scale=9, size=X.shape)
    suggestions = np.where(np.arange(600) < wrong * 600, (Y + 1) % 4, Y)
    assert accuracies(Loop(blurred, suggestions=suggestions), Y, 5).min() >= 1 - wrong - 0.005


def test_trust_is_learned_class_by_class():
    """The rows say nothing, and only class 0 is suggested wrongly: for nearly all rows of class 3."""
    truth = np.where(Y == 0, 3, Y)
    suggestions = np.where((truth == 3) & (np.arange(600) % 10 > 0), 0, truth)
    loop = Loop(RNG.normal(size=(600, 3)), strategy="random", suggestions=suggestions)
    curve = accuracies(loop, truth, 8)
    assert curve[0] < 0.6
    assert curve[-1] > 0.98


def test_a_systematic_mistake_is_found_by_the_answers():
    suggestions = np.where((Y == 0) & (X[:, 0] > np.median(X[Y == 0, 0]) - 3), 1, Y)
    curve = accuracies(Loop(X, suggestions=suggestions), Y, 10)
    assert curve[-1] > curve[0] + 0.12


def test_new_rows_need_no_suggestion_and_the_saved_model_predicts_them_alike(tmp_path):
    frame, new = (pd.DataFrame(rows).add_prefix("x") for rows in (X, NEW))
    loop = Loop(frame.assign(guess=SLIPS), suggestions="guess")
    accuracies(loop, Y, 2)
    loop.save_model(tmp_path / "model")
    assert np.mean(loop.predict(new) == Y_NEW) > 0.93
    assert np.array_equal(load_model(tmp_path / "model").predict_proba(new), loop.predict_proba(new))


@pytest.mark.parametrize("gap", [None, np.nan, "", pd.NA])
def test_gaps_are_predicted(gap):
    loop = Loop(X, "logistic", suggestions=[gap if row % 2 else int(Y[row]) for row in range(600)])
    assert loop.classes.tolist() == [0, 1, 2, 3]
    assert np.mean(loop.predict()[1::2] == Y[1::2]) > 0.9


def test_whole_numbers_stay_whole_beside_a_gap():
    assert Loop(X[:3], suggestions=pd.Series([1, None, 2])).predict().dtype.kind == "i"


def test_a_class_that_is_never_suggested_is_learned():
    names = np.array(["b", "c", "d", "a"])[Y]
    loop = Loop(X, suggestions=np.where(names == "a", None, names))
    assert accuracies(loop, names, 5)[-1] > 0.95


def test_confident_learning_ranks_by_the_normalized_margin():
    proba = cross_val_predict(LogisticRegression(), X, SLIPS, method="predict_proba")
    is_own = SLIPS[:, None] == np.arange(4)
    suspects = np.argsort(proba[is_own] - np.where(is_own, 0, proba).max(1))[:30]
    rows = select(X, 30, proba=proba, suggestions=SLIPS, strategy="confident_learning")
    assert set(rows) == set(suspects)
    own = Loop(X, "logistic", "confident_learning", suggestions=SLIPS).ask(30)
    assert np.mean(SLIPS[own] != Y[own]) > 0.9


@given(
    suggestions=st.lists(st.sampled_from(["a", "b", 3, None]), min_size=12, max_size=12),
    answers=st.dictionaries(st.integers(0, 11), st.sampled_from(["a", "c"]), max_size=12),
    strategy=st.sampled_from(["learned", *make_job(suggestions=True).rules]),
)
def test_any_suggestions_and_answers_give_open_rows_and_keep_the_answers(suggestions, answers, strategy):
    loop = Loop(X[:12], strategy=strategy, suggestions=suggestions)
    loop.tell(list(answers), list(answers.values()))
    rows = loop.ask(3)
    assert len(set(rows) - set(answers)) == min(3, 12 - len(answers))
    assert all(loop.predict()[row] == label for row, label in answers.items())


@pytest.mark.parametrize("suggestions", [["a"] * 12, ["a", *[None] * 11]])
def test_suggestions_of_one_class_stand_until_answers_say_more(suggestions):
    loop = Loop(X[:12], classes=["a", "b"], suggestions=suggestions)
    assert loop.predict()[0] == "a"
    assert set(loop.predict(NEW)) == {"a"}
    assert len(loop.ask(3)) == 3


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"suggestions": [0, 1]}, "each of the 3 rows"),
        ({"suggestions": [0, ["a", "b"], 1]}, "row 1"),
        ({"suggestions": [0, 1, np.inf]}, "row 2"),
        ({"suggestions": [0, 1, 1], "task": "regression"}, "regression takes none"),
        ({"suggestions": [0, 1, 1], "find": 1}, "different jobs"),
    ],
)
def test_bad_input_is_refused_by_its_cause(options, complaint):
    with pytest.raises(MetaalError, match=complaint):
        Loop(X[:3], **options)
