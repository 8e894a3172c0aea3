import gzip
import hashlib
import io
import json
import re
import zlib
from urllib.error import URLError
from urllib.response import addinfourl

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import datasets

from metaal import MetaalError
from metaal.datasets import split_dataset
from metaal.datasets.loading import load_datasets
from metaal.datasets.sources import BUNDLED
from metaal.tables import ReadOptions, write_table


def labeled(path, labels, column="label"):
    path.parent.mkdir(parents=True, exist_ok=True)
    x = np.random.default_rng(zlib.crc32(str(path.parts[-2:]).encode())).random(len(labels))
    write_table(pd.DataFrame({"x": x, column: labels}), path)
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
    (task,) = load_datasets(path, label="topic", reading=ReadOptions(unlabeled=[]))
    assert task.y.tolist() == [0, 1, 2, 3, 4, 5] * 3
    assert task.X.shape == (18, 1)
    assert "Left out 3 rows without a label" in task.summary


@pytest.mark.parametrize("in_memory", [False, True])
def test_spellings_of_a_class_are_one_and_gaps_are_none(tmp_path, in_memory):
    path = labeled(tmp_path / "t.csv", ["sick", "sick", "Sick ", "well", "NA"] * 5)
    (dataset,) = load_datasets(pd.read_csv(path) if in_memory else path)
    assert (dataset.classes, dataset.y.tolist()) == (["sick", "well"], [0, 0, 0, 1] * 5)
    assert "sick (15), well (5)" in dataset.summary


@pytest.mark.parametrize("labels", [[-1, 0, 1], [False, True], [2, 10], ["10", "2"], [0.5, 1.5]])
def test_labels_in_memory_stay_what_they_are(labels):
    (dataset,) = load_datasets((np.random.default_rng(0).random((30, 2)), labels * (30 // len(labels))))
    assert [repr(name) for name in dataset.classes] == [repr(label) for label in labels]


def test_folders_are_searched_and_each_dataset_has_its_own_name(tmp_path):
    for name in ("a/same.csv", "b/same.csv", "b/deep/other.csv", "twin.csv", "twin.parquet", ".old/x.csv"):
        labeled(tmp_path / name, ["p", "q"] * 8)
    (tmp_path / "README.txt").write_text("notes")
    loaded = load_datasets([tmp_path, tmp_path / "twin.csv"])
    assert [task.name for task in loaded] == ["a/same", "other", "b/same", "twin.csv", "twin.parquet"]
    assert "Left out 1 file: 'README.txt'" in loaded[0].summary


def test_the_paths_of_images_do_not_give_their_class_away(tmp_path):
    for i in range(16):
        (tmp_path / "pq"[i % 2]).mkdir(exist_ok=True)
        Image.new("L", (4, 4)).save(tmp_path / "pq"[i % 2] / f"{i}.png")
    (task,) = load_datasets(tmp_path)
    assert task.y.tolist() == [0] * 8 + [1] * 8
    assert np.ptp(task.X, axis=0).max() == 0


def test_a_quantity_is_no_class_but_many_numbered_classes_are(tmp_path):
    path = labeled(tmp_path / "prices.csv", np.linspace(0, 9, 30))
    with pytest.raises(MetaalError, match=r"prices\.csv: .*--task regression"):
        load_datasets(path)
    assert np.allclose(load_datasets(path, task="regression")[0].y, np.linspace(0, 9, 30))
    assert load_datasets(labeled(tmp_path / "intents.csv", [*range(77)] * 4))[0].y.max() == 76


def test_unfit_sources_are_explained(tmp_path):
    with pytest.raises(MetaalError, match="Line 12, column 'label': 'many'"):
        load_datasets(labeled(tmp_path / "a.csv", [*range(10), "many"]), task="regression")
    with pytest.raises(MetaalError, match=r"no column 'label'.*x, target"):
        load_datasets(labeled(tmp_path / "b.csv", ["p", "q"] * 5, "target"))
    with pytest.raises(MetaalError, match="two different labels"):
        load_datasets(labeled(tmp_path / "c.csv", ["p"] * 20))
    with pytest.raises(MetaalError, match=r"no file or folder digit\..*digits"):
        load_datasets("digit")


@pytest.fixture
def tickets():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 3)), columns=["a", "b", "c"])
    return table.assign(label=np.where(table["a"] + rng.normal(size=120) > 0, "bug", "bill"))


def used(dataset):
    return [column.name for column in dataset.encoder.columns if column.used]


@pytest.mark.parametrize(
    ("name", "derive", "reason"),
    [
        ("category", lambda labels: labels, "it repeats the label"),
        ("code", lambda labels: labels.map({"bug": 7, "bill": 3}), "it is the label by another name"),
        ("metaal_predicted", lambda labels: np.roll(labels, 1), "metaal wrote it"),
        ("predicted", lambda labels: labels.where(labels.index % 9 > 0, "bug"), "metaal"),
    ],
)
def test_what_gives_the_label_away_is_left_out_and_named(tickets, name, derive, reason):
    (dataset,) = load_datasets(tickets.assign(**{name: derive(tickets["label"])}))
    assert used(dataset) == ["a", "b", "c"]
    assert re.search(rf"Leaves out {name} \(.*{reason}", dataset.summary)


def test_the_index_of_a_sorted_table_is_no_feature(tickets, tmp_path):
    table = pd.concat([tickets, tickets[:50]]).sort_values("label", ignore_index=True)
    table.drop_duplicates().to_csv(tmp_path / "sorted.csv")
    (dataset,) = load_datasets(tmp_path / "sorted.csv")
    assert used(dataset) == ["a", "b", "c"]


