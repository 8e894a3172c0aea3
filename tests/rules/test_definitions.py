"""Each rule against scikit-activeml's, or against its definition written out naively."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import make_blobs, make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC

from metaal import MetaalError, select
from metaal.jobs import make_job
from metaal.points import Points
from metaal.rules import clusters, density, gradients, hybrids
from metaal.rules.choosing import draw, highest

L = 20
X, Y = make_classification(150, 6, n_informative=5, n_redundant=0, n_classes=3, random_state=1)
TARGET = np.sin(X[:, 0]) + X[:, 1]
LOGISTIC = LogisticRegression().fit(X[:L], Y[:L])
PROBA = LOGISTIC.predict_proba(X)
DOUBT = 1 - np.diff(np.sort(PROBA)[:, -2:])[:, 0]


def pick(name, n=8, X=X, y=Y, labeled=L, model=LOGISTIC, seed=0, **more):
    return select(
        X, n, labeled=range(labeled), labels=y[:labeled], model=model, strategy=name, seed=seed, **more
    ).tolist()


def peer(name, *args, X=X, y=Y, labeled=L, n=8, **models):
    """The peer's picks, and its utilities for each pick."""
    strategies = pytest.importorskip("skactiveml.pool")
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.regressor import SklearnRegressor

    given = {}
    for key, model in models.items():
        wrapped = SklearnRegressor(model) if y is TARGET else SklearnClassifier(model, classes=model.classes_)
        given = {key: wrapped, f"fit_{key}": False}
    known = np.where(np.arange(len(y)) < labeled, y, np.nan)
    strategy = getattr(strategies, name)(*args, random_state=0)
    rows, utilities = strategy.query(X, known, batch_size=n, return_utilities=True, **given)
    return list(rows), utilities


def script_draws(monkeypatch, module, rows):
    """Make a rule's draws give `rows`. Returns a list that fills with the chances of each draw."""
    chances, rows = [], iter(rows)

    def scripted(weights, picked, rng):
        weights[picked] = 0
        chances.append(weights / weights.sum())
        return next(rows) - L

    monkeypatch.setattr(module, "draw", scripted)
    return chances


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("least_confidence", "least_confident"), ("margin", "margin_sampling"), ("entropy", "entropy")],
)
def test_uncertainty(ours, theirs):
    assert pick(ours) == peer("UncertaintySampling", theirs, clf=LOGISTIC)[0]


@pytest.mark.parametrize("scale", [1, 1e6])
def test_margin_ranks_by_decision_scores_however_large(scale):
    for y in (Y % 2, Y):
        model = LinearSVC().fit(X[:L], y[:L])
        model.coef_ *= scale
        scores = model.decision_function(X[L:])
        margins = abs(scores) if scores.ndim == 1 else np.diff(np.sort(scores)[:, -2:])[:, 0]
        assert pick("margin", 130, y=y, model=model) == list(L + np.argsort(margins))


def test_power_margin_draws_in_proportion_to_doubt():
    proba = np.array([[0.5, 0.5], [0.75, 0.25], [0.25, 0.75], [1, 0]])
    firsts = [select(X[:4], 1, proba=proba, strategy="power_margin", seed=seed)[0] for seed in range(600)]
    assert np.allclose(np.bincount(firsts, minlength=4) / 600, [0.5, 0.25, 0.25, 0], atol=0.05)


def test_density_margin():
    squared = cdist(X[L:], X[L:], "sqeuclidean")
    scores = DOUBT[L:] * np.exp(-squared / squared.mean()).mean(1)
    assert pick("density_margin") == list(L + np.argsort(-scores)[:8])


@pytest.mark.parametrize("width", [1, 2, 30])
def test_density_margin_counts_every_row_of_a_large_pool(width):
    rng = np.random.default_rng(width)
    rows, chances = rng.exponential(size=(2500, width)), rng.integers(11, size=2500) / 10
    squared = cdist(rows, rows, "sqeuclidean")
    scores = (1 - abs(2 * chances - 1)) * np.exp(-squared / squared.mean()).mean(1)
    picked = select(rows, 40, proba=np.c_[chances, 1 - chances], strategy="density_margin")
    assert np.allclose(scores[picked], np.sort(scores)[::-1][:40], rtol=1e-6)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 40), st.integers(1, 8), st.integers(0, 4), st.booleans(), st.integers(0, 1000))
def test_no_density_exceeds_its_bound(n_rows, width, tails, is_sparse, seed):
    rows = np.random.default_rng(seed).normal(size=(n_rows, width)).round(1) ** tails
    points = Points.of(sparse.csr_array(rows) if is_sparse else rows)
    radius = 2 * rows.var(0).sum().round(6) or 1
    exact = np.exp(-cdist(rows, rows, "sqeuclidean") / radius).mean(1)
    assert (exact <= density._density_bounds(points, radius)).all()


