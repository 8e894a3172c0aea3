import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from metaal import MetaalError, Project
from metaal.project.store.database import address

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
        (lambda content: content[:-100], "its end is missing"),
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


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (PureWindowsPath(r"\\server\share\a b.metaal"), "file:////server/share/a%20b.metaal?mode=rw"),
        (PureWindowsPath(r"C:\work\p.metaal"), "file:///C:/work/p.metaal?mode=rw"),
        (PurePosixPath("/work/what?.metaal"), "file:///work/what%3F.metaal?mode=rw"),
    ],
)
def test_the_address_of_a_project_names_no_host(path, expected):
    assert address(path) == expected


def test_answers_are_synced_as_far_as_the_system_allows(project):
    with project.database.writing() as db:
        assert [db.execute(f"PRAGMA {name}").fetchone() for name in ("synchronous", "fullfsync")] == [
            (3,),
            (1,),
        ]


@needs_unix
def test_init_clears_away_what_a_killed_one_left(mail, tmp_path):
    mail.to_csv(data := tmp_path / "mail.csv", index=False)
    dying = "import os, sys, metaal.project.store.words as it; it.index_rows = lambda *_, **__: os._exit(9); "
    line = [
        sys.executable,
        "-c",
        dying + "import metaal; metaal.Project.create(*sys.argv[1:], strategy='random')",
    ]
    assert subprocess.run([*line, data, tmp_path / "p.metaal"]).returncode == 9
    assert not (tmp_path / "p.metaal").exists() and len(list(tmp_path.iterdir())) > 1
    Project.create(data, tmp_path / "p.metaal", strategy="random")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mail.csv", "p.metaal"]
