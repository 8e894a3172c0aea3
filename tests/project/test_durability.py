import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from metaal import MetaalError, Project

HERE = Path(__file__).parent
needs_unix = pytest.mark.skipif(sys.platform != "linux", reason="it forks and limits processes as Linux does")


@needs_unix
def test_kills_and_eight_labelers_lose_nothing():
    script = HERE.parents[1] / "experiments" / "project_durability.py"
    done = subprocess.run([sys.executable, script, "--kills=6", "--rounds=1"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    kills, crowd = map(json.loads, done.stdout.splitlines())
    assert kills["acknowledged"] > 0 and crowd["answers"] == 80


@needs_unix
def test_a_full_disk_gives_a_clear_error_and_loses_nothing(project, write, labels_of):
    import resource

    project.tell("000", "ham")
    path = project.path
    answers = write("id,label\n" + "".join(f"{row},spam\n" for row in range(300)))
    size = path.stat().st_size
    done = subprocess.run(
        [sys.executable, "-m", "metaal", "tell", path, answers],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1 and "earlier answers are safe" in done.stderr
    assert labels_of(project) == {"000": "ham"}
    assert project.tell(answers).new == 299


def test_a_project_is_one_file(project, answer, truth, tmp_path):
    answer(project, truth, 1)
    assert list(tmp_path.iterdir()) == [project.path]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: b"", r"empty \(0 bytes\)"),
        (lambda content: b"id,label\n" * 100, "not a metaal project"),
        (lambda content: content[: len(content) // 2], "damaged"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(project, damage, message):
    path = project.path
    path.write_bytes(content := damage(path.read_bytes()))
    with pytest.raises(MetaalError, match=message):
        Project(path).status()
    assert path.read_bytes() == content


def test_a_missing_project_is_not_created(tmp_path):
    with pytest.raises(MetaalError, match="There is no project"):
        Project(tmp_path / "typo.metaal")
    assert not list(tmp_path.iterdir())


def test_a_project_from_a_later_version_is_refused(project):
    with closing(sqlite3.connect(project.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(MetaalError, match="Upgrade metaal"):
        Project(project.path)


def test_a_project_of_format_1_still_works(tmp_path):
    project = Project(shutil.copy(HERE / "fixtures" / "format1.metaal", tmp_path))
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
