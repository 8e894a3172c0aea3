"""The fixtures of format 1 were made by metaal 0.3.0."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from metaal import MetaalError, Project
from metaal.project.store import migrations

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.fixture
def copied(tmp_path):
    return lambda name: Path(shutil.copy(FIXTURES / f"{name}.metaal", tmp_path))


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def history_of(project):
    return json.loads(project.history().to_json(orient="values"))


@pytest.mark.parametrize("name", ["format1", "format2"])
def test_a_project_of_each_format_still_works(copied, name):
    project = Project(copied(name), who="script")
    status = project.status()
    assert (status.labeled, status.pending, status.skipped, status.rejected) == (22, 3, 1, 1)
    assert list(status.classes) == ["small", "big"] and status.accuracy.audited > 0
    assert project.history()["undone"].sum() == 1
    batch = project.ask(5)
    assert project.tell(batch.assign(label="large")).new == 5
    project.undo()
    assert project.export()["id"].tolist() == [f"{row:03}" for row in range(60)]
    new = pd.DataFrame({"weight": [1.0, 30.0], "town": ["Bern", "Zürich"], "sent": ["2024-02-03"] * 2})
    assert project.predict(new)["predicted"].tolist() == ["small", "big"]


def test_format_1_opens_whole_and_keeps_its_encoding(copied):
    path, said = copied("format1_team"), json.loads((FIXTURES / "format1_team.json").read_text())
    features = query(path, "SELECT * FROM features")
    project = Project(path)
    status, exported = project.status(), project.export()
    assert history_of(project) == said["history"]
    assert exported["label"].fillna("").tolist() == said["labels"]
    assert (status.pending, status.disputed, project.classes) == (said["pending"], 0, ["billing", "delivery"])
    assert sorted(project.state().audit & project.state().rows.labels.keys()) == said["audited"]
    assert query(path, "SELECT * FROM features") == features
    assert project.encoded_rows().encoder.pretrained is None
    assert project.predict(exported[["text", "photo"]])["confidence"].tolist() == pytest.approx(
        exported["confidence"].tolist(), abs=2e-4
    )
    assert project.search("T07")["id"].tolist() == ["T07"]
    assert Project(path).id == project.id


def test_format_1_takes_new_rows_and_its_history_stays(copied):
    project = Project(copied("format1_team"))
    before, rows = history_of(project), project.export()[["id", "text", "photo"]]
    assert project.add(rows[:30].assign(id=[f"N{row}" for row in range(30)])).new == 30
    assert history_of(project) == before
    exported = project.export()
    assert exported["predicted"][50:].tolist() == exported["predicted"][:30].tolist()
    assert project.tell("N0", "invoices").new == 1 and project.export()["label"][50] == "billing"


def test_features_that_todays_encoder_would_not_give_are_made_again(copied):
    path = copied("format1")
    [(stored,)] = query(path, "SELECT numbers FROM features")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE features SET numbers = ?", [(-np.frombuffer(stored, "<f4")).tobytes()])
    project = Project(path)
    exported = project.export().dropna(subset="predicted")
    assert project.predict(exported[["weight", "town", "sent"]])["predicted"].tolist() == list(
        exported["predicted"]
    )


def test_a_migration_that_fails_changes_nothing(copied, monkeypatch):
    def fail(*_, **__):
        raise MetaalError("the disk is full")

    path = copied("format1")
    monkeypatch.setattr(migrations.words, "index_rows", fail)
    with pytest.raises(MetaalError, match="the disk is full"):
        Project(path)
    assert path.read_bytes() == (FIXTURES / "format1.metaal").read_bytes()


def test_a_migrated_project_has_the_tables_of_a_new_one(copied, project):
    schema = (
        "SELECT type, name, (SELECT group_concat(name) FROM pragma_table_info(it.name)) FROM sqlite_schema it"
    )
    assert sorted(query(Project(copied("format1")).path, schema)) == sorted(query(project.path, schema))
