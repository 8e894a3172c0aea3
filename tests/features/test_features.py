import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.stats import entropy
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

from metaal import Loop
from metaal.features import FEATURES, LIMIT
from metaal.features.batch import Batch
from metaal.features.gains import Coverage, Posterior
from metaal.features.scene import NOISE, Scene
from metaal.features.shortlist import draw_shortlist, rank_open_rows


def loop_with_labels(X, y, n=30, learner="logistic"):
    loop = Loop(X, learner, "random")
    loop.tell(np.arange(n), y[:n])
    return loop


def columns(batch):
    return dict(zip(FEATURES, batch.features.T.copy(), strict=True))


def test_uncertainty_follows_its_definitions(blobs):
    loop = loop_with_labels(*blobs)
    batch = Batch(loop.pool(), 10, np.random.default_rng(0))
    proba, named = np.sort(loop.predict_proba(blobs[0][batch.rows])), columns(batch)
    np.testing.assert_allclose(named["confidence"], proba[:, -1], atol=1e-5)
    np.testing.assert_allclose(named["margin"], proba[:, -1] - proba[:, -2], atol=1e-5)
    np.testing.assert_allclose(named["entropy"], entropy(proba, axis=1, base=3), atol=1e-5)
    assert (np.diff(named["margin_rank"]) > 0).all()


def test_variance_reduction_is_that_of_a_refitted_gaussian_process(blobs):
    pool, rng = loop_with_labels(*blobs).pool(), np.random.default_rng(0)
    scene = Scene(pool, draw_shortlist(pool, rank_open_rows(pool, 10, rng), rng), pool.pending, rng)
    process = scene.smooth_process()
    posterior = Posterior(process.covariance, process.noise, np.stack([scene.weights] * 2))
    posterior.pick(3)

    def variances(*slots):
        known = np.vstack([scene.focused[scene.labeled], scene.focused[list(slots)]])
        fitted = GaussianProcessRegressor(RBF(0.5**0.5), alpha=NOISE, optimizer=None).fit(known, known[:, 0])
        return fitted.predict(scene.focused[scene.references], return_std=True)[1] ** 2

    for slot in (0, 7, 100):
        expected = np.delete(scene.weights * (variances(3) - variances(3, slot)), slot).sum()
        assert posterior.gains[0, slot] == pytest.approx(expected, rel=0.01)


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
