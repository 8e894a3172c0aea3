"""Fixed situations whose observations are recorded in fixtures/observations.npz."""

import numpy as np
from scipy import sparse
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression

from metaal import Loop
from metaal.envs import AgentStrategy

SITUATIONS = ["no labels", "labels", "rejections", "sparse", "regression"]


class Recorder:
    """An agent that keeps what it is shown, and picks slots from all along the shortlist."""

    def __init__(self):
        self.seen = []

    def predict(self, observation, deterministic):
        self.seen.append(observation[::8].copy())
        return 11 * len(self.seen), None


def observations(situation):
    """Shape (picks, every eighth candidate, columns)."""
    # With rejections, the pool is so small that no row is left out of the shortlist for being like them.
    n_rows = 150 if situation == "rejections" else 500
    X, y = make_blobs(n_rows, n_features=6, centers=4, cluster_std=4, random_state=0)
    recorder = Recorder()
    if situation == "regression":
        loop = Loop(X, "linear", AgentStrategy(recorder), task="regression")
        y = X[:, 0] + y
    else:
        rows = sparse.csr_matrix(X * (X > 0)) if situation == "sparse" else X
        loop = Loop(rows, LogisticRegression(solver="newton-cg", tol=1e-10), AgentStrategy(recorder))
    if situation != "no labels":
        loop.tell(range(40), y[:40])
    if situation == "rejections":
        loop.reject(range(40, 46))
        loop.hold(range(46, 50))
    loop.ask(3)
    return np.array(recorder.seen)
