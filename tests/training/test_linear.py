import numpy as np

from metaal.policies import Policy
from metaal.training.linear import linear_for_gains
from metaal.training.trials import group_sums


def test_the_weights_follow_the_gains_and_drop_a_useless_start():
    rng = np.random.default_rng(0)
    features = (rng.normal(size=(300, 48, 4)) * [1, 1, 10, 0]).astype(np.float32)
    members = rng.random((300, 32, 48)) < 0.125
    gains = group_sums(features @ [0, 2, -0.1, 0], members) + 5 * rng.normal(size=(300, 32))
    start = Policy.linear({"useless": 4, "good": 0, "bad": 0, "constant": 0})

    (term,) = linear_for_gains(start, [features, members, gains])

    assert np.allclose(np.array(term.weights) / term.weights[1], [0, 1, -0.05, 0], atol=0.03)
    assert term.weights[1] > 0
