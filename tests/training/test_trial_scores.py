import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, r2_score

from metaal.envs import Settings
from metaal.envs.scenarios import draw_scenario
from metaal.targets.classification import hedged_predictions


def scenario_of(**settings):
    return draw_scenario(Settings.of(synthetic=0, vary=False, **settings).loaded(), np.random.default_rng(0))


def trial_score(scenario, n):
    return scenario.job.objective.trial_score(scenario.start(0).outcome_of(np.arange(n)), scenario.reward)


@pytest.mark.parametrize(
    ("reward", "metric"),
    [
        ("accuracy", accuracy_score),
        ("balanced_accuracy", balanced_accuracy_score),
        ("macro_f1", lambda *both: f1_score(*both, average="macro")),
    ],
)
def test_the_hedged_score_is_near_the_plain_one_and_leaves_junk_out(reward, metric):
    scenario = scenario_of(tasks="digits", learners="logistic", reward=reward, flaws={"junk": 1})
    pool, test = scenario.split.pool, scenario.split.test
    for n in (12, 200):
        rows = np.flatnonzero(~scenario.split.junk[:n])
        predicted = LogisticRegression(max_iter=300).fit(pool.X[rows], pool.y[rows]).predict(test.X)
        assert trial_score(scenario, n) == pytest.approx(metric(test.y, predicted), abs=0.015)


def test_a_regression_score_is_the_explained_spread():
    scenario = scenario_of(tasks="diabetes", task="regression", learners="linear")
    pool, test = scenario.split.pool, scenario.split.test
    predicted = Ridge().fit(pool.X[:40], pool.y[:40]).predict(test.X)
    assert trial_score(scenario, 40) == pytest.approx(1 - (1 - r2_score(test.y, predicted)) ** 0.5, abs=1e-4)


def test_only_torn_predictions_are_hedged():
    columns, shares = hedged_predictions(np.array([[0.1, 0.0, 0.9], [0.1, 0.45, 0.45], [0.98, 0.02, 0.0]]))
    assert columns.tolist() == [2, 1, 0, 0, 2, 1]
    assert shares.tolist() == [1, 0.5, 1, 0, 0.5, 0]
