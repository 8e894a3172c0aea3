import numpy as np
import pytest

from metaal.datasets.made_up_parts import made_up_entities, made_up_tags


@pytest.fixture(scope="session")
def tagged():
    """Rows of numbers, and their lists of tags."""
    dataset = made_up_tags(np.random.default_rng(3), 700)
    names = [f"tag{number:02}" for number in dataset.class_names]
    return dataset.X, dataset.target.decode(dataset.y, names)


@pytest.fixture(scope="session")
def annotated():
    """Texts of a made-up language, and their spans."""
    dataset = made_up_entities(np.random.default_rng(1), 600)
    return dataset.originals, dataset.target.decode(dataset.y, list("ABCDEF"))
