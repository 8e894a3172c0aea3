import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from metaal import Loop, MetaalError, select


def run(loop, y, rounds=3, n=10):
    for _ in range(rounds):
        rows = loop.ask(n)
        assert len(set(rows)) == n
        loop.tell(rows, np.asarray(y)[rows])
    return loop


def state(loop):
    return loop.answers, *(rows.tolist() for rows in (loop.pending, loop.skipped, loop.rejected))


def test_predicts_as_the_learner_fitted_by_hand(blobs):
    X, y = blobs
    loop = run(Loop(X, LogisticRegression()), y)
    reference = LogisticRegression().fit(X[loop.labeled], y[loop.labeled])
    assert (loop.predict(X) == reference.predict(X)).all()
    np.testing.assert_allclose(loop.predict_proba(X), reference.predict_proba(X))


@pytest.mark.parametrize("strategy", ["learned", "lightgbm"])
@pytest.mark.parametrize("n_labels", [0, 1, 10])
def test_a_start_without_two_classes_spreads_over_the_clusters(strategy, n_labels):
    clusters = np.arange(500) % 5
    X = 10 * np.eye(5)[clusters] + np.random.default_rng(0).normal(size=(500, 5))
    loop = Loop(X, strategy=strategy)
    loop.tell(np.arange(n_labels) * 5, ["a"] * n_labels)
    assert set(clusters[loop.ask(6)]) >= {1, 2, 3, 4}


def test_columns_stay_aligned_as_classes_appear():
    X = np.repeat([[0.0], [10], [20], [30]], 5, axis=0)
    loop = Loop(X, "logistic", classes=["e"])
    loop.tell([5, 6, 10, 11], list("bbcc"))
    assert loop.classes.tolist() == list("bce")
    assert loop.predict_proba(X[[5, 10]]).argmax(1).tolist() == [0, 1]
    loop.tell([0, 1], list("aa"))
    proba = loop.predict_proba(X[[0, 5, 10]])
    assert proba.argmax(1).tolist() == [0, 1, 2]
    assert not proba[:, 3].any()


@pytest.mark.parametrize(
    "labels", [[-1, 0, "NA", "None", "bill", "billing", "0"], [0.5, 1.5, 2], [True, False]]
)
def test_awkward_labels_stay_apart(labels):
    X = 10 * np.eye(len(labels)).repeat(3, axis=0)
    loop = Loop(X, "logistic")
    loop.tell(np.arange(0, len(X), 3), labels)
    assert loop.predict(X[::3]).tolist() == labels
    assert len(loop.ask(2)) == 2


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", ["auto", "logistic", "forest"])
def test_many_singleton_classes_raise_no_warning(learner):
    X = np.random.default_rng(0).normal(size=(200, 8))
    loop = Loop(X, learner, classes=range(50))
    loop.tell(range(24), range(24))
    assert len(loop.ask(10)) == 10
    assert loop.predict_proba(X).shape == (200, 50)


def test_nine_rows_of_two_kinds_give_six_row_numbers():
    assert len(set(Loop(np.arange(9)[:, None] % 2).ask(6))) == 6


@pytest.mark.parametrize("strategy", ["learned", "lightgbm"])
def test_asks_for_one_of_fifty_copies_of_the_most_uncertain_row(strategy):
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = rng.normal(size=(400, 3)) + 2 * y[:, None]
    model = LogisticRegression().fit(X[:20], y[:20])
    X = np.vstack([X, np.tile(X[20:][abs(model.decision_function(X[20:])).argmin()], (50, 1))])
    rows = select(X, 10, labeled=range(20), labels=y[:20], model=model, strategy=strategy, seed=0)
    assert (X[rows] == X[-1]).all(1).sum() == 1


def test_a_batch_is_cut_to_what_is_left(blobs):
    loop = Loop(blobs[0][:7])
    assert sorted(loop.ask(np.int64(10))) == list(range(7))
    assert loop.ask(3).tolist() == []
    assert Loop(np.empty((0, 3))).ask(3).tolist() == []


def test_a_mask_is_not_read_as_rows_0_and_1(blobs):
    X, y = blobs
    loop, mask = Loop(X), np.arange(300) > 295
    loop.tell(mask, y[mask])
    assert loop.labeled.tolist() == [296, 297, 298, 299]


def test_rows_go_by_position_whatever_the_index():
    frame = pd.DataFrame({"x": [0.0, 1, 10, 11]}, index=[30, 10, 20, 40])
    loop = Loop(frame, "logistic")
    loop.tell([0, 3], pd.Series(["low", "high"], index=[30, 40]))
    assert sorted(loop.ask(5)) == [1, 2]
    assert loop.predict(frame).tolist() == ["low", "low", "high", "high"]
    with pytest.raises(MetaalError, match="position"):
        loop.tell([30], ["low"])


def mixed_table():
    y = np.arange(120) % 2
    size = np.where(np.arange(120) % 7, y + np.random.default_rng(0).normal(size=120), np.nan)
    notes = [f"order {i} was {'late and broken' if bad else 'quick and fine'}" for i, bad in enumerate(y)]
    return pd.DataFrame(
        {"size": size, "color": pd.Categorical(np.array(["red", "blue"])[y]), "note": notes}
    ), y


