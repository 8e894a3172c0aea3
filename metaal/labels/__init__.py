"""Labels as people and other tools write them, turned into the labels of a target."""

from metaal.labels.cells import read_cell
from metaal.labels.column import LabelColumn, label_column, read_labels

__all__ = ["LabelColumn", "label_column", "read_cell", "read_labels"]
