import numpy as np
import pytest

from metaal.jobs import make_job
from metaal.testing import check_strategy

JOBS = [make_job("classification"), make_job("regression")]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("task", "name"), [(job.name, name) for job in JOBS for name in [*job.policies, *job.rules]]
)
def test_every_rule_keeps_the_contract(task, name):
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    # With a forest the disagreement rules need no refits, which would be most of this test's time.
    forest = ExtraTreesRegressor if task == "regression" else ExtraTreesClassifier
    uses_members = name in ("committee", "mc_entropy", "bald")
    check_strategy(name, task, learner=forest(3, random_state=0) if uses_members else None)


def changes_the_data(pool, n, rng):
    pool.data.matrix[0, 0] += 1
    return pool.open[:n]


@pytest.mark.parametrize(
    ("strategy", "complaint"),
    [
        (lambda pool, n, rng: np.arange(n), "distinct rows"),
        (lambda pool, n, rng: np.random.default_rng().permutation(pool.open)[:n], "same seed"),
        (lambda pool, n, rng: pool.open[pool.proba(pool.open).max(1).argsort()[:n]], "no labels.*no model"),
        (changes_the_data, "changed X"),
    ],
)
def test_a_broken_strategy_is_told_what_it_broke(strategy, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_strategy(strategy)
