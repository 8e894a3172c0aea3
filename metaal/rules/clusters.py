"""Rules that cluster the pool and ask for one row from each of the largest clusters that have no label."""

import warnings
from collections.abc import Callable
from math import ceil

import numpy as np

from metaal.arrays import Array, Rows
from metaal.points import Points
from metaal.pool import Pool
from metaal.rules.choosing import best, roulette, taken_rows
from metaal.rules.geometry import check_paired_rows, input_points
from metaal.rules.uncertainty import margin

MAX_CLUSTERS = 500
NEIGHBORS = 5
LABELS_PER_CLASS = 3
MAX_CLUSTER_ROWS = 100_000


def kmeans(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """From each cluster, the row nearest to its center."""
    return _from_clusters(lambda rows, cluster: -rows.distances(cluster.center())[0], pool, n, rng)


def typiclust(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """From each cluster, the most typical row: the one whose nearest neighbors are closest."""
    # The largest cluster is at least as large as the average one, which is known before clustering.
    _check_cluster_size(ceil((pool.n_open + len(taken_rows(pool))) / _n_clusters(pool, n)))
    return _from_clusters(_typicality, pool, n, rng)


def tcm(pool: Pool, n: int, rng: np.random.Generator) -> Rows:
    """TypiClust until there are three labels per class, then margin."""
    is_early = len(pool.labeled) < LABELS_PER_CLASS * pool.n_classes or pool.model is None
    return (typiclust if is_early else margin)(pool, n, rng)


def _from_clusters(
    score: Callable[[Points, Points], Array], pool: Pool, n: int, rng: np.random.Generator
) -> Rows:
    """Each pick comes from the cluster with the fewest rows taken, and among those from the largest."""
    (points,) = input_points(pool, np.concatenate([pool.open, taken_rows(pool)]))
    k = _n_clusters(pool, n)
    cluster_of = _cluster(points, k, rng)
    sizes, taken = np.bincount(cluster_of, minlength=k), np.bincount(cluster_of[pool.n_open :], minlength=k)
    is_open, picked = np.arange(len(points)) < pool.n_open, []
    for _ in range(n):
        cluster = best(np.where(taken < sizes, sizes / (len(points) + 1) - taken, -np.inf), [], rng)
        members = np.flatnonzero(cluster_of == cluster)
        members = members[np.argsort(rng.random(len(members)))]
        candidates = members[is_open[members]]
        picked.append(candidates[best(score(points[candidates], points[members]), [], rng)])
        is_open[picked[-1]] = False
        taken[cluster] += 1
    return pool.open[picked]


def _n_clusters(pool: Pool, n: int) -> int:
    return min(len(taken_rows(pool)) + n, max(MAX_CLUSTERS, n))


def _check_cluster_size(size: int) -> None:
    check_paired_rows("typiclust, as also in tcm,", size, MAX_CLUSTER_ROWS, "rows of a cluster", "kmeans")


def _typicality(rows: Points, cluster: Points) -> Array:
    """Minus the summed distance to the nearest neighbors, of which the first is the row itself."""
    _check_cluster_size(len(cluster))
    last = min(NEIGHBORS, len(cluster) - 1)

    def summed(block: Points) -> Array:
        return np.sqrt(np.sort(np.partition(cluster.distances(block), last)[:, : last + 1])[:, 1:]).sum(1)

    return -rows.map_blocks(len(cluster), summed)


def _cluster(points: Points, k: int, rng: np.random.Generator) -> Rows:
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    seeds = points.X[_spread_seeds(points, k, rng)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Fewer distinct rows than clusters is fine.
        start = seeds if isinstance(seeds, np.ndarray) else seeds.toarray()
        return KMeans(k, init=start, max_iter=30).fit(points.X).labels_


def _spread_seeds(points: Points, k: int, rng: np.random.Generator) -> list[int]:
    """Greedy k-means++. scikit-learn's would take most of the rule's time, by converting to float64."""
    if isinstance(points.X, np.ndarray):
        points = Points(np.asfortranarray(points.X), points.norms)  # Quicker against a few rows at a time.
    seeds = [int(rng.integers(len(points)))]
    gaps = points.distances(points[seeds])[0]
    for spins in rng.random((k - 1, 2 + int(np.log(k)))):
        trials = roulette(gaps, spins)
        outcomes = np.minimum(points.distances(points[trials]), gaps)
        winner = outcomes.sum(1).argmin()
        gaps = outcomes[winner]
        seeds.append(int(trials[winner]))
    return seeds
