"""The features over parts, and `select` with a user's own parts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import metaal
from metaal import MetaalError
from metaal.features.batch import Batch
from metaal.features.parts import PART_FEATURES
from metaal.parts import Parts

NAMES = PART_FEATURES.names
SURE, TORN, RARE = [0.98, 0.01, 0.01], [0.5, 0.49, 0.01], [0.5, 0.01, 0.49]


def features_of(X, proba, picks=(), **options):
    """A table with a line for each candidate, by row number."""
    tables = []

    def watch(pool, n, rng):
        batch = Batch(pool, len(picks) + 1, rng, NAMES)
        for row in picks:
            batch.pick(batch.rows.tolist().index(row))
        tables.append(pd.DataFrame(batch.features, batch.rows, NAMES))
        return batch.rows[:1]

    metaal.select(X, 1, proba=proba, strategy=watch, seed=0, **options)
    return tables[0]


@pytest.fixture
def scattered():
    return np.random.default_rng(0).normal(size=(40, 4))


@given(st.lists(st.integers(0, 4), min_size=1, max_size=6))
def test_parts_are_summed_and_taken_row_by_row(lengths):
    rows = [np.random.default_rng(row).random((length, 2)) for row, length in enumerate(lengths)]
    parts = Parts(np.concatenate(rows), np.array(lengths))
    assert np.allclose(parts.sums(parts.proba), [row.sum(0) for row in rows])
    assert np.allclose(parts.maxima(parts.proba[:, 0]), [row[:, 0].max(initial=0) for row in rows])
    assert np.allclose(parts.presence(), [1 - (1 - row).prod(0) for row in rows], atol=1e-5)
    assert np.array_equal(parts.take(np.arange(len(rows))[::-1]).proba, np.concatenate(rows[::-1]))


def test_doubt_adds_up_over_parts_and_is_divided_by_the_cost(scattered):
    proba = [[TORN], [TORN, TORN], [TORN, TORN], *[[SURE]] * 37]
    table = features_of(scattered, proba, cost=[1, 1, 2, *[1] * 37])
    for name in ("doubt", "scarce_doubt", "close_calls"):
        assert table[name][1] - table[name][0] == pytest.approx(np.log(2), abs=0.01)
        assert table[name][2] == pytest.approx(table[name][0])
    assert table.closest_call[[0, 3]].tolist() == pytest.approx([1, 4 * 0.98 * 0.02])


def test_a_class_with_few_labels_counts_for_more_until_it_is_picked(scattered):
    proba = [[TORN], *[[RARE]] * 6, *[[[0.5, 0.5, 0]]] * 33]
    before, after = (features_of(scattered, proba, picks, labeled=range(20, 40)) for picks in ([], [2, 3, 4]))
    assert before.scarce_doubt[1] > before.scarce_doubt[0]
    for name in ("scarce_parts", "rarest_part", "lagging_parts"):
        assert before[name][1] - before[name][0] > after[name][1] - after[name][0] > 0
    assert before.imbalance[0] == pytest.approx(np.log([11, 11, 1]).std())
    assert (before.position[0], after.position[0]) == pytest.approx((0, 0.15))
    assert before.labels[0] == pytest.approx(np.log(3) / 2)


def test_a_crowd_is_worth_a_label_until_it_has_one(scattered):
    X = np.r_[scattered[:30] / 20, 3 * np.sign(scattered[30:])]
    fresh, picked = (features_of(X, [[TORN]] * 40, picks) for picks in ([], [0]))
    labeled, pending = (features_of(X, [[TORN]] * 40, **{state: [0]}) for state in ("labeled", "pending"))
    for name in ("variance_reduction", "matched_reduction", "density"):
        assert fresh[name][1] > fresh[name][35] + 1
    for later in (picked, labeled, pending):
        assert later.variance[1] < fresh.variance[1] - 1
        assert later.variance_reduction[35] > fresh.variance_reduction[35]
    assert picked.redundancy[1] > 1.5 > 0.5 > picked.redundancy[35]


def test_a_label_teaches_most_about_rows_in_doubt_about_the_same_class(scattered):
    scattered[1] = scattered[0] + 0.01
    table = features_of(scattered, [[RARE], *[[TORN]] * 39])
    assert table.variance_reduction[0] == pytest.approx(table.variance_reduction[1], abs=0.1)
    assert table.matched_reduction[0] < table.matched_reduction[1] - 0.3


def test_rows_like_the_rejected_are_marked(scattered):
    scattered[:10] += 8
    table = features_of(scattered, [[TORN]] * 40, rejected=range(5), labeled=range(35, 40))
    assert table.rejected_likeness[7] > 0.5 > table.rejected_likeness[20]


@given(st.lists(st.integers(0, 7), min_size=1, max_size=12), st.integers(1, 4), st.booleans())
def test_every_feature_is_finite_for_any_number_of_lines(lengths, width, is_certain):
    rng = np.random.default_rng(0)
    proba = [rng.random((length, width)).round(0 if is_certain else 3) for length in lengths]
    table = features_of(rng.normal(size=(len(lengths), 2)), proba, [0][: len(lengths) - 1])
    assert np.isfinite(table.to_numpy()).all()


@pytest.mark.parametrize("strategy", ["learned", "mnlp", "token_entropy", "summed_uncertainty"])
@pytest.mark.parametrize("form", [np.array, list])
def test_select_asks_for_the_rows_whose_boxes_are_in_doubt(scattered, strategy, form):
    proba = [form([SURE] * (row % 3)) for row in range(40)]
    proba[5], proba[9] = form([TORN, SURE, RARE]), form([TORN, RARE])
    assert set(metaal.select(scattered, 2, proba=proba, strategy=strategy, labeled=[1, 2], seed=0)) == {5, 9}


def test_select_takes_one_confidence_for_each_box(scattered):
    proba = [np.array([0.99] * (row % 3)) for row in range(40)]
    proba[7] = np.array([0.5, 0.6])
    assert metaal.select(scattered, 1, proba=proba, seed=0).tolist() == [7]


def test_copies_of_a_doubtful_row_are_asked_for_once(scattered):
    scattered[:20] = scattered[0]
    asked = metaal.select(scattered, 5, proba=[[TORN]] * 20 + [[SURE]] * 20, seed=0)
    assert (asked < 20).sum() == 1


def test_every_form_of_tag_probabilities_gives_the_same_rows(scattered):
    proba = np.random.default_rng(1).random((40, 3)).round(2)
    pairs = np.stack([1 - proba, proba], axis=2)
    forms = [
        proba,
        proba.tolist(),
        pd.DataFrame(proba, columns=list("abc")),
        pairs,
        list(pairs.swapaxes(0, 1)),
    ]
    asked = {tuple(metaal.select(scattered, 4, proba=form, task="multilabel", seed=0)) for form in forms}
    assert len(asked) == 1


@pytest.mark.parametrize(
    ("lines", "complaint"),
    [
        ([[2.0, -1, 0]], "holds 2 for row 3.*softmax"),
        ([[np.nan, 0, 0]], "holds nan for row 3"),
        ([[0.5, 0.5]], "2 columns for row 3, but 3 for row 0"),
        ([["a", "b", "c"]], "row 3 is not an array of numbers"),
        ([[SURE]], r"row 3 has shape \(1, 1, 3\)"),
    ],
)
def test_bad_probabilities_are_refused_by_their_row(lines, complaint):
    with pytest.raises(MetaalError, match=complaint):
        metaal.select(np.eye(4), 1, proba=[[SURE]] * 3 + [lines])


def test_every_feature_is_documented_as_it_is_defined():
    text = (Path(__file__).parents[2] / "docs/entities.md").read_text("utf-8")
    assert [name for name in NAMES if f"`{name}` | {PART_FEATURES.feature(name).meaning}" not in text] == []
