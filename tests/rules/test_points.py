import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist

from metaal.points import narrowed, similarity, squared_distances

FORMS = [np.asarray, sparse.csr_array, sparse.csr_matrix]


@pytest.mark.parametrize("form", FORMS)
def test_distances_and_similarities(form):
    left, right = np.split(np.random.default_rng(0).normal(size=(12, 5)).astype(np.float32), [4])
    expected, distances = cdist(left, right, "sqeuclidean"), squared_distances(form(left), form(right))
    assert np.allclose(similarity(distances, 3), np.exp(-expected / 3))
    assert np.allclose(distances, expected)


@pytest.mark.parametrize("form", FORMS)
def test_wide_rows_are_narrowed_with_their_distances_roughly_kept(form):
    wide = np.random.default_rng(0).exponential(size=(10, 3000))
    narrow = narrowed(form(wide))
    assert narrow.shape == (10, 512)
    assert np.allclose(pdist(narrow), pdist(wide), rtol=0.15)
    assert np.array_equal(narrowed(form(wide[:, :512])), wide[:, :512])
