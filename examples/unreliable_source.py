"""Made-up datasets whose rows come from four sources, one of which is mostly labeled wrongly.

No rule can know which source that is, since the learner never sees the column. A policy can learn it.
"""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

SOURCES = {"forum": 0.55, "mail": 0.15, "phone": 0.15, "shop": 0.15}


def make_dataset(seed, n_rows=900):
    """A table with `source` and `label` columns, and each row's true class."""
    rng = np.random.default_rng(seed)
    n_classes = int(rng.integers(3, 6))
    X, truth = make_classification(
        n_rows,
        n_features=10,
        n_informative=6,
        n_classes=n_classes,
        n_clusters_per_class=1,
        class_sep=1.5,
        flip_y=0,
        random_state=seed,
    )
    source = rng.choice(list(SOURCES), n_rows, p=list(SOURCES.values()))
    label = np.where(source == "forum", rng.integers(n_classes, size=n_rows), truth)
    return pd.DataFrame(X).add_prefix("x").assign(source=source, label=label), truth
