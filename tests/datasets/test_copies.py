import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits, make_blobs, make_moons
from sklearn.metrics import adjusted_rand_score

from metaal.datasets import near_copies
from metaal.datasets.copies import find_copies, joined


def patients(n_patients, visits, width, noise, seed=0):
    """Rows, classes and the patient of each row."""
    rng = np.random.default_rng(seed)
    who = rng.permutation(np.repeat(np.arange(n_patients), visits))
    X = rng.normal(size=(n_patients, width))[who] + noise * rng.normal(size=(len(who), width))
    return X, rng.integers(2, size=n_patients)[who], who


@pytest.mark.parametrize(
    ("n_patients", "visits", "width", "noise"),
    [(150, 8, 10, 0), (150, 8, 10, 0.1), (150, 2, 6, 0.02), (30, 40, 10, 0.05), (100, 3, 400, 0.3)],
)
def test_the_groups_are_the_patients(n_patients, visits, width, noise):
    X, y, who = patients(n_patients, visits, width, noise)
    groups = find_copies(X, y)
    assert len(set(zip(who, groups, strict=True))) == n_patients
    assert len(set(groups)) > 0.9 * n_patients


def test_copies_are_found_whatever_the_kind_of_label_and_the_units_of_the_columns():
    X, _, who = patients(100, 4, 8, 0.02)
    rng = np.random.default_rng(1)
    spans = np.array([np.array([[0, number + 1, 0]] * (number % 3)) for number in range(100)], object)
    for y in (rng.normal(size=100), rng.random((100, 12)) < 0.3, spans):
        assert adjusted_rand_score(who, find_copies(X * [1e6, 1, 1, 1, 1, 1, 1, 1], y[who])) > 0.97


def test_rows_that_differ_only_in_the_day_of_the_visit_are_copies():
    X, y, who = patients(150, 8, 6, 0.02)
    days = np.random.default_rng(1).normal(size=len(X))
    assert adjusted_rand_score(who, find_copies(np.c_[X, days], y)) > 0.97


def test_a_few_exact_copies_are_found_among_many_rows():
    X, y = load_digits(return_X_y=True)
    groups = find_copies(np.r_[X, X[:3]], np.r_[y, y[:3]])
    assert (groups[:3] == groups[-3:]).all()
    assert len(set(groups)) == len(X)


def test_a_large_table_is_searched_in_blocks(monkeypatch):
    monkeypatch.setattr(near_copies, "PAIRS_SEARCHED", 1)
    X, y, who = patients(1100, 4, 10, 0.01)
    assert adjusted_rand_score(who, find_copies(X, y)) > 0.95


def discrete(columns, levels):
    values = np.random.default_rng(0).integers(levels, size=(1500, columns))
    return np.eye(levels)[values].reshape(1500, -1), values.sum(1) % 2


def chain():
    along = np.random.default_rng(0).random(1000)
    return np.sin(3 * np.outer(along, np.arange(1, 9))), (along > 0.5).astype(int)


def equal_rows_with_labels_of_their_own():
    X, _, _ = patients(150, 4, 10, 0)
    return X, np.random.default_rng(1).integers(2, size=len(X))


@pytest.mark.parametrize(
    "data",
    [
        discrete(3, 2),
        discrete(5, 4),
        discrete(3, 20),
        chain(),
        make_moons(1000, noise=0.1, random_state=0),
        make_blobs(600, 10, centers=50, cluster_std=0.1, random_state=0),
        equal_rows_with_labels_of_their_own(),
        (np.ones((50, 3)), np.arange(50) % 2),
    ],
    ids=["3 bits", "5 of 4", "3 of 20", "chain", "cloud", "tight classes", "other labels", "constant"],
)
def test_different_cases_stay_apart(data):
    X, y = data
    assert len(set(find_copies(X, y))) == len(y)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=15))
def test_joined_groups_are_the_transitive_closure(pairs):
    first, second = np.array(pairs).T
    linked = (first[:, None] == first) | (second[:, None] == second)
    reachable = np.linalg.matrix_power(linked.astype(float), len(pairs)) > 0
    groups = joined(first, second)
    assert ((groups[:, None] == groups) == reachable).all()
