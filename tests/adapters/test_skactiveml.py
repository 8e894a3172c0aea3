import numpy as np
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

pytest.importorskip("skactiveml")
from skactiveml import pool as peers
from skactiveml.classifier import SklearnClassifier

import metaal
from metaal.adapters.skactiveml import FromSkactiveml, MetaalSampling

CLF = SklearnClassifier(LogisticRegression(), classes=[0, 1, 2])


@pytest.fixture
def known(data):
    return data[0], np.where(np.arange(150) < 20, data[1], np.nan)


@pytest.mark.parametrize("form", ["all", "rows", "labeled rows", "new rows"])
def test_margin_answers_as_uncertainty_sampling_does(known, form):
    candidates = {
        "all": None,
        "rows": np.arange(30, 150, 2),
        "labeled rows": np.arange(22),
        "new rows": known[0][50:] + 0.1,
    }[form]
    (ours, utilities), (theirs, their_utilities) = (
        strategy.query(*known, CLF, candidates=candidates, batch_size=5, return_utilities=True)
        for strategy in (MetaalSampling("margin"), peers.UncertaintySampling("margin_sampling"))
    )
    assert ours.tolist() == theirs.tolist() == np.nanargmax(utilities, 1).tolist()
    assert np.array_equal(np.isnan(utilities), np.isnan(their_utilities))


def test_the_learned_policy_runs_from_no_labels_with_named_classes(data):
    X, names = data[0], np.array(["cat", "dog", "owl"])[data[1]]
    clf = SklearnClassifier(LogisticRegression(), classes=["cat", "dog", "owl"], missing_label="?")
    strategy, y = MetaalSampling(missing_label="?", random_state=0), np.full(150, "?", names.dtype)
    for _ in range(4):
        rows = strategy.query(X, y, clf, batch_size=5)
        assert np.array_equal(rows, clone(strategy).query(X, y, clf, batch_size=5))
        y[rows] = names[rows]
    assert (y != "?").sum() == 20


def test_their_margin_picks_the_closest_calls_in_a_loop(data, closest_calls):
    X, y = data
    strategy = FromSkactiveml(peers.UncertaintySampling("margin_sampling"))
    loop = metaal.Loop(X, learner=LogisticRegression(), strategy=strategy)
    loop.tell(range(20), np.array(["cat", "dog", "owl"])[y[:20]])
    loop.reject(closest_calls[:1])
    assert set(loop.ask(5)) == set(closest_calls[1:6])


@pytest.mark.filterwarnings("error::UserWarning")
def test_their_strategies_enter_a_comparison(data):
    sampled = peers.SubSamplingWrapper(peers.UncertaintySampling(), max_candidates=30)
    strategies = [FromSkactiveml(each) for each in ("Badge", "CoreSet", sampled)]
    result = metaal.compare(data, strategies, learner="logistic", seeds=2, budget=20, progress=False)
    assert set(result.table.index) == {"Badge", "CoreSet", "SubSamplingWrapper", "random"}


def test_a_regression_strategy_gets_a_regressor(data):
    X, strategy = data[0], FromSkactiveml("GreedySamplingTarget")
    rows = metaal.select(X, 3, labeled=range(20), labels=X[:20, 0], strategy=strategy, task="regression")
    assert len(set(rows) - set(range(20))) == 3


def test_a_wrong_name_is_explained():
    with pytest.raises(metaal.MetaalError, match="Did you mean 'Badge'"):
        FromSkactiveml("badge")


def test_sample_weights_reach_the_classifier(known):
    weights = np.random.default_rng(0).exponential(size=150) ** 3
    ours, theirs = (
        strategy.query(*known, CLF, sample_weight=weights, batch_size=5).tolist()
        for strategy in (MetaalSampling("margin"), peers.UncertaintySampling("margin_sampling"))
    )
    assert ours == theirs != MetaalSampling("margin").query(*known, CLF, batch_size=5).tolist()


def test_a_missing_label_may_be_minus_one_in_both_directions(data, closest_calls):
    X, y = data[0], np.where(np.arange(150) < 20, data[1], -1)
    clf = SklearnClassifier(LogisticRegression(), classes=[0, 1, 2], missing_label=-1)
    assert set(MetaalSampling("margin", -1).query(X, y, clf, batch_size=5)) == set(closest_calls[:5])
    assert (MetaalSampling(missing_label=-1).query(X, y, clf, batch_size=5) >= 20).all()
    theirs = peers.UncertaintySampling("margin_sampling", missing_label=-1)
    for strategy in (FromSkactiveml(theirs), FromSkactiveml(theirs, clf=clf)):
        loop = metaal.Loop(X, learner=LogisticRegression(), strategy=strategy)
        loop.tell(range(20), y[:20])
        assert set(loop.ask(5)) == set(closest_calls[:5])
