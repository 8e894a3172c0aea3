"""What the status audits is what the export, `predict` and a saved model use."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import metaal
from metaal import MetaalError, Project
from metaal.project.model import ProjectModel

TOPICS = {"billing": "invoice charge refund card late", "delivery": "parcel late courier address card"}


def table(truth, rng):
    towns = rng.choice(["Bern", "Genève", "Zürich"], len(truth))
    return pd.DataFrame({"x": rng.normal(1.0 * (truth == "billing")), "town": towns})


def texts(truth, rng):
    return pd.DataFrame(
        {"text": [" ".join(["about zanzibar", *rng.choice(TOPICS[it].split(), 3)]) for it in truth]}
    )


def images(truth, rng):
    def image(label):
        pixels = rng.integers(200, size=(12, 12), dtype="uint8")
        pixels[:4] += 20 * np.uint8(label == "billing")
        Image.fromarray(pixels).save(file := io.BytesIO(), "png")
        return file.getvalue()

    return pd.DataFrame({"photo": [image(label) for label in truth]})


@pytest.mark.parametrize("make", [table, texts, images])
def test_the_audit_the_export_predict_and_the_saved_model_agree(create, answer, tmp_path, make):
    rng = np.random.default_rng(0)
    truth = rng.choice(list(TOPICS), 120)
    project = create(data := make(truth, rng), strategy="learned", audit=0.3)
    status, exported = answer(project, truth, rounds=2, n=25), project.export()
    with project.model() as model:
        audited = list(model.sample.labels)
    assert status.accuracy.estimate == (exported["predicted"] == truth)[audited].mean()

    predicted = Project(project.path).predict(data)
    assert predicted["predicted"].tolist() == exported["predicted"].tolist()
    assert predicted["confidence"].tolist() == pytest.approx(exported["confidence"].tolist(), abs=2e-4)

    project.save_model(tmp_path / "saved.model")
    saved = metaal.load_model(tmp_path / "saved.model")
    assert saved.predict(data).tolist() == exported["predicted"].tolist()
    assert saved.classes_.tolist() == list(TOPICS) and saved.quality["accuracy"]["low"] == status.accuracy.low
    assert b"zanzibar" not in (tmp_path / "saved.model").read_bytes()


def test_a_learner_that_cannot_be_saved_still_predicts(create, answer, truth, mail, tmp_path):
    project = create(learner="mlp")
    answer(project, truth, rounds=1, n=30)
    assert project.predict(mail)["predicted"].equals(project.export()["predicted"])
    with pytest.raises(MetaalError, match="Use the learner `auto`"):
        project.save_model(tmp_path / "saved.model")


def test_nothing_is_fitted_again_until_an_answer_changes(project, answer, truth, mail, monkeypatch):
    def results(project):
        frames = project.export(), project.predict(mail), project.mistakes()
        return project.status(), [frame.to_csv() for frame in frames]

    answer(project, truth, rounds=1, n=70)
    before = results(project)
    with monkeypatch.context() as patch:
        patch.delattr(ProjectModel, "refresh")
        assert results(Project(project.path)) == before
    project.rename_class("ham", "wanted")
    assert set(project.predict(mail)["predicted"]) == set(project.export()["predicted"]) == {"wanted", "spam"}
    project.undo()
    assert project.status().labeled == 0 and project.export()["predicted"].isna().all()