@pytest.mark.parametrize(
    "learner",
    [
        "auto",
        LogisticRegression(),
        make_pipeline(make_column_transformer((OneHotEncoder(), ["color"])), LinearSVC()),
    ],
)
def test_learns_from_a_mixed_table(learner):
    frame, y = mixed_table()
    assert (run(Loop(frame, learner), y).predict(frame.iloc[::-1]) == y[::-1]).mean() > 0.95


def test_a_list_of_dicts_is_read_as_the_table_that_it_is():
    frame, y = mixed_table()
    records = frame.to_dict("records")
    assert run(Loop(records), y).answers == run(Loop(frame), y).answers
    assert (run(Loop(records), y).predict(records[:9]) == y[:9]).all()


def test_a_pipeline_gets_the_texts_themselves():
    frame, y = mixed_table()
    loop = run(Loop(frame["note"].tolist(), make_pipeline(TfidfVectorizer(), LogisticRegression())), y)
    assert loop.predict(["so late and broken", "quick and fine"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    "form",
    [
        sparse.coo_array,
        lambda X: sparse.hstack([sparse.csr_matrix(X), sparse.csr_matrix((len(X), 50_000))]),
        lambda X: np.c_[X, np.ones(len(X))],
        lambda X: np.where(np.random.default_rng(0).random(X.shape) < 0.05, np.nan, X),
        lambda X: (10 * X).astype(int),
        lambda X: X.tolist(),
        lambda X: X[:, 0],
        lambda X: X.reshape(-1, 2, 2),
    ],
)
def test_takes_numbers_in_any_form(blobs, form):
    X, y = blobs
    assert (run(Loop(form(X), "logistic"), y).predict(form(X)) == y).mean() > 0.5


def test_constant_columns_alone_still_give_batches(blobs):
    assert len(run(Loop(np.ones((300, 2))), blobs[1]).labeled) == 30


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_an_infinite_value_is_refused_by_row_and_column(blobs, form):
    blobs[0][17, 2] = -np.inf
    with pytest.raises(MetaalError, match="row 17, column 2"):
        Loop(form(blobs[0]))


def test_a_learner_with_a_bad_parameter_fails_at_once_with_its_own_error(blobs):
    with pytest.raises(ValueError, match="'solver' parameter of LogisticRegression"):
        Loop(blobs[0], LogisticRegression(solver="lbgfs"))
    with pytest.raises(MetaalError, match="neither `predict_proba` nor"):
        Loop(blobs[0], LinearRegression())


def test_answers_told_one_at_a_time_cause_one_fit(blobs):
    fits = []

    class Counting(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    X, y = blobs
    loop = Loop(X, Counting())
    for row in range(290):
        loop.tell(row, y[row])
    assert fits == []
    loop.ask(3), loop.predict(X), loop.ask(3)
    assert fits == [290]


def test_a_corrected_answer_replaces_the_old_one():
    loop = Loop([[0.0], [10], [20]], "logistic")
    loop.tell([0, 2], ["a", "b"])
    assert loop.predict([[20]]).tolist() == ["b"]
    loop.tell(2, "c")
    assert loop.predict([[20]]).tolist() == ["c"]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda loop: loop.tell([5, 6], ["a"]), "2 rows but 1 labels"),
        (lambda loop: loop.tell([5, 6], ["a", None]), "label of row 6 is None"),
        (lambda loop: loop.tell([5, 6], ["a", np.nan]), "label of row 6 is nan"),
        (lambda loop: loop.tell([5, 5], ["a", "b"]), "Row 5 is labeled both"),
        (lambda loop: loop.tell([5, -1], ["a", "b"]), "no row -1"),
        (lambda loop: loop.tell([5, 6], {"a", "b"}), "no order"),
        (lambda loop: loop.tell([5, 6], {5: "a", 7: "b"}), "no key 6"),
        (lambda loop: loop.tell([5, 6], pd.DataFrame({"a": [0, 1], "b": [1, 0]})), "2 columns"),
        (lambda loop: loop.predict("one text"), "in a list"),
        (lambda loop: loop.tell([5.5], ["a"]), "whole numbers"),
        (lambda loop: loop.skip([True, False]), "mask"),
        (lambda loop: loop.reject([7, 0]), "Row 0 has a label"),
        (lambda loop: loop.ask(-1), "batch size"),
        (lambda loop: loop.ask(2.5), "batch size"),
        (lambda loop: loop.predict(np.ones((2, 9))), "same columns"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(blobs, call, cause):
    loop = Loop(blobs[0], "logistic")
    loop.tell([0, 1], ["a", "b"])
    before = state(loop)
    with pytest.raises(MetaalError, match=cause):
        call(loop)
    assert state(loop) == before


def test_a_strategy_that_returns_closed_rows_is_an_error(blobs):
    loop = Loop(blobs[0], strategy=lambda pool, n, rng: np.arange(n))
    assert loop.ask(2).tolist() == [0, 1]
    with pytest.raises(MetaalError, match="distinct rows"):
        loop.ask(2)


@given(st.lists(st.tuples(st.sampled_from(["ask", "tell", "skip", "reject", "forget"]), st.integers(0, 19))))
def test_only_open_rows_are_ever_asked_for(steps):
    X = np.random.default_rng(0).normal(size=(20, 2))
    loop, closed = Loop(X, "logistic"), set()
    for action, row in steps:
        if action == "ask":
            rows = set(loop.ask(3).tolist())
            assert len(rows) == min(3, 20 - len(closed))
            assert rows.isdisjoint(closed)
            closed |= rows
        elif action == "forget":
            loop.forget(row)
            closed.discard(row)
        elif action == "tell" or row not in loop.answers:
            getattr(loop, action)(row, *[row % 3] * (action == "tell"))
            closed.add(row)
    assert set(loop.ask(20).tolist()) == set(range(20)) - closed


def test_the_next_batch_follows_from_the_answers_not_their_history(blobs):
    X, y = blobs
    played, resumed = run(Loop(X, "forest"), y), Loop(X, "forest")
    resumed.tell(played.labeled[::-1], y[played.labeled[::-1]])
    assert played.ask(10).tolist() == resumed.ask(10).tolist()


def test_another_process_picks_the_same_rows_without_the_training_libraries():
    script = """
import sys, numpy as np, metaal
X = np.random.default_rng(0).normal(size=(200, 3))
for strategy in ("ppo", "lightgbm"):
    loop = metaal.Loop(X, "logistic", strategy, seed=5)
    loop.tell(range(10), list("ababcabcab"))
    print(loop.ask(8))
print({"torch", "stable_baselines3", "lightgbm"} & set(sys.modules))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2))
    assert first == second
    assert first.endswith("set()\n")


def test_says_why_it_asked(blobs):
    X, y = blobs
    loop = run(Loop(X, "logistic"), y)
    rows = loop.ask(10)
    loop.tell(rows[:5], y[rows[:5]])
    assert any("uncertain" in reason for reason in loop.explain(rows))
    with pytest.raises(MetaalError, match="latest"):
        loop.explain(loop.pool().open[:1])
    by_rule = Loop(X, strategy="random")
    assert by_rule.explain(by_rule.ask(2)) == ["", ""]


@pytest.mark.parametrize("strategy", ["learned", "margin"])
def test_a_pickled_loop_goes_on_as_the_original(blobs, strategy):
    X, y = blobs
    loop = run(Loop(X, strategy=strategy), y)
    rows = loop.ask(3)
    restored = pickle.loads(pickle.dumps(loop))
    assert restored.explain(rows) == loop.explain(rows)
    assert state(run(restored, y)) == state(run(loop, y))


@pytest.mark.parametrize(
    "labels", [{9: "b", 4: "a", 7: "c"}, pd.DataFrame({"kind": ["a", "b"]}), np.array([["a"], ["b"]])]
)
def test_labels_may_come_by_row_or_as_a_column(blobs, labels):
    loop = Loop(blobs[0])
    loop.tell([4, 9], labels)
    assert loop.answers == {4: "a", 9: "b"}


def test_the_learner_knows_whole_floats_by_their_values(blobs):
    X, y = blobs[0], blobs[1] + 1.0
    loop = run(Loop(X, LogisticRegression(class_weight={1: 20})), y)
    reference = LogisticRegression(class_weight={1: 20}).fit(X[loop.labeled], y[loop.labeled]).predict(X)
    assert loop.predict(X).tolist() == loop.model.predict(X).tolist() == reference.tolist()


def test_rows_without_column_names_go_by_position(blobs):
    frame, y = mixed_table()
    notes, numbers = frame["note"], pd.DataFrame(blobs[0][:120], columns=list("abcd"))
    for X, same in [(notes, notes.tolist()), (notes.tolist(), notes), (numbers, numbers.to_numpy())]:
        loop = run(Loop(X, "logistic", "random"), y, rounds=1)
        np.testing.assert_allclose(loop.predict_proba(same), loop.predict_proba())
    with pytest.raises(MetaalError, match="lack the column 'a'"):
        loop.predict(numbers.rename(columns={"a": "z"}))


def test_a_gap_in_a_dense_row_counts_as_it_would_in_a_sparse_pool(blobs):
    loop = run(Loop(sparse.csr_array(blobs[0]), "logistic", "random"), blobs[1])
    np.testing.assert_array_equal(*loop.predict_proba([[1, np.nan, 2, 3], [1, 0, 2, 3]]))


def test_a_table_may_be_empty_and_its_errors_count_rows_by_position():
    frame = pd.DataFrame({"x": [0.5, 1.5, np.inf]}, index=[30, 10, 20])
    assert Loop(frame.head(0)).ask(3).tolist() == []
    with pytest.raises(MetaalError, match="row 2, column 'x'"):
        Loop(frame)
