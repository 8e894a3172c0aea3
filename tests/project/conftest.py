import itertools

import numpy as np
import pandas as pd
import pytest

from metaal import Project


@pytest.fixture
def truth():
    return np.random.default_rng(0).choice(["ham", "spam"], 300)


@pytest.fixture
def mail(truth):
    """300 rows with ids from 000 to 299, in two classes that overlap a little."""
    noise = np.random.default_rng(1).normal(size=(2, len(truth)))
    x, y = (noise + 2.0 * (truth == "spam")).round(3)
    return pd.DataFrame({"id": [f"{row:03}" for row in range(len(truth))], "x": x, "y": y})


@pytest.fixture
def create(tmp_path, mail):
    numbers = itertools.count()

    def create(data=mail, **options):
        options = {"strategy": "margin"} | options
        return Project.create(data, tmp_path / f"project{next(numbers)}.metaal", **options)

    return create


@pytest.fixture
def project(create):
    return create()


@pytest.fixture
def answer():
    """Label batches from the true labels, until a rule stops it or the rounds run out."""

    def answer(project, truth, rounds=1000, n=10):
        for _ in range(rounds):
            if not len(batch := project.ask(n)):
                break
            project.tell(batch.iloc[:, 0], np.asarray(truth)[batch.index])
        return project.status()

    return answer


@pytest.fixture
def write(tmp_path):
    def write(text, name="answers.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def labels_of():
    def labels_of(project):
        labels = project.export()[project.layout.label_heading].dropna()
        return dict(zip(project.table.ids(labels.index.tolist()), labels, strict=True))

    return labels_of
