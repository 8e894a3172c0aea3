import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import is_classifier
from sklearn.datasets import load_wine
from sklearn.metrics import get_scorer
from sklearn.neighbors import KNeighborsClassifier

from metaal import Loop, MetaalError, load_model, select, storage

FIXTURES = Path(__file__).with_name("fixtures")
WINE, KINDS = load_wine(return_X_y=True, as_frame=True)
KNOWN = np.arange(0, len(WINE), 4)


def wine_loop(learner="auto", rows=WINE, **options):
    loop = Loop(rows, learner, **options)
    loop.tell(KNOWN, KINDS[KNOWN])
    return loop


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "wine.model"
    wine_loop().save_model(path)
    return path


@pytest.mark.parametrize("learner", ["auto", "logistic", "forest"])
def test_the_loop_s_model_takes_the_rows_that_the_loop_takes(learner):
    loop, first_class = wine_loop(learner), WINE[KINDS == 0]
    np.testing.assert_array_equal(loop.model.predict(first_class), loop.predict()[KINDS == 0])
    assert np.mean(loop.model.predict(first_class) == 0) > 0.9
    chosen = select(WINE, 5, labeled=KNOWN, labels=KINDS[KNOWN], model=loop.model, seed=0)
    np.testing.assert_array_equal(chosen, loop.ask(5))


def test_the_learner_s_fitted_attributes_show_through():
    assert wine_loop("logistic").model.coef_.shape == (3, 13)


@pytest.mark.parametrize("rows", [WINE, WINE.to_numpy()], ids=["table", "array"])
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_saved_model_predicts_what_the_loop_does(task, rows, tmp_path):
    loop = wine_loop(rows=rows, task=task)
    loop.save_model(tmp_path / "model")
    np.testing.assert_array_equal(load_model(tmp_path / "model").predict(rows), loop.predict())


def test_scikit_learn_takes_a_saved_model_for_a_classifier(saved):
    model = load_model(saved)
    assert is_classifier(model)
    assert get_scorer("accuracy")(model, WINE, KINDS) == model.score(WINE, KINDS) > 0.9
    assert get_scorer("roc_auc_ovr")(model, WINE, KINDS) > 0.98


def test_a_saved_model_holds_none_of_the_rows_text(tmp_path):
    table = pd.DataFrame({"note": [f"zebra crossing number {i} is closed" for i in range(40)]})
    loop = Loop(table.assign(town=["quokkaville", "wombatton"] * 20), embed="none")
    loop.tell(range(10), ["a", "b"] * 5)
    loop.save_model(tmp_path / "model")
    content = (tmp_path / "model").read_bytes()
    for word in ("zebra", "quokkaville"):
        assert word.encode() not in content
        assert word.encode("utf-32-le") not in content


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_a_damaged_file_is_refused_or_predicts_as_before(saved, place, is_cut):
    content = bytearray(saved.read_bytes())
    at = int(place * len(content))
    content[at] ^= 0x10
    damaged = saved.with_name("damaged")
    damaged.write_bytes(content[:at] if is_cut else content)
    try:
        model = load_model(damaged)
    except MetaalError:
        return
    np.testing.assert_array_equal(model.predict_proba(WINE), load_model(saved).predict_proba(WINE))


def test_pickles_later_versions_and_foreign_classes_are_refused(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(pickle.dumps(wine_loop().predictor))
    with pytest.raises(MetaalError, match="pickles are never loaded"):
        load_model(path)
    path.write_bytes(storage.dumps({"format": "metaal-model", "version": 99}))
    with pytest.raises(MetaalError, match="version 99"):
        load_model(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("content.json", '{"object": ["Fraction", "fractions", "metaal-model"]}')
    with pytest.raises(MetaalError, match="damaged"):
        load_model(path)


def test_a_learner_that_is_not_data_says_what_to_do(tmp_path):
    with pytest.raises(MetaalError, match=r"KNeighborsClassifier can't be stored.*`auto`"):
        wine_loop(KNeighborsClassifier(3)).save_model(tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_only_a_saved_model_is_replaced_unasked(tmp_path):
    path, loop = tmp_path / "notes.txt", wine_loop()
    path.write_text("mine")
    with pytest.raises(MetaalError, match="not a saved model"):
        loop.save_model(path)
    assert path.read_text() == "mine"
    loop.save_model(path, overwrite=True)
    loop.save_model(path)
    assert load_model(path).classes == [0, 1, 2]


def test_tensors_of_any_kind_are_read_as_their_values():
    torch = pytest.importorskip("torch")
    rows = torch.tensor(WINE.to_numpy()).bfloat16().requires_grad_()
    loop = Loop(rows)
    loop.tell(torch.tensor(KNOWN), list(torch.tensor(KINDS[KNOWN].to_numpy())))
    assert loop.classes.tolist() == [0, 1, 2]
    assert np.mean(loop.predict(rows) == KINDS) > 0.9


def test_one_class_too_many_is_refused_and_nothing_changes():
    loop = Loop(np.zeros((10_001, 1)))
    loop.tell(range(10_000), range(10_000))
    with pytest.raises(MetaalError, match="10,001 classes"):
        loop.tell(10_000, -1)
    assert len(loop.labeled) == 10_000
    loop.tell(0, -1)
    assert loop.answers[0] == -1


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/*.model")), ids=lambda path: path.stem)
def test_the_models_of_each_release_predict_as_they_did(path):
    expected = json.loads(path.with_name("expected.json").read_text("utf-8"))[path.stem]
    predicted = load_model(path).predict(expected["rows"]).tolist()
    is_numeric = isinstance(predicted[0], float)
    assert predicted == (
        pytest.approx(expected["predicted"], abs=1e-3) if is_numeric else expected["predicted"]
    )
