"""Labeled datasets on which labeling is simulated, to train a policy or to compare strategies."""

from metaal.datasets.dataset import Dataset
from metaal.datasets.splits import FLAWS, Split, split_dataset

__all__ = ["FLAWS", "Dataset", "Split", "split_dataset"]