def test_disagreement_within_a_forest():
    forest = RandomForestClassifier(15, min_samples_leaf=2, random_state=0).fit(X[:L], Y[:L])
    assert pick("bald", model=forest) == peer("GreedyBALD", ensemble=forest)[0]
    for name, (rows, utilities) in {
        "mc_entropy": peer("UncertaintySampling", "entropy", clf=forest),
        "committee": peer("QueryByCommittee", "vote_entropy", ensemble=forest),
    }.items():
        assert np.allclose(utilities[0, pick(name, model=forest)], utilities[0, rows])  # Some rows tie.


def test_regression_committee():
    forest = RandomForestRegressor(15, random_state=0).fit(X[:L], TARGET[:L])
    ours = pick("committee", y=TARGET, model=forest, task="regression")
    assert ours == peer("QueryByCommittee", y=TARGET, ensemble=forest)[0]


def test_coreset():
    assert pick("coreset", 30) == peer("CoreSet", n=30)[0]


def test_greedy():
    ridge = Ridge().fit(X[:L], TARGET[:L])
    ours = pick("greedy", 20, y=TARGET, model=ridge, task="regression")
    assert ours == peer("GreedySamplingTarget", y=TARGET, n=20, reg=ridge)[0]
    cold = pick("greedy", y=TARGET, labeled=0, model=None, task="regression")
    assert cold == peer("GreedySamplingX", y=TARGET, labeled=0)[0]


@pytest.mark.parametrize("labeled", [0, L])
def test_lcmd(labeled):
    centers = list(range(labeled)) or [np.linalg.norm(X - X.mean(0), axis=1).argmax()]
    while len(centers) < labeled + 12:
        squared = cdist(X, X[centers], "sqeuclidean")
        cluster, gap = squared.argmin(1), squared.min(1)
        centers.append(np.argmax(gap * (cluster == np.bincount(cluster, gap).argmax())))
    assert pick("lcmd", 12, y=TARGET, labeled=labeled, model=None, task="regression") == centers[labeled:]


BLOBS, BLOB = make_blobs([40, 35, 30, 25, 20], 4, cluster_std=0.3, shuffle=False, random_state=0)


@pytest.mark.parametrize("labeled", [0, 1])
def test_typiclust_and_kmeans(labeled):
    given = {"n": 5 - labeled, "X": BLOBS, "y": BLOB, "labeled": labeled}
    assert pick("typiclust", model=None, **given) == peer("TypiClust", **given)[0]
    centers = [BLOBS[blob == BLOB].mean(0) for blob in range(labeled, 5)]
    assert pick("kmeans", model=None, **given) == list(cdist(centers, BLOBS).argmin(1))


def test_typiclust_and_kmeans_see_every_row_of_a_large_cluster():
    rows = np.random.default_rng(0).normal(size=(12_000, 4))
    spans = KDTree(rows).query(rows, 6)[0].sum(1)
    assert select(rows, 1, strategy="typiclust", seed=0) == spans.argmin()
    assert select(rows, 1, strategy="kmeans", seed=0) == cdist([rows.mean(0)], rows).argmin()


@pytest.mark.parametrize(
    ("name", "n_rows"),
    [("uherding", 100_001), ("typiclust", 100_001), ("tcm", 100_001), ("density_margin", 1_000_001)],
)
def test_a_rule_refuses_more_pairs_than_its_limit(name, n_rows):
    even = np.broadcast_to(0.5, (n_rows, 2))
    with pytest.raises(MetaalError, match=f'{name}.*limit is {n_rows - 1:,}.*Use the strategy "learned"'):
        select(even, 1, proba=even, strategy=name)


def test_one_cluster_over_the_limit_is_refused_too(monkeypatch):
    monkeypatch.setattr(clusters, "MAX_CLUSTER_ROWS", 35)
    with pytest.raises(MetaalError, match="here are 40"):
        select(BLOBS, 5, strategy="typiclust", seed=0)


def test_tcm_turns_to_margin_at_three_labels_per_class():
    assert pick("tcm", labeled=8) == pick("typiclust", labeled=8) != pick("margin", labeled=8)
    assert pick("tcm", labeled=9) == pick("margin", labeled=9)


def test_badge(monkeypatch):
    rows, utilities = peer("Badge", clf=LOGISTIC)
    chances = script_draws(monkeypatch, gradients, rows[1:])
    assert pick("badge") == rows
    full = ((PROBA - np.eye(3)[PROBA.argmax(1)])[:, :, None] * X[:, None]).reshape(len(X), -1)[L:]
    for step, ours in enumerate(chances, 1):
        gaps = cdist(full, full[np.array(rows[:step]) - L], "sqeuclidean").min(1)
        assert np.allclose(ours, gaps / gaps.sum(), atol=1e-6)
        # Unlike the paper, the peer caps each weight at the gradient's own squared norm.
        capped = np.minimum(gaps, np.square(full).sum(1))
        assert np.allclose(np.nan_to_num(utilities[step, L:]), capped / capped.sum())


