"""Gradient boosting that cross-validates itself.

Other libraries grow a tree for each class in each round, which is too slow to cross-validate between two
batches. Here one tree serves all classes, as in Iosipoi and Vakhrushev (2022), "SketchBoost".
"""

import numpy as np

from metaal.arrays import Array, Rows, row_softmax
from metaal.learners.greedy_trees import SortedColumns, TreeGrower, joined, node_sums
from metaal.storage import storable
from metaal.trees import Trees

FOLDS = 3
MAX_ROUNDS, PATIENCE = 48, 5
MORE_ROUNDS = 1.6
"""More rows bear more rounds: this many times those that were best for the folds."""
LEARNING_RATE = 0.3
LEAF_RIDGE = 0.3
SKETCH_WIDTH = 20


@storable("tree_sum")
class TreeSum:
    """A constant, plus the value of a row's leaf in each tree."""

    def __init__(self, trees: Trees, values: Array, constant: Array) -> None:
        self.trees, self.values, self.constant = trees, values, constant

    def predict(self, X: Array) -> Array:
        return self.constant + self.trees.total(X, self.values)


class LogLoss:
    """For targets with a column for each class. The scores are logits."""

    depth = 8

    def start(self, targets: Array) -> Array:
        return np.log(targets.mean(0) + 1 / len(targets))

    def expected(self, scores: Array) -> Array:
        return np.ascontiguousarray(row_softmax(scores))

    def curvature(self, expected: Array) -> Array:
        return expected * (1 - expected)


class SquaredLoss:
    """For one column of targets with unit variance."""

    depth = 5

    def start(self, targets: Array) -> Array:
        return targets.mean(0)

    def expected(self, scores: Array) -> Array:
        return scores

    def curvature(self, expected: Array) -> Array:
        return np.ones_like(expected)


class _Booster:
    """Learns from some rows, and keeps the scores of all rows."""

    def __init__(self, grower: TreeGrower, targets: Array, rows: Rows, loss: LogLoss | SquaredLoss) -> None:
        self.grower, self.targets, self.loss = grower, targets, loss
        self.training = SortedColumns.of(grower.X, rows)
        self.scores = np.tile(loss.start(targets), (len(targets), 1))

    def add_tree(self) -> Array:
        """Returns what each of its leaves adds to the scores."""
        expected = self.loss.expected(self.scores)
        residuals, curvature = self.targets - expected, self.loss.curvature(expected)
        leaf_of, steps = _newton_step(self.grower, self.training, residuals, curvature)
        self.scores += steps.take(leaf_of, axis=0)
        return steps


def fit_boosting(
    X: Array, targets: Array, loss: LogLoss | SquaredLoss, rng: np.random.Generator
) -> tuple[TreeSum, Array]:
    """A blend of boosters, and each row's scores from the one that did not see it.

    One booster for each fold goes on until those held-out scores stop improving. Their mean is steady, but
    none has seen all rows, so it gets half of the weight, and a booster of all rows gets the other half.
    """
    targets, grower = targets.astype(np.float32), TreeGrower(X, loss.depth, rng)
    fold_of, every_row = _stratified_folds(targets, rng), np.arange(len(X))
    boosters = [_Booster(grower, targets, every_row[fold_of != fold], loss) for fold in range(FOLDS)]
    values: list[Array] = []
    errors: list[float] = []
    while len(errors) < MAX_ROUNDS and not _has_stalled(errors):
        values += [booster.add_tree() / (2 * FOLDS) for booster in boosters]
        held_out = np.array([booster.scores for booster in boosters])[fold_of, every_row]
        errors.append(np.square(loss.expected(held_out) - targets).sum())
    of_all_rows = _Booster(grower, targets, every_row, loss)
    values += [of_all_rows.add_tree() / 2 for _ in range(int(MORE_ROUNDS * (np.argmin(errors) + 1)))]
    return TreeSum(joined(grower.trees, X.shape[1]), np.concatenate(values), loss.start(targets)), held_out


def _stratified_folds(targets: Array, rng: np.random.Generator) -> Array:
    order = np.lexsort([rng.random(len(targets)), targets.argmax(1)])
    return np.argsort(order) % FOLDS


def _has_stalled(errors: list[float]) -> bool:
    return len(errors) > PATIENCE and min(errors[-PATIENCE:]) > min(errors)


def _newton_step(
    grower: TreeGrower, training: SortedColumns, residuals: Array, curvature: Array
) -> tuple[Array, Array]:
    """Grow a tree. Returns each row's leaf, and what each leaf adds to the scores."""
    rows = training.rows[0]
    # On this scale, a rare class counts as much in the choice of a split as it would in a tree of its own.
    class_curvature = 1 + curvature.sum(0)
    balanced = residuals * np.sqrt(class_curvature.mean() / class_curvature)
    weights = curvature @ np.ones((curvature.shape[1], 1), np.float32)
    leaf_of = grower.grow(training, _sketched(balanced, grower.rng), weights)
    steps = node_sums(leaf_of, rows, residuals) / (node_sums(leaf_of, rows, curvature) + LEAF_RIDGE)
    return leaf_of, LEARNING_RATE * steps


def _sketched(residuals: Array, rng: np.random.Generator) -> Array:
    """In few columns, by a random projection, which keeps the squared length of their sums on average."""
    if residuals.shape[1] <= SKETCH_WIDTH:
        return residuals
    projection = rng.standard_normal((residuals.shape[1], SKETCH_WIDTH), np.float32)
    return residuals @ projection / SKETCH_WIDTH**0.5
