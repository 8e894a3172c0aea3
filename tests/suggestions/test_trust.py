import numpy as np
import pytest
from scipy.optimize import check_grad
from sklearn.datasets import make_blobs

from metaal.datasets import Dataset
from metaal.datasets.made_up_suggestions import with_suggestions
from metaal.jobs import make_job
from metaal.learners.suggestions.trust import Clues, Trust


def simulated(n, rng):
    """Calibrated probabilities, and suggestions that are right for 90% of class 0 and 60% of class 1."""
    proba = rng.dirichlet([2, 2], n)
    y = (rng.random(n) < proba[:, 1]).astype(int)
    suggested = np.where(rng.random(n) < np.array([0.9, 0.6])[y], y, 1 - y)
    return Clues(suggested, proba, np.full((n, 2), 0.5)), y


def test_the_trust_model_learns_bayes_rule():
    rng = np.random.default_rng(0)
    trust, (clues, _) = Trust(*simulated(4000, rng)), simulated(200, rng)
    joint = clues.from_suggestions * np.array([[0.9, 0.4], [0.1, 0.6]])[clues.suggested]
    assert np.abs(trust.cautious_proba(clues) - joint / joint.sum(1, keepdims=True)).mean() < 0.03


def test_answers_shrink_the_doubt():
    rng = np.random.default_rng(0)
    clues = simulated(50, rng)[0]
    few, many = (Trust(*simulated(n, rng)) for n in (5, 500))
    assert (many.doubt(clues, many.logits(clues)) < few.doubt(clues, few.logits(clues)) / 2).all()


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    clues = Clues(rng.integers(-1, 3, 30), *rng.dirichlet([1, 1, 1], (2, 30)))
    y = rng.integers(3, size=30)
    trust = Trust(clues, y)
    loss, gradient = (lambda at, part=part: trust._loss(at, clues, y)[part] for part in (0, 1))
    assert check_grad(loss, gradient, rng.normal(size=len(trust.parameters)), epsilon=1e-3) < 0.05


@pytest.mark.parametrize("seed", range(8))
def test_made_up_suggestions_are_useful_but_flawed(seed):
    dataset = Dataset("blobs", *make_blobs(500, 5, centers=4, cluster_std=5, random_state=0))
    suggestions = with_suggestions(
        dataset, make_job(suggestions=True), np.random.default_rng(seed)
    ).suggestions
    is_given = suggestions >= 0
    assert 0.5 < np.mean(suggestions[is_given] == dataset.y[is_given]) < 0.99
