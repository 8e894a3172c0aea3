import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

pytest.importorskip("small_text")
import small_text

from metaal.adapters.small_text import MetaalSampling

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:small_text")


def started(data, strategy):
    X, y = data
    dataset = small_text.SklearnDataset(sparse.csr_matrix(X), y, target_labels=np.arange(3))
    factory = small_text.SklearnClassifierFactory(LogisticRegression(), 3)
    learner = small_text.PoolBasedActiveLearner(factory, strategy, dataset)
    learner.initialize_data(np.arange(20)[::-1], y[:20][::-1])
    return learner


def test_margin_picks_what_breaking_ties_picks(data, closest_calls):
    ours, theirs = (
        started(data, each).query(5) for each in (MetaalSampling("margin"), small_text.BreakingTies())
    )
    assert set(ours) == set(theirs) == set(closest_calls[:5])


def test_the_learned_policy_runs_a_whole_loop_and_leaves_ignored_rows_alone(data):
    learner, asked = started(data, MetaalSampling(seed=0)), []
    learner.ignore_sample_at(3)
    for _ in range(13):
        asked.extend(learner.query(10))
        learner.update(data[1][asked[-10:]])
    assert sorted(asked) == list(range(20, 150))
    with pytest.raises(small_text.EmptyPoolException):
        learner.query(1)


def test_a_classifier_that_embeds_supplies_the_features(data):
    learner = started(data, MetaalSampling("coreset", seed=0))
    embeddings = np.zeros((150, 2))
    embeddings[77] = 9
    learner.classifier.embed = lambda dataset, return_proba: (embeddings, np.full((150, 3), 1 / 3))
    assert learner.query(1).tolist() == [77]


def test_labels_may_be_tags(data):
    X, tags = data[0], sparse.csr_matrix(data[0][:, :3] > 0, dtype=int)
    dataset = small_text.SklearnDataset(X, tags, target_labels=np.arange(3))
    factory = small_text.SklearnClassifierFactory(LogisticRegression(), 3, kwargs={"multi_label": True})
    learner = small_text.PoolBasedActiveLearner(factory, MetaalSampling(seed=0), dataset)
    learner.initialize_data(np.arange(20), tags[:20])
    assert len(set(learner.query(5)) - set(range(20))) == 5
