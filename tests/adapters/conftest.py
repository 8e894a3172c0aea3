import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression


@pytest.fixture(scope="package")
def data():
    """The first 20 rows count as labeled."""
    return make_classification(150, 8, n_informative=5, n_classes=3, random_state=0)


@pytest.fixture(scope="package")
def closest_calls(data):
    """The unlabeled rows, from the smallest margin to the largest."""
    X, y = data
    proba = np.sort(LogisticRegression().fit(X[:20], y[:20]).predict_proba(X[20:]))
    return 20 + np.argsort(proba[:, -1] - proba[:, -2])