def test_falcun(monkeypatch):
    rows, utilities = peer("Falcun", clf=LOGISTIC)
    chances = script_draws(monkeypatch, hybrids, rows)
    pick("falcun")
    assert np.allclose(chances, np.nan_to_num(utilities[:, L:]), atol=1e-5)


def test_bait_with_the_full_fisher_matrices_of_two_classes():
    model, n = LogisticRegression().fit(X[:L], Y[:L] % 2), 4
    chances = model.predict_proba(X)
    fishers = np.array(
        [np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x)) for p, x in zip(chances, X, strict=True)]
    )

    def risk(rows):
        known = np.eye(12) + (fishers[:L].sum(0) + n * fishers[list(rows)].sum(0)) / (L + n)
        return np.trace(np.linalg.solve(known, fishers.mean(0)))

    batch = set()
    while len(batch) < 2 * n:
        batch.add(min(set(range(L, len(X))) - batch, key=lambda row: risk(batch | {row})))
    while len(batch) > n:
        batch.remove(min(batch, key=lambda row: risk(batch - {row})))
    assert set(pick("bait", n, y=Y % 2, model=model)) == batch


def test_uherding():
    kernel = np.exp(-cdist(X[L:], X, "sqeuclidean") / pdist(X[:L], "sqeuclidean").min())
    taken = list(range(L))
    for _ in range(15):
        taken.append(np.argmax(DOUBT[L:] @ np.maximum(kernel, kernel[:, taken].max(1, keepdims=True))))
    assert pick("uherding", 15) == taken[L:]


def test_uherding_covers_every_row_of_a_large_pool():
    rows = np.random.default_rng(0).exponential(size=(10_500, 2)).round(1)
    spots, spot_of, counts = np.unique(rows, axis=0, return_inverse=True, return_counts=True)
    kernel, taken = np.exp(-cdist(spots, spots, "sqeuclidean") / rows.var(0).sum()), []
    for _ in range(2):
        taken.append(
            np.argmax(counts @ np.maximum(kernel, kernel[:, taken].max(1, keepdims=True, initial=0)))
        )
    assert spot_of.ravel()[select(rows, 2, strategy="uherding", seed=0)].tolist() == taken


def test_uherding_starts_as_max_herding():
    expected = peer("MaxHerding", False, "rbf", {"gamma": 1 / X.var(0).sum()}, labeled=0)[0]
    assert pick("uherding", labeled=0, model=None) == expected


@pytest.mark.parametrize("name", make_job("classification").rules)
def test_sparse_rows_give_the_picks_of_dense_ones(name):
    given = {"n": 4, "y": BLOB, "labeled": 1, "model": LogisticRegression().fit(BLOBS, BLOB)}
    if name in ("committee", "mc_entropy", "bald"):
        given["model"] = RandomForestClassifier(5, random_state=0).fit(BLOBS, np.arange(150) % 5)
    assert pick(name, X=sparse.csr_array(BLOBS), **given) == pick(name, X=BLOBS, **given)


@pytest.mark.parametrize("name", ["coreset", "kmeans", "typiclust", "uherding", "badge"])
def test_a_twin_of_a_pending_row_is_passed_over(name):
    twins = np.r_[X, X]
    pending = pick(name, 5, X=twins)
    assert not {row % 150 for row in pending} & {row % 150 for row in pick(name, 2, X=twins, pending=pending)}


def test_distances_are_not_ruled_by_one_large_unit_or_offset():
    standard = X / X.std(0)
    assert pick("coreset", X=standard * [1, 1e4, 1, 0.01, 1, 1] + 1e8) == pick("coreset", X=standard)


def test_without_a_model_the_picks_are_not_copies():
    rows = select(X[np.arange(40) % 5], 4, labeled=[0], labels=["a"], strategy="margin", seed=0)
    assert sorted(rows % 5) == [1, 2, 3, 4]


def test_ties_are_broken_by_the_seed():
    even = np.full((len(X), 2), 0.5)
    assert len({select(X, 1, proba=even, strategy="margin", seed=seed)[0] for seed in range(10)}) > 5


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.integers(-3, 3), min_size=1, max_size=20), st.data())
def test_highest_is_a_sorted_top(scores, data):
    n = data.draw(st.integers(1, len(scores)))
    top = highest(np.array(scores), n, np.random.default_rng(0))
    assert len(set(top)) == n
    assert [scores[position] for position in top] == sorted(scores, reverse=True)[:n]


def test_draw_follows_the_weights():
    weights, rng = np.arange(11.0), np.random.default_rng(0)
    counts = np.bincount([draw(weights, [10], rng) for _ in range(3000)], minlength=11)
    assert counts[0] == counts[10] == 0
    assert stats.chisquare(counts[1:10], 3000 * np.arange(1, 10) / 45).pvalue > 0.01
