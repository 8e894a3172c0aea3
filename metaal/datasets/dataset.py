"""A fully labeled dataset, on which labeling can be simulated."""

import hashlib
from dataclasses import dataclass

import numpy as np

from metaal.arrays import Array, TaskKind
from metaal.errors import MetaalError


@dataclass(frozen=True, eq=False)
class Dataset:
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
        # Classes go by where they first occur, whatever their names; targets go by rank.
        pattern = inverse if self.kind == "regression" else first[inverse]
        return hashlib.sha256(pattern.astype("<i8").tobytes()).hexdigest()[:16]

    def check_classes(self) -> None:
        """Refuse labels that are nearly all different: they are identifiers or measurements."""
        rows, distinct = len(self.y), len(np.unique(self.y))
        if self.kind == "classification" and distinct > rows / 2:
            raise MetaalError(
                f"{self.name} has {distinct} classes in {rows} rows. "
                "Check the label column, or set the task to regression if the labels are measurements."
            )
