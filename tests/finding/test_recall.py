from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import nchypergeom_wallenius

from metaal.objectives import recall
from metaal.objectives.recall import STOPS, Reading


def asked_for(relevant, n_unread, n_skipped=0):
    return Reading(np.array(relevant, bool), np.ones(len(relevant), bool), n_unread, n_skipped)


def brute_force_p(relevant, n_unread, missed):
    """Every stretch that ends with the last answer, by counting the ways to draw it."""
    chances = [1.0]
    for length in range(1, len(relevant) + 1):
        hits, urn = sum(relevant[-length:]), n_unread + length
        ways = sum(comb(hits + missed, k) * comb(urn - hits - missed, length - k) for k in range(hits + 1))
        chances.append(ways / comb(urn, length))
    return min(chances)


@given(st.lists(st.booleans(), max_size=40), st.integers(5, 60), st.integers(1, 5))
def test_the_hypergeometric_p_value_equals_a_count_of_the_draws(relevant, n_unread, missed):
    p = recall.hypergeometric(asked_for(relevant, n_unread), missed)
    assert p == pytest.approx(brute_force_p(relevant, n_unread, missed))


def test_the_biased_urn_is_near_wallenius():
    p = recall.biased_urn(asked_for([1] * 20 + [0] * 600, 1400), 3, bias=2.5)
    assert p == pytest.approx(nchypergeom_wallenius.cdf(0, 2000, 3, 600, 2.5), rel=0.02)


@pytest.mark.parametrize("stop", STOPS)
@given(
    relevant=st.lists(st.booleans(), max_size=40),
    dry=st.integers(0, 300),
    n_unread=st.integers(0, 200),
    n_skipped=st.integers(0, 3),
    target=st.sampled_from([0.5, 0.8, 0.95, 1]),
)
def test_a_target_is_reached_just_when_the_bound_is_there(stop, relevant, dry, n_unread, n_skipped, target):
    reading = asked_for(relevant + [False] * dry, n_unread, n_skipped)
    bound = recall.lower_bound(reading, STOPS[stop])
    assert recall.is_reached(reading, STOPS[stop], target) == (bound >= target)
    assert reading.found / max(reading.found + n_unread + n_skipped, 1) <= bound <= 1


@pytest.mark.parametrize("bias", [1, 3, 10])
def test_the_calibrated_stop_keeps_its_promise_for_rankings_of_any_skill(bias):
    rng, outcomes, shares = np.random.default_rng(bias), [], []
    for _ in range(100):
        is_relevant = np.arange(1000) < 40
        order = is_relevant[np.argsort(rng.exponential(size=1000) / np.where(is_relevant, bias, 1))]
        readings = (asked_for(order[:n], 1000 - n) for n in range(25, 1001, 25))
        last = next(one for one in readings if recall.is_reached(one, recall.calibrated, 0.95))
        outcomes.append(last.found >= 38)
        shares.append(len(last.relevant) / 1000)
    assert np.mean(outcomes) >= 0.95
    assert np.mean(shares) < {1: 1, 3: 0.95, 10: 0.65}[bias]


@pytest.mark.parametrize("stop", STOPS)
def test_irrelevant_rows_that_nobody_asked_for_show_nothing(stop):
    relevant = np.arange(900) < 40
    adopted = Reading(relevant, np.zeros(900, bool), 100)
    assert recall.is_reached(asked_for(relevant, 100), STOPS[stop], 0.95)
    assert recall.lower_bound(adopted, STOPS[stop]) == pytest.approx(40 / 140)


@pytest.mark.parametrize("stop", STOPS)
def test_relevant_rows_found_by_search_end_the_dry_stretch(stop):
    relevant = np.r_[np.arange(900) < 40, [True] * 6]
    assert not recall.is_reached(Reading(relevant, np.arange(906) < 900, 300), STOPS[stop], 0.95)
    assert recall.is_reached(asked_for(relevant[:900], 306), STOPS[stop], 0.95)


def test_the_calibrated_stop_waits_for_a_late_burst_to_end():
    relevant = np.r_[np.arange(900) < 40, [True] * 3]
    assert not recall.is_reached(asked_for(relevant, 600), recall.calibrated, 0.95)
    assert recall.is_reached(asked_for(np.r_[relevant, [False] * 100], 500), recall.calibrated, 0.95)


def test_rows_that_came_labeled_are_no_credit_to_the_ranking():
    relevant = np.arange(500) < 40
    assert asked_for(relevant, 500).lift > 3
    assert Reading(relevant, ~relevant, 500).lift == 1
