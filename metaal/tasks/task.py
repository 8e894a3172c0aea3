"""A fully labeled dataset, on which labeling can be simulated."""

import hashlib
from dataclasses import dataclass

import numpy as np

from metaal.arrays import Array, TaskKind


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    X: Array
    """Dense, finite and encoded."""
    y: Array
    """Class numbers from 0, or regression targets."""
    kind: TaskKind = "classification"

    @property
    def fingerprint(self) -> str:
        """Recognizes a dataset under another name, file format or encoding, by the pattern of its labels."""
        _, first, inverse = np.unique(self.y, return_index=True, return_inverse=True)
        return hashlib.sha256(first[inverse].astype("<i8").tobytes()).hexdigest()[:16]
