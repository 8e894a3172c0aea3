import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score, r2_score

from metaal.envs import Settings
from metaal.envs.jobs import draw_job, with_loaded_tasks
from metaal.training.refits import Refits, hedged_predictions


def job_of(**settings):
    return draw_job(
        with_loaded_tasks(Settings.of(synthetic=0, vary=False, **settings)), np.random.default_rng(0)
    )


@pytest.mark.parametrize(
    ("reward", "metric"),
    [
        ("accuracy", accuracy_score),
        ("balanced_accuracy", balanced_accuracy_score),
        ("macro_f1", lambda *both: f1_score(*both, average="macro")),
    ],
)
def test_the_hedged_score_is_near_the_plain_one_and_leaves_junk_out(reward, metric):
    job = job_of(tasks="digits", learners="logistic", reward=reward, flaws={"junk": 1})
    split = job.split
    for n in (12, 200):
        rows = np.flatnonzero(~split.junk[:n])
        predicted = LogisticRegression(max_iter=300).fit(split.pool.X[rows], split.pool.y[rows]).predict(split.test.X)
        assert Refits(job, 0).score(np.arange(n)) == pytest.approx(metric(split.test.y, predicted), abs=0.015)


def test_a_regression_score_is_the_explained_spread():
    job = job_of(tasks="diabetes", task="regression", learners="linear")
    predicted = Ridge().fit(job.split.pool.X[:40], job.split.pool.y[:40]).predict(job.split.test.X)
    assert Refits(job, 0).score(np.arange(40)) == pytest.approx(
        1 - (1 - r2_score(job.split.test.y, predicted)) ** 0.5, abs=1e-4
    )


def test_only_torn_predictions_are_hedged():
    columns, shares = hedged_predictions(np.array([[0.1, 0.0, 0.9], [0.1, 0.45, 0.45], [0.98, 0.02, 0.0]]))
    assert columns.tolist() == [2, 1, 0, 0, 2, 1]
    assert shares.tolist() == [1, 0.5, 1, 0, 0.5, 0]
