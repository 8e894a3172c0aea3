import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree
from sklearn import metrics
from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from metaal.datasets import Dataset, split_dataset
from metaal.datasets.synthetic import synthetic_task
from metaal.datasets.variation import varied_classes
from metaal.learners.quick_forest import QuickForest
from metaal.learners.quick_logistic import QuickLogistic
from metaal.targets.classification import METRICS as CLASSIFICATION_METRICS

DIGITS = Dataset("digits", load_digits().data / 8, load_digits().target)


@given(st.integers(0, 10**6))
def test_made_up_and_varied_tasks_are_well_formed(seed):
    rng = np.random.default_rng(seed)
    for task in (synthetic_task(rng, 300), varied_classes(DIGITS, rng, 600)):
        assert np.isfinite(task.X).all()
        assert len(task.X) == len(task.y)
        assert len(np.bincount(task.y)) >= 2
        assert np.bincount(task.y).all()


def test_made_up_tasks_can_be_learned():
    tasks = [synthetic_task(np.random.default_rng(seed), 600) for seed in range(10)]
    scores = [(QuickForest().fit(t.X[:300], t.y[:300]).predict(t.X[300:]) == t.y[300:]).mean() for t in tasks]
    assert np.mean(scores) > np.mean([np.bincount(task.y).max() / 600 for task in tasks]) + 0.15


def test_pool_and_test_set_share_no_row():
    split = split_dataset(Dataset("numbered", np.arange(90.0)[:, None], np.arange(90) % 2), seed=0)
    assert (len(split.pool.X), len(split.test.X)) == (60, 30)
    assert sorted([*split.pool.X[:, 0], *split.test.X[:, 0]]) == list(range(90))


def test_each_flaw_harms_the_pool_and_spares_the_test_set():
    sound, junk, copies, noisy, rare = splits = [
        split_dataset(DIGITS, 0, flaw=flaw) for flaw in ("none", "junk", "copies", "noisy", "rare")
    ]
    assert all(
        (sound.test.X == split.test.X).all() and (split.test.y == sound.test.y).all() for split in splits
    )
    assert ((junk.pool.X != sound.pool.X).any(1) == junk.junk).all()
    assert 0.05 < junk.junk.mean() < 0.45
    assert (KDTree(copies.pool.X).query(copies.pool.X, 2)[0][:, 1] < 0.7).mean() > 0.9
    assert 0.03 < (noisy.pool.y != sound.pool.y).mean() < 0.3
    assert (np.bincount(rare.pool.y) < np.bincount(sound.pool.y) / 3).sum() == 5


def test_a_fingerprint_ignores_names_and_encodings_but_not_the_rows():
    assert Dataset("other", DIGITS.X[:, :3], 9 - DIGITS.y).fingerprint == DIGITS.fingerprint
    assert Dataset("digits", DIGITS.X[1:], DIGITS.y[1:]).fingerprint != DIGITS.fingerprint
    one, other = (Dataset("", DIGITS.X, y, "regression") for y in np.random.default_rng(0).random((2, 1797)))
    assert one.fingerprint != other.fingerprint


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 5)), min_size=1))
def test_metrics_agree_with_scikit_learn(pairs):
    labels = np.array(pairs).T
    expected = metrics.accuracy_score(*labels), metrics.balanced_accuracy_score(*labels)
    ours = [metric(*labels) for metric in CLASSIFICATION_METRICS.values()]
    assert ours == pytest.approx([*expected, metrics.f1_score(*labels, average="macro")])


@pytest.mark.parametrize("n_classes", [2, 10])
def test_the_quick_learners_agree_with_scikit_learn(n_classes):
    X, y, test, truth = DIGITS.X[:150], DIGITS.y[:150] % n_classes, DIGITS.X[150:], DIGITS.y[150:] % n_classes
    expected = LogisticRegression(tol=1e-8, max_iter=1000).fit(X, y).predict_proba(test)
    assert abs(QuickLogistic().fit(X, y).predict_proba(test) - expected).mean() < 0.01
    forest = RandomForestClassifier(100, random_state=0).fit(X, y).score(test, truth)
    assert (QuickForest(100).fit(X, y).predict(test) == truth).mean() == pytest.approx(forest, abs=0.03)
