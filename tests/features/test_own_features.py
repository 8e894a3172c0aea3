import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import Ridge

from metaal import Loop, MetaalError, Project, select
from metaal.envs import COLUMNS, AgentStrategy
from metaal.features.batch import Batch
from metaal.policies import Policy

X = np.random.default_rng(0).normal(size=(100, 3))
TABLE = pd.DataFrame(X, columns=list("abc")).assign(
    source=["Web", "mail ", "shop", None] * 25, sure=X[:, 0] * 50
)


def first_column(pool, rows):
    return pool.numbers(rows)[:, 0]


def test_a_policy_follows_a_feature_of_your_own_and_explains_by_it():
    policy, features = Policy.linear({"first": 1}), {"first": first_column}
    loop = pickle.loads(pickle.dumps(Loop(X, strategy=policy, features=features)))
    rows = loop.ask(5)
    assert rows.tolist() == np.argsort(-X[:, 0])[:5].tolist()
    assert loop.explain(rows[0]) == ["favored for its first"]
    assert select(X, 5, strategy=policy, features=features).tolist() == rows.tolist()


@given(st.lists(st.sampled_from(COLUMNS[:-1]), min_size=1, max_size=4, unique=True))
def test_any_subset_has_the_values_of_the_whole_set(names):
    loop = Loop(X, "quick_logistic")
    loop.tell(range(20), X[:20, 0] > 0)
    whole, part = (Batch(loop.pool(), 3, np.random.default_rng(0), some) for some in (None, names))
    for slot in (4, 9):
        np.testing.assert_array_equal(part.features, whole.features[:, [COLUMNS.index(n) for n in names]])
        whole.pick(slot)
        part.pick(slot)


def test_a_subset_skips_the_work_of_the_rest(monkeypatch):
    monkeypatch.setattr("metaal.features.classes.ensemble.QuickForest", None)
    loop = Loop(X, "logistic", Policy.linear({"margin": -1, "density": 1}))
    loop.tell(range(20), X[:20, 0] > 0)
    assert len(loop.ask(5)) == 5


def test_the_policy_sees_signals_and_the_learner_does_not():
    policy = Policy.linear({"signal:source=web": 1000, "signal:sure": 1})
    loop = Loop(TABLE, strategy=policy, signals=["source", "sure"])
    rows = loop.ask(3)
    assert rows.tolist() == TABLE[TABLE.source == "Web"].sure.nlargest(3).index.tolist()
    assert loop.data.matrix.shape[1] == 3
    loop.tell(range(20), X[:20, 0] > 0)
    np.testing.assert_array_equal(loop.predict(TABLE), loop.predict(TABLE[list("abc")]))


def test_an_agent_is_shown_the_features_that_it_was_trained_on():
    class Greedy:
        def predict(self, observation, deterministic):
            assert observation.shape == (128, 3)
            return np.where(observation[:, -1] > 0, observation[:, 1], -9).argmax(), None

    strategy = AgentStrategy(Greedy(), features=["margin", first_column])
    assert select(X, 2, strategy=strategy).tolist() == np.argsort(-X[:, 0])[:2].tolist()


def test_the_regressor_matters():
    y = X[:, 0] + np.sin(3 * X[:, 1])
    picks = [
        select(X, 10, labeled=range(30), labels=y[:30], model=model, task="regression", seed=0).tolist()
        for model in (Ridge().fit(X[:30], y[:30]), DummyRegressor().fit(X[:30], y[:30]))
    ]
    assert picks[0] != picks[1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"strategy": Policy.linear({"length": 1})}, "feature 'length'"),
        ({"strategy": Policy.linear({"signal:sure": 1})}, "signal 'sure', which is not given"),
        ({"strategy": Policy.linear({"signal:source": 1}), "signals": "source"}, "trained with numbers"),
        ({"signals": "sorce"}, "Did you mean 'source'"),
        ({"signals": {"short": [1, 2]}}, "each of the 100 rows"),
        ({"features": {"margin": first_column}}, "already is a feature called 'margin'"),
        ({"features": {"first": 3}}, "A feature is 3"),
        ({"features": ["margn"]}, "Did you mean 'margin'"),
        ({"cost": [1] * 7 + [0] * 93}, "cost of row 7 is 0"),
        ({"cost": "source"}, "cost of row 0 is 'Web'"),
    ],
)
def test_bad_options_are_refused_at_once(options, cause):
    with pytest.raises(MetaalError, match=cause):
        Loop(TABLE, **options)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda pool, rows: 1.0, "one number for each of the 100 rows"),
        (lambda pool, rows: np.where(rows == 7, np.nan, 1), "nan for row 7"),
    ],
)
def test_a_feature_that_misbehaves_is_named(function, cause):
    with pytest.raises(MetaalError, match=f"'mine'.*{cause}"):
        select(X, 1, strategy=Policy.linear({"mine": 1}), features={"mine": function})


def test_with_a_cost_the_default_policy_asks_for_cheap_rows(tmp_path):
    table = pd.DataFrame(X).add_prefix("x").assign(price=np.geomspace(1, 10, len(X)))
    loop = Loop(table, cost="price")
    project = Project.create(table, tmp_path / "priced.metaal", cost="price", audit=0)
    loop.tell(range(0, 100, 10), X[::10, 0] > 0)
    project.tell(range(0, 100, 10), X[::10, 0] > 0)
    for rows in (loop.ask(10), project.ask(10).index):
        assert table["price"][rows].mean() < 0.7 * table["price"].mean()
