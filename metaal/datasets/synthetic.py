"""Made-up tasks, varied enough that a policy can't learn them by heart."""

import numpy as np

from metaal.arrays import Array
from metaal.datasets.dataset import Dataset


def synthetic_task(rng: np.random.Generator, n_rows: int = 1800) -> Dataset:
    """A table of one of several kinds, or something like a sentence embedding."""
    shares = {_clusters: 0.25, _smooth: 0.25, _embedding: 0.2, _shapes: 0.1, _rules: 0.12, _symptoms: 0.08}
    X, y = list(shares)[rng.choice(len(shares), p=list(shares.values()))](rng, n_rows)
    if rng.random() < 0.3:
        y = np.where(rng.random(n_rows) < rng.uniform(0, 0.15), rng.permutation(y), y)
    classes, y = np.unique(y, return_inverse=True)
    if len(classes) < 2 or np.bincount(y).max() > 0.97 * n_rows:
        return synthetic_task(rng, n_rows)
    return Dataset("synthetic", X.astype(np.float32), y)


def synthetic_regression_task(rng: np.random.Generator, n_rows: int = 1800) -> Dataset:
    """A smooth function of a table's hidden causes, perhaps skewed, with noise that may vary by row."""
    depth = _log_uniform(rng, 2, 12)
    latent, _ = _mixture(rng, n_rows, depth, int(rng.integers(1, 8)), rng.uniform(1, 4) / np.sqrt(depth))
    X = _columns(rng, latent)
    signal, unrest = _network(rng, _causes(rng, latent, X), 2).T
    y = signal + rng.uniform(0, 0.6) * np.exp(rng.uniform(0, 0.6) * unrest) * rng.normal(size=n_rows)
    y = np.exp(rng.uniform(0.1, 0.6) * y.clip(-4, 4)) if rng.random() < 0.4 else y
    return Dataset("synthetic", X.astype(np.float32), y, "regression")


