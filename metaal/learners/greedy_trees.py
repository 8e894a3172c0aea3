"""Regression trees with several outputs, for boosting.

They grow level by level, with the exact greedy search of Chen and Guestrin (2016), "XGBoost", algorithm 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from metaal.arrays import Array, Rows
from metaal.compiled import compiled
from metaal.trees import Trees

COLUMN_SHARE, MAX_COLUMNS = 1 / 2, 16
"""How many columns one level of a tree may choose from."""


class SortedColumns(NamedTuple):
    """The rows that a tree learns from, in the order of each column. The shapes are (columns, rows)."""

    rows: Array
    values: Array

    @classmethod
    def of(cls, X: Array, rows: Rows) -> "SortedColumns":
        columns = np.ascontiguousarray(X[rows].T)
        order = np.argsort(columns, axis=1)
        return cls(rows[order].astype(np.uint32), np.take_along_axis(columns, order, axis=1))


class Tree(NamedTuple):
    """One entry for each node."""

    column: Array
    threshold: Array
    gain: Array
    low_child: Array
    """The high child is the node after it. A leaf has 0."""


class TreeGrower:
    """Grows one tree after another. The more a column has gained so far, the more often it is tried."""

    def __init__(self, X: Array, depth: int, rng: np.random.Generator) -> None:
        self.X, self.depth, self.rng = np.ascontiguousarray(X, np.float32), depth, rng
        self.n_tried = min(int(np.ceil(COLUMN_SHARE * X.shape[1])), MAX_COLUMNS)
        self.gains = np.full(X.shape[1], 1e-9)
        self.trees: list[Tree] = []

    def grow(self, training: SortedColumns, sums: Array, weights: Array) -> Array:
        """Add a tree, and return the leaf of every row of X.

        Each split maximizes |sum of `sums`|² / (1 + sum of `weights`), added over its two sides.
        """
        tree, leaf_of = _grow(self.X, training, sums, weights, self._draw_columns())
        self.gains += np.bincount(tree.column, tree.gain, len(self.gains))
        self.trees.append(tree)
        return leaf_of

    def _draw_columns(self) -> Array:
        """For each level, a weighted sample without replacement, by the Gumbel top-k trick."""
        log_chances = np.log(self.gains + self.gains.mean() / 2)
        tickets = log_chances + self.rng.gumbel(size=(self.depth, len(log_chances)))
        return np.argsort(-tickets, axis=1)[:, : self.n_tried].copy()


def joined(trees: Sequence[Tree], n_columns: int) -> Trees:
    sizes = [len(tree.column) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]], dtype=np.uint32)
    column, threshold, _, low_child = map(np.concatenate, zip(*trees, strict=True))
    children = (np.repeat(roots, sizes) + low_child)[:, None] + [0, 1, 0]
    onward = np.where(low_child[:, None] > 0, children, np.arange(len(column))[:, None])
    return Trees(n_columns, roots, column, threshold, onward.astype(np.uint32))


@compiled(fastmath=True)
def node_sums(node_of: Array, rows: Array, values: Array) -> Array:
    """The sum of these rows' values in each node."""
    sums = np.zeros((node_of.max() + 1, values.shape[1]), np.float32)
    for row in rows:
        for output in range(values.shape[1]):
            sums[node_of[row], output] += values[row, output]
    return sums


@compiled()
def _grow(X: Array, training: SortedColumns, sums: Array, weights: Array, tried: Array) -> tuple[Tree, Array]:
    size = 2 ** (len(tried) + 1)
    column, low_child = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    threshold, gain = np.zeros(size, np.float32), np.zeros(size, np.float32)
    tree, node_of = Tree(column, threshold, gain, low_child), np.zeros(len(X), np.uint32)
    level_start, n_nodes = np.int64(0), 1
    for columns in tried:
        _search_level(tree, node_of, level_start, columns, training, sums, weights)
        level_end = n_nodes
        for node in range(level_start, level_end):
            if gain[node] > 0:
                low_child[node], n_nodes = n_nodes, n_nodes + 2
        level_start = np.int64(level_end)
        for row, own in enumerate(node_of):
            if low_child[own]:
                node_of[row] = low_child[own] + (X[row, column[own]] > threshold[own])
    return Tree(column[:n_nodes], threshold[:n_nodes], gain[:n_nodes], low_child[:n_nodes]), node_of


@compiled(fastmath=True, error_model="numpy")
def _search_level(
    tree: Tree,
    node_of: Array,
    level_start: int,
    columns: Array,
    training: SortedColumns,
    sums: Array,
    weights: Array,
) -> None:
    """Find each node's best split, moving the rows to the low side of their nodes in a column's order."""
    total = node_sums(node_of, training.rows[0], sums)
    total_weight = node_sums(node_of, training.rows[0], weights)
    for column in columns:
        low, low_weight = np.zeros(total.shape, np.float32), np.zeros(len(total), np.float32)
        previous = np.full(len(total), np.finfo(np.float32).max)
        for i in range(training.rows.shape[1]):
            row, value = training.rows[column, i], training.values[column, i]
            node = node_of[row]
            if node < level_start:
                continue
            if value > previous[node]:
                gain = _gain(low, total, node, low_weight[node], total_weight[node, 0])
                if gain > tree.gain[node]:
                    middle = (previous[node] + value) * np.float32(0.5)
                    tree.gain[node], tree.column[node] = gain, column
                    tree.threshold[node] = middle if middle < value else previous[node]
            previous[node] = value
            low_weight[node] += weights[row, 0]
            for output in range(sums.shape[1]):
                low[node, output] += sums[row, output]


@compiled(fastmath=True, inline="always")
def _gain(low: Array, total: Array, node: int, low_weight: float, total_weight: float) -> np.float32:
    """Equation 7 of the paper, with a ridge of 1."""
    low_square = high_square = total_square = np.float32(0)
    for output in range(low.shape[1]):
        low_square += low[node, output] ** 2
        high_square += (total[node, output] - low[node, output]) ** 2
        total_square += total[node, output] ** 2
    ridge, high_weight = np.float32(1), total_weight - low_weight
    split = low_square / (low_weight + ridge) + high_square / (high_weight + ridge)
    return split - total_square / (total_weight + ridge)
