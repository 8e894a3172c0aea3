import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from metaal import Loop, load_policy, select
from metaal.arrays import NO_ROWS
from metaal.features import LIMIT
from metaal.features.batch import Batch
from metaal.features.classes import CLASS_FEATURES
from metaal.features.classes.context import ClassShortlister
from metaal.features.classes.ensemble import ensemble
from metaal.features.classes.model_change import ModelChange, model_change
from metaal.features.classes.processes import NOISE, smooth_process
from metaal.features.gains import Coverage, Posterior
from metaal.features.shortlist import draw_shortlist, rank_open_rows


def loop_with_labels(X, y, n=30, learner="logistic"):
    loop = Loop(X, learner, "random")
    loop.tell(np.arange(n), y[:n])
    return loop


def context_of(blobs):
    return ClassShortlister(loop_with_labels(*blobs).pool(), 10, np.random.default_rng(0)).draw(NO_ROWS)


def columns(batch):
    return dict(zip(CLASS_FEATURES.names, batch.features.T.copy(), strict=True))


def test_uncertainty_follows_its_definitions(blobs):
    loop = loop_with_labels(*blobs)
    batch = Batch(loop.pool(), 10, np.random.default_rng(0))
    proba, named = np.sort(loop.predict_proba(blobs[0][batch.rows])), columns(batch)
    np.testing.assert_allclose(named["confidence"], proba[:, -1], atol=1e-5)
    np.testing.assert_allclose(named["margin"], proba[:, -1] - proba[:, -2], atol=1e-5)
    np.testing.assert_allclose(named["entropy"], entropy(proba, axis=1, base=3), atol=1e-5)
    assert (np.diff(named["margin_rank"]) > 0).all()


def test_variance_reduction_is_that_of_a_refitted_gaussian_process(blobs):
    context = context_of(blobs)
    process = smooth_process(context)
    posterior = Posterior(process.covariance, process.noise, np.stack([context.weights] * 2))
    posterior.pick(3)

    def variances(*slots):
        known = np.vstack([context.focused[context.labeled], context.focused[list(slots)]])
        fitted = GaussianProcessRegressor(RBF(0.5**0.5), alpha=NOISE, optimizer=None).fit(known, known[:, 0])
        return fitted.predict(context.focused[context.references], return_std=True)[1] ** 2

    for slot in (0, 7, 100):
        expected = np.delete(context.weights * (variances(3) - variances(3, slot)), slot).sum()
        assert posterior.gains[0, slot] == pytest.approx(expected, rel=0.01)


def test_the_second_opinion_knows_how_it_would_predict_each_label_if_that_were_left_out(blobs):
    context = context_of(blobs)
    member, targets = ensemble(context).smooth, np.eye(3)[context.y]
    process = GaussianProcessRegressor(RBF(0.5**0.5), alpha=NOISE, optimizer=None)
    means = cross_val_predict(process, context.focused[context.labeled], targets - targets.mean(0), cv=30)
    odds = np.maximum(means + targets.mean(0), 1e-3) ** 2
    np.testing.assert_allclose(member.left_out, odds / odds.sum(1, keepdims=True), atol=2e-3)


def test_teaching_follows_a_pick_as_if_it_were_measured_anew(blobs):
    context = context_of(blobs)
    followed = model_change(context)
    context.pick(5)
    anew = ModelChange(context)
    np.testing.assert_allclose(followed.on_doubtful_rows, anew.on_doubtful_rows, atol=1e-3)
    np.testing.assert_allclose(followed.at_the_boundary, anew.at_the_boundary, atol=1e-3)


def test_a_pick_makes_labels_of_its_class_less_scarce(blobs):
    loop = loop_with_labels(*blobs, n=9)
    batch = Batch(loop.pool(), 10, np.random.default_rng(0))
    classes, before = loop.predict(blobs[0][batch.rows]), columns(batch)["label_scarcity"]
    batch.pick(len(classes) - 1)
    fall = before - columns(batch)["label_scarcity"]
    assert fall[classes == classes[-1]].mean() > 2 * fall[classes != classes[-1]].mean() > 0


