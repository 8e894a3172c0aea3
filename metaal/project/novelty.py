"""Telling whether added rows are unlike the earlier ones."""

import numpy as np
from scipy import sparse

from metaal.arrays import Matrix

MOST_ROWS, FEWEST_ROWS = 500, 20
FOLDS = 3


def novelty(earlier: Matrix, added: Matrix) -> float | None:
    """How well a classifier tells the two apart, as the area under its ROC curve: 0.5 if not at all, up to 1.

    This is a classifier two-sample test. It gives None if either side has too few rows.
    """
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.model_selection import cross_val_score

    rng = np.random.default_rng(0)
    samples = [rows[rng.permutation(rows.shape[0])[:MOST_ROWS]] for rows in (earlier, added)]
    sizes = [rows.shape[0] for rows in samples]
    if min(sizes) < FEWEST_ROWS:
        return None
    X = sparse.vstack(samples, "csr") if sparse.issparse(earlier) else np.vstack(samples)
    forest = ExtraTreesClassifier(50, min_samples_leaf=3, random_state=0)
    return float(cross_val_score(forest, X, np.repeat([0, 1], sizes), cv=FOLDS, scoring="roc_auc").mean())
