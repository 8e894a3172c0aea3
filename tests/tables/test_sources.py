from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import datasets

from metaal import MetaalError
from metaal.datasets.sources import BUNDLED, load_datasets
from metaal.tables import write_table


def labeled(path, labels, column="label"):
    path.parent.mkdir(parents=True, exist_ok=True)
    write_table(pd.DataFrame({"x": np.linspace(0, 1, len(labels)), column: labels}), path)
    return path


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in BUNDLED for name in BUNDLED[kind]])
def test_bundled_sets_keep_their_targets(kind, name):
    (task,) = load_datasets([name], task=kind)
    assert (task.name, task.kind) == (name, kind)
    assert np.array_equal(task.y, getattr(datasets, f"load_{name}")().target)
    assert len(task.X) == len(task.y) and np.isfinite(task.X).all()


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_odd_class_names_stay_apart_and_unlabeled_rows_are_dropped(tmp_path, suffix):
    path = labeled(tmp_path / f"t.{suffix}", ["-1", "0", "NA", "None", "bill", "billing", None] * 3, "Topic")
    (task,) = load_datasets(path, label="topic")
    assert task.y.tolist() == [0, 1, 2, 3, 4, 5] * 3
    assert task.X.shape == (18, 1)


def test_folders_are_searched_and_each_dataset_has_its_own_name(tmp_path):
    for name in ("a/same.csv", "b/same.csv", "b/deep/other.csv", "twin.csv", "twin.parquet", ".old/x.csv"):
        labeled(tmp_path / name, ["p", "q"] * 5)
    (tmp_path / "README.txt").write_text("notes")
    names = [task.name for task in load_datasets([tmp_path, tmp_path / "twin.csv"])]
    assert names == ["a/same", "other", "b/same", "twin.csv", "twin.parquet"]


def test_the_paths_of_images_do_not_give_their_class_away(tmp_path):
    for i in range(10):
        (tmp_path / "pq"[i % 2]).mkdir(exist_ok=True)
        Image.new("L", (4, 4)).save(tmp_path / "pq"[i % 2] / f"{i}.png")
    (task,) = load_datasets(tmp_path)
    assert task.y.tolist() == [0] * 5 + [1] * 5
    assert np.ptp(task.X, axis=0).max() == 0


def test_a_quantity_is_no_class_but_many_numbered_classes_are(tmp_path):
    path = labeled(tmp_path / "prices.csv", np.linspace(0, 9, 30))
    with pytest.raises(MetaalError, match=r"prices\.csv has 30 different numbers.*regression"):
        load_datasets(path)
    assert np.allclose(load_datasets(path, task="regression")[0].y, np.linspace(0, 9, 30))
    assert load_datasets(labeled(tmp_path / "intents.csv", [*range(77)] * 4))[0].y.max() == 76


def test_unfit_sources_are_explained(tmp_path):
    with pytest.raises(MetaalError, match="'many' in line 12, column 'label'"):
        load_datasets(labeled(tmp_path / "a.csv", [*range(10), "many"]), task="regression")
    with pytest.raises(MetaalError, match=r"no column 'label'.*x, target"):
        load_datasets(labeled(tmp_path / "b.csv", ["p", "q"] * 5, "target"))
    with pytest.raises(MetaalError, match="two different labels"):
        load_datasets(labeled(tmp_path / "c.csv", ["p"] * 20))
    with pytest.raises(MetaalError, match=r"no file or folder digit\..*digits"):
        load_datasets("digit")


def test_openml_goes_through_scikit_learn(monkeypatch):
    def stand_in(name=None, *, data_id=None, return_X_y, as_frame):
        if name != "credit-g" and data_id != 31:
            raise URLError("not found")
        frame = pd.DataFrame({"age": np.linspace(20, 60, 12), "job": pd.Categorical(["1", "2", "3"] * 4)})
        return frame, pd.Series(pd.Categorical(["good", "bad"] * 6))

    monkeypatch.setattr(datasets, "fetch_openml", stand_in)
    by_name, by_id = load_datasets(["openml:credit-g", "openml:31"])
    assert (by_name.name, by_name.X.shape, by_name.y.tolist()) == ("openml:credit-g", (12, 4), [1, 0] * 6)
    assert by_id.fingerprint == by_name.fingerprint
    with pytest.raises(MetaalError, match="openml:gone could not be fetched"):
        load_datasets("openml:gone")
