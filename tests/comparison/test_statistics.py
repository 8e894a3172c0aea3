import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from metaal.comparison.statistics import holm, interval, labels_to_reach, outcomes, p_values


@pytest.mark.parametrize("units", [2, 3, 5, 10, 30])
def test_intervals_cover_the_true_mean_95_times_in_100(units):
    low, high = interval(np.random.default_rng(0).normal(1, 3, (units, 800)))
    assert np.mean((low < 1) & (high > 1)) == pytest.approx(0.95, abs=0.03)


def test_with_many_units_the_interval_is_the_percentile_bootstrap():
    values = np.random.default_rng(0).exponential(size=300)
    reference = stats.bootstrap([values], np.mean, method="percentile", n_resamples=4000).confidence_interval
    assert interval(values) == pytest.approx(tuple(reference), abs=0.02)


def test_p_values_are_those_of_the_paired_t_test():
    first, second = np.random.default_rng(0).normal(size=(2, 7, 5))
    assert p_values(first - second) == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_rounding_is_no_evidence():
    assert p_values(np.full((5, 1), 1e-16)) == pytest.approx(1)
    assert outcomes(np.full((3, 5, 1), 1e-16)).tolist() == [[0]] * 3


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=8), st.floats(0.001, 0.5))
def test_holm_rejects_what_the_step_down_procedure_rejects(p, level):
    rejected = set()
    for step, test in enumerate(np.argsort(p)):
        if p[test] * (len(p) - step) >= level:
            break
        rejected.add(test)
    assert set(np.flatnonzero(holm(np.array(p)) < level)) == rejected


def test_a_dataset_is_won_only_beyond_the_noise_of_its_seeds():
    differences = np.array([[1.0, 1.1, 0.9], [3, -2, 1], [-1, -1.1, -0.9]])[..., None]
    assert outcomes(differences).ravel().tolist() == [1, 0, -1]
    assert outcomes(differences[[1]]).ravel().tolist() == [1, -1, 1]


@pytest.mark.parametrize(("target", "labels"), [(0.1, 10), (0.6, 15), (0.7, 20), (0.75, 35), (0.95, np.nan)])
def test_labels_to_reach_is_the_first_crossing(target, labels):
    found = labels_to_reach(np.array([10, 20, 30, 40]), np.array([0.5, 0.7, 0.6, 0.9]), target)
    assert found == pytest.approx(labels, nan_ok=True)