def _clusters(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """Each class is one to three blobs."""
    depth, n_classes = _log_uniform(rng, 2, 20), _class_count(rng, 24)
    n_clusters = n_classes * int(rng.integers(1, 4))
    latent, clusters = _mixture(rng, n_rows, depth, n_clusters, rng.uniform(1.5, 5) / np.sqrt(depth))
    return _columns(rng, latent), clusters % n_classes


def _smooth(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """The class is a smooth function's largest output or, as with grades, the band of its first."""
    depth = _log_uniform(rng, 2, 20)
    latent, _ = _mixture(rng, n_rows, depth, int(rng.integers(1, 8)), rng.uniform(1.5, 5) / np.sqrt(depth))
    X = _columns(rng, latent)
    logits = _network(rng, _causes(rng, latent, X), _class_count(rng, 10))
    logits += rng.uniform(0, 0.9) ** 2 * rng.gumbel(size=logits.shape)
    if rng.random() < 0.3:
        return X, _grades(rng, logits[:, 0], logits.shape[1])
    return X, (logits + 0.5 * rng.normal(size=logits.shape[1])).argmax(1)


def _shapes(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """Classes that no line separates: interleaved in a few dimensions, or one inside another in many."""
    n_classes = _class_count(rng, 4)
    if rng.random() < 0.5:
        n_clusters = n_classes * int(rng.integers(2, 9))
        latent, clusters = _mixture(rng, n_rows, int(rng.integers(2, 5)), n_clusters, rng.uniform(2, 5))
        return _standardized(latent), clusters % n_classes
    depth = _log_uniform(rng, 3, 30)
    latent, y = _mixture(rng, n_rows, depth, n_classes, rng.uniform(0.2, 1.5) / np.sqrt(depth))
    return _standardized(latent * rng.lognormal(0, 0.6, (n_classes, 1))[y]), y


def _rules(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """Independent categories, graded by points for single values and for pairs and triples of them."""
    sizes = rng.integers(2, 6, _log_uniform(rng, 4, 24))
    values = rng.integers(sizes, size=(n_rows, len(sizes)))
    points = np.zeros(n_rows)
    for _ in range(_log_uniform(rng, 4, 30)):
        columns = rng.choice(len(sizes), rng.integers(1, 4), replace=False)
        points += (
            2 ** len(columns)
            * rng.normal()
            * (values[:, columns] == values[rng.integers(n_rows), columns]).all(1)
        )
    points += 1e-3 * values @ rng.normal(size=len(sizes))
    return _one_hot(values, sizes), _grades(rng, points, _class_count(rng, 5))


def _symptoms(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """Each class has its own odds for each category. With few columns, many rows are the same."""
    sizes, n_classes = rng.integers(2, 5, _log_uniform(rng, 5, 40)), _class_count(rng, 24)
    y = rng.choice(n_classes, n_rows, p=rng.dirichlet(np.full(n_classes, rng.uniform(1, 8))))
    strength, columns = rng.uniform(2, 8) / np.sqrt(len(sizes)), []
    for size in sizes:
        logits = rng.normal(size=size) + strength * rng.exponential() * rng.normal(size=(n_classes, size))
        columns.append((logits[y] + rng.gumbel(size=(n_rows, size))).argmax(1))
    values = np.column_stack(columns)
    return _one_hot(values, sizes) if rng.random() < 0.6 else _standardized(values), y


def _class_count(rng: np.random.Generator, most: int) -> int:
    return 2 if rng.random() < 0.45 else _log_uniform(rng, 3, most)


def _grades(rng: np.random.Generator, merit: Array, n_classes: int) -> Array:
    shares = rng.dirichlet(np.full(n_classes, 3))
    return np.digitize(merit, np.quantile(merit, shares.cumsum()[:-1]))


def _one_hot(values: Array, sizes: Array) -> Array:
    return np.hstack([np.eye(size)[column] for column, size in zip(values.T, sizes, strict=True)])


def _causes(rng: np.random.Generator, latent: Array, X: Array) -> Array:
    """An answer that follows from a few of the columns themselves is the kind that trees like."""
    return latent if rng.random() < 0.5 else X[:, rng.permutation(X.shape[1])[: latent.shape[1] + 2]]


def _embedding(rng: np.random.Generator, n_rows: int) -> tuple[Array, Array]:
    """Many small topics in a wide space, on a sphere; a class is a family of topics."""
    width, n_classes = rng.integers(48, 129), _log_uniform(rng, 2, 100)
    n_topics = max(n_classes, _log_uniform(rng, 10, 120))
    decay = np.arange(1, width + 1) ** -rng.uniform(0.2, 0.5)
    topics = rng.choice(n_topics, n_rows, p=rng.dirichlet(np.full(n_topics, rng.uniform(1.5, 8))))
    centers = rng.uniform(0.3, 1) * rng.normal(size=(n_classes, width))[np.arange(n_topics) % n_classes]
    centers += rng.uniform(0.3, 0.8) * rng.normal(size=centers.shape)
    noise = rng.normal(size=(n_rows, width)) * rng.uniform(0.7, 1.5) * rng.lognormal(0, 0.25, (n_rows, 1))
    X = ((centers[topics] + noise) * decay) @ rng.normal(size=(width, width))
    return X * rng.uniform(4, 12) / np.linalg.norm(X, axis=1, keepdims=True), topics % n_classes


def _mixture(
    rng: np.random.Generator, n_rows: int, depth: int, n_clusters: int, separation: float
) -> tuple[Array, Array]:
    clusters = rng.choice(n_clusters, n_rows, p=rng.dirichlet(np.full(n_clusters, rng.uniform(0.7, 6))))
    centers = separation * rng.normal(size=(n_clusters, depth))
    spreads = rng.lognormal(0, 0.3, (n_clusters, depth)) * rng.lognormal(0, 0.25, (n_clusters, 1))
    return centers[clusters] + spreads[clusters] * rng.normal(size=(n_rows, depth)), clusters


def _network(rng: np.random.Generator, causes: Array, n_outputs: int) -> Array:
    causes, width = _standardized(causes), _log_uniform(rng, 2, 16)
    weights = rng.normal(size=(causes.shape[1], width)) * rng.exponential(size=(causes.shape[1], 1))
    hidden = np.tanh(rng.uniform(0.3, 2) * _standardized(causes @ weights) + rng.normal(size=width))
    return _standardized(hidden @ rng.normal(size=(width, n_outputs)))


def _columns(rng: np.random.Generator, latent: Array) -> Array:
    """What a table shows of the latent points: mixed, some columns irrelevant, skewed or categorical."""
    n_rows, depth = latent.shape
    X = latent
    if rng.random() < 0.5:
        X = _standardized(latent @ rng.normal(size=(depth, rng.integers(depth, 41))))
        X += rng.uniform(0, 0.6) * rng.normal(size=X.shape)
    if rng.random() < 0.4:
        X = np.c_[X, rng.normal(size=(n_rows, _log_uniform(rng, 1, 24)))]
    categorical, skewed = rng.choice([0, 0, 0.4, 1]), rng.choice([0, 0.3, 0.8])
    columns = []
    for column in _standardized(X).T:
        if rng.random() < categorical:
            cuts = np.sort(rng.normal(0, 0.8, rng.integers(1, 4)))
            columns.append(np.eye(len(cuts) + 1)[np.digitize(column, cuts)])
        else:
            shaped = np.exp(rng.uniform(0.3, 1.2) * column) if rng.random() < skewed else column
            columns.append(_standardized(shaped[:, None]).clip(-10, 10))
    return np.hstack(columns)


def _standardized(X: Array) -> Array:
    return (X - X.mean(0)) / (X.std(0) + 1e-9)


def _log_uniform(rng: np.random.Generator, low: int, high: int) -> int:
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))
