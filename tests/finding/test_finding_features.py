import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from metaal import Loop
from metaal.features.batch import Batch

RNG = np.random.default_rng(0)
Y = (np.arange(120) % 8 == 0).astype(int)
X = RNG.normal(size=(120, 4)) + 2 * Y[:, None]
POINTS = (X - X.mean(0)) / np.sqrt(X.var(0).sum())
READ = np.arange(40)


def observed(loop, size=3):
    pool = loop.pool()
    batch = Batch(pool, size, np.random.default_rng(0))
    return batch, dict(zip(pool.features.names, batch.features.T, strict=True))


@pytest.fixture(scope="module")
def situation():
    loop = Loop(X, find=1)
    loop.tell(READ, Y[READ])
    batch, features = observed(loop)
    return loop, batch.rows, features


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-3)


def test_the_learners_features(situation):
    loop, rows, features = situation
    margins = loop.model.decision_function(X[rows])
    assert_close(features["relevance_rank"], -np.log(rankdata(-margins)) / 4)
    assert_close(features["relevance"], (margins - margins.mean()) / margins.std() / 4)
    assert_close(features["relevance_gap"], (margins - margins.max()) / margins.std() / 4)


def test_the_process_is_that_of_scikit_learn(situation):
    _, rows, features = situation
    process = GaussianProcessRegressor(Matern(2, nu=0.5), alpha=0.1, optimizer=None).fit(
        POINTS[READ], Y[READ]
    )
    mean, deviation = process.predict(POINTS[rows], return_std=True)
    assert_close(features["process_mean"], mean)
    assert_close(features["process_lead"], (mean - mean.mean()) / mean.std() / 4)
    assert_close(features["process_variance"], deviation**2)


def test_distances(situation):
    _, rows, features = situation
    to_read, among = cdist(POINTS[rows], POINTS[READ]), cdist(POINTS[rows], POINTS[rows])
    np.fill_diagonal(among, np.inf)
    to_relevant, approaches = to_read[:, Y[READ] == 1].min(1), np.maximum(to_read.min(1) - among, 0)
    assert_close(features["relevant_distance"], to_relevant / 2)
    assert_close(features["relevant_closeness"], (to_relevant.mean() - to_relevant) / to_relevant.std() / 4)
    assert_close(features["irrelevant_distance"], to_read[:, Y[READ] == 0].min(1) / 2)
    assert_close(features["center_distance"], np.log1p((POINTS[rows] ** 2).sum(1)) / 2)
    assert_close(features["density"], np.log1p(np.exp(-4 * among**2).sum(1)) / 4)
    assert_close(features["reach"], np.log1p(approaches.sum(1)) / 4)
    chances = features["process_mean"].clip(0.01, 1)
    assert_close(features["promising_reach"], np.log1p(10 * approaches @ chances) / 3)


def test_the_forest_and_the_situation(situation):
    _, rows, features = situation
    for name in ("forest_vote", "forest_rank"):
        assert Y[rows[np.argsort(-features[name])[:8]]].sum() >= 7
    names = ["has_ranking", "rows_found", "rows_read", "recent_yield", "sparse_rows", "novelty"]
    expected = [1, np.log(6) / 4, np.log(41) / 6, np.sqrt(3 / 30), 0, 0]
    assert_close([features[name][0] for name in names], expected)


def test_before_a_find_novelty_follows_the_rows_that_are_read_pending_and_picked():
    loop = Loop(X, find=1)
    loop.tell([1, 2], [0, 0])
    loop.hold([3])
    batch, features = observed(loop)
    batch.pick(0)
    expected = np.log1p(cdist(POINTS[batch.rows], POINTS[[1, 2, 3, batch.rows[0]]]).min(1))
    assert_close(features["novelty"], expected)