@pytest.mark.parametrize(("task", "form"), [("classification", np.sign), ("regression", abs)])
def test_a_column_that_alone_predicts_the_label_is_named(tickets, task, form):
    table = tickets.assign(label=form(tickets["a"] + tickets["b"]))
    assert load_datasets(table, task=task)[0].warnings == ()
    leak = 100 * table["label"] + np.random.default_rng(1).random(120)
    (warning,) = load_datasets(table.assign(refund=leak), task=task)[0].warnings
    assert "'refund' alone predicts the label" in warning


@pytest.mark.parametrize(("column", "group"), [("ward", "ward"), ("patient_id", None)])
def test_a_group_stays_on_one_side_and_is_no_feature(tickets, column, group):
    later = tickets.assign(a=tickets["a"] + 9, b=np.roll(tickets["b"], 1))
    who = np.tile(np.arange(1000, 1120), 2)
    (dataset,) = load_datasets(pd.concat([tickets, later]).assign(**{column: who}), group=group, cost=who)
    split = split_dataset(dataset, seed=0)
    assert used(dataset) == ["a", "b", "c"]
    assert not set(split.pool.cost) & set(split.test.cost)
    assert (len(split.pool), len(split.test)) == (160, 80)


def test_side_columns_follow_the_labeled_rows(tickets):
    table = tickets.assign(price=np.arange(120.0), source=["A", "b"] * 60, guess=["Bug", None, "?"] * 40)
    table.loc[0, "label"] = None
    (dataset,) = load_datasets(table, signals="source", cost="price", suggestions="guess")
    assert used(dataset) == ["a", "b", "c"]
    assert dataset.cost.tolist() == list(range(1, 120))
    assert dataset.signals["source"][:2].tolist() == ["b", "a"]
    assert dataset.suggestions[:3].tolist() == [-1, -1, 1]
    with pytest.raises(MetaalError, match="cost of row 5 is -1"):
        load_datasets(table.assign(price=table["price"].replace(5, -1)), cost="price")
    with pytest.raises(MetaalError, match="no column 'prise'"):
        load_datasets(table, cost="prise")


@pytest.fixture
def openml(monkeypatch, tmp_path):
    """Serves one made-up dataset, numbered 7, in place of OpenML's replies."""
    monkeypatch.setenv("SCIKIT_LEARN_DATA", str(tmp_path))
    replies = {}

    def urlopen(request, *arguments, **options):
        body = next((body for end, body in replies.items() if request.full_url.endswith(end)), None)
        if body is None:
            raise URLError("not found")
        return addinfourl(io.BytesIO(gzip.compress(body.encode())), {"Content-Encoding": "gzip"}, "")

    def serve(attributes, lines, targets, format="ARFF"):
        header = [f"@attribute {name} {kind}" for name, kind in attributes.items()]
        arff = "\n".join(["@relation r", *header, "@data", *lines, ""])
        about = {
            "id": "7",
            "name": "r",
            "version": "1",
            "status": "active",
            "format": format,
            "description": "",
        }
        about |= {
            "url": "https://openml.invalid/r.arff",
            "md5_checksum": hashlib.md5(arff.encode()).hexdigest(),
        }
        features = [
            {"index": str(index), "name": name, "data_type": "numeric" if kind == "numeric" else "nominal"}
            | {"is_target": str(name in targets).lower(), "is_ignore": "false", "is_row_identifier": "false"}
            | {"number_of_missing_values": "0"}
            for index, (name, kind) in enumerate(attributes.items())
        ]
        replies["data/7"] = json.dumps({"data_set_description": about})
        replies["features/7"] = json.dumps({"data_features": {"feature": features}})
        replies["qualities/7"] = json.dumps({"data_qualities": {"quality": []}})
        replies["r.arff"] = arff

    monkeypatch.setattr("sklearn.datasets._openml.urlopen", urlopen)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    return serve


@pytest.mark.parametrize("values", [("0", "1"), ("FALSE", "TRUE")])
def test_openml_categories_may_be_numbers_or_booleans(openml, values):
    nominal = "{" + ",".join(values) + "}"
    lines = [f"{row**2 / 7},{values[row // 10]},{values[row % 2]}" for row in range(20)]
    openml({"age": "numeric", "deck": nominal, "survived": nominal}, lines, ["survived"])
    (dataset,) = load_datasets("openml:7")
    assert (dataset.name, dataset.n_columns, dataset.y.tolist()) == ("openml:7", 2, [0, 1] * 10)


def test_openml_gives_tags_as_a_column_each(openml):
    lines = [f"{row**2 / 7},{row % 2 == 0},{row % 3 == 0}" for row in range(20)]
    openml({"tempo": "numeric", "calm": "{False,True}", "sad": "{False,True}"}, lines, ["calm", "sad"])
    (dataset,) = load_datasets("openml:7", task="multilabel")
    assert dataset.classes == ["calm", "sad"]
    assert dataset.y[:3].tolist() == [[True, True], [False, False], [True, False]]


def test_openml_sets_may_be_sparse(openml):
    lines = [f"{{{row % 2} {row + 1},2 {(-1) ** row}}}" for row in range(20)]
    openml({"a": "numeric", "b": "numeric", "Y": "{-1,1}"}, lines, ["Y"], "Sparse_ARFF")
    (dataset,) = load_datasets("openml:7")
    assert (dataset.X[:2].tolist(), dataset.y.tolist()) == ([[1, 0], [0, 2]], [1, 0] * 10)


@pytest.mark.filterwarnings("ignore:A network error")
def test_an_openml_set_that_is_not_there_is_named(openml):
    with pytest.raises(MetaalError, match="openml:8: It could not be fetched"):
        load_datasets("openml:8")