def test_a_curved_boundary_shows_as_curvature_and_regret():
    X = np.random.default_rng(0).normal(size=(600, 2))
    straight, curved = (
        columns(Batch(loop_with_labels(X, y, 100).pool(), 1, np.random.default_rng(0)))
        for y in (X[:, 0] > 0, np.hypot(*X.T) > 1.1)
    )
    for name in ("curvature", "regret"):
        assert curved[name][0] > straight[name][0] + 0.5


def test_coverage_gain_is_the_rise_in_mean_cover():
    rng = np.random.default_rng(0)
    points, weights = rng.normal(size=(30, 2)), rng.random((2, 30), np.float32)
    kernel = np.exp(-cdist(points, points, "sqeuclidean")).astype(np.float32)
    coverage = Coverage(kernel[:10].copy(), kernel[29].copy(), weights)
    coverage.pick(4)
    for slot in range(10):
        rise = kernel[[29, 4, slot]].max(0) - kernel[[29, 4]].max(0)
        np.testing.assert_allclose(
            coverage.gains[:, slot], np.delete(weights * rise, slot, 1).sum(1), atol=1e-5
        )


def test_the_weighted_shortlist_stands_for_the_pool():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(5000, 2))
    pool = loop_with_labels(X, X[:, 0] > 0).pool()
    shortlist = draw_shortlist(pool, rank_open_rows(pool, 10, rng), rng)
    truth, confidence = pool.proba(pool.open).max(1).mean(), shortlist.proba.max(1)
    assert shortlist.weights @ confidence == pytest.approx(truth, abs=0.015)
    assert confidence.mean() < truth - 0.03


def test_an_outlier_is_sparse_and_far(blobs):
    X, y = blobs[0][:100], blobs[1]
    X[99] += 40
    batch = Batch(loop_with_labels(X, y).pool(), 10, np.random.default_rng(0))
    named = columns(batch)
    assert batch.rows[named["outlier_score"].argmax()] == batch.rows[named["density"].argmin()] == 99


def test_units_and_offsets_of_the_columns_do_not_matter():
    X = np.random.default_rng(0).normal(size=(200, 3))
    first, second = (
        Batch(Loop(X * scale + offset).pool(), 5, np.random.default_rng(0)).features
        for scale, offset in (([1, 100, 1e4], 0), ([1e5, 1, 1e-3], [1e12, 0, 5]))
    )
    np.testing.assert_allclose(first, second, atol=0.01)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(st.integers(2, 200), st.integers(1, 600), st.integers(1, 40), st.floats(0, 0.99), st.integers(0, 99))
def test_features_are_finite_and_bounded_on_any_pool(n_rows, n_columns, n_classes, labeled_share, seed):
    rng = np.random.default_rng(seed)
    X = np.round(rng.standard_cauchy((n_rows, n_columns)), seed % 3 - 1)
    loop = loop_with_labels(
        X, rng.integers(n_classes, size=n_rows), int(labeled_share * n_rows), "quick_forest"
    )
    loop.reject(loop.pool().open[1 : seed % 4])
    batch = Batch(loop.pool(), min(3, loop.pool().n_open), rng)
    for _ in range(batch.size):
        assert (abs(batch.features) <= LIMIT).all()
        batch.pick(batch.open.argmax())
    assert len(set(batch.picked)) == batch.size


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("n_labels", [0, 1, 5])
def test_a_model_that_comes_with_one_class_of_labels_or_none_is_believed(n_labels, blobs):
    X, y = blobs
    model, labeled = LogisticRegression().fit(X, y), np.flatnonzero(y == 0)[:n_labels]
    seen = []

    def spy(pool, n, rng):
        seen.append(columns(Batch(pool, n, rng)))
        return load_policy("learned")(pool, n, rng)

    rows = select(X, 10, labeled=labeled, labels=y[labeled], model=model, strategy=spy)
    assert not seen[0]["disagreement"].any()
    confidence = model.predict_proba(X).max(1)
    assert confidence[rows].mean() < confidence.mean()
