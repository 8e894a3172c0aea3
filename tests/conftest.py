import os

# Before numpy loads: on small arrays, threads only fight with the other test processes.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture
def blobs():
    """300 rows in three overlapping classes."""
    from sklearn.datasets import make_blobs

    return make_blobs(300, n_features=4, centers=3, cluster_std=3, random_state=0)
