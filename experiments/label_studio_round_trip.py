"""Send each kind of label through a real Label Studio server, and check that it comes back exactly.

    uv venv ls && uv pip install --python ls label-studio    # It pins versions, so keep it apart.
    python experiments/label_studio_round_trip.py ls/bin/label-studio

The script starts the server on 127.0.0.1, with a folder of its own. For each task it imports metaal's
tasks and config, submits made-up annotations through the API, and tells metaal the JSON and the CSV export.
"""

import argparse
import json
import os
import secrets
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import pandas as pd

from metaal import Project

N_ROWS = 50
USER = "labeler@example.com"
NAMES = ["Ada", "Zoe\u0308", "Bo"]
TEXTS = [f"{'🙂' * (row % 3)} {NAMES[row % 3]} paid\nbill {row} in Oslo".strip() for row in range(N_ROWS)]
CLASSES = {
    "classification": ["under $50", "R&D <new>"],
    "multilabel": ["under $50", "late", "paid"],
    "entities": ["person", "city"],
    "regression": [],
}


def true_label(task: str, row: int) -> Any:
    text, classes = TEXTS[row], CLASSES[task]
    spans = [
        {"start": text.index(words), "end": text.index(words) + len(words), "label": name}
        for words, name in ((NAMES[row % 3], "person"), ("Oslo", "city"))
    ]
    return {
        "classification": CLASSES["classification"][row % 2],
        "multilabel": sorted(classes[: row % 4]),
        "entities": spans[: (row + 1) % 3],
        "regression": row * 1.25 - 10,
    }[task]


def results(task: str, row: int) -> list[dict[str, Any]]:
    """The true label as Label Studio's editor would submit it."""
    label = true_label(task, row)
    if task == "regression":
        kind, values = "number", [{"number": label}]
    elif task == "entities":
        quoted = [span | {"text": TEXTS[row][span["start"] : span["end"]]} for span in label]
        kind, values = "labels", [span | {"labels": [span.pop("label")]} for span in quoted]
    else:
        names = [name.replace("$", "\uff04") for name in ([label] if isinstance(label, str) else label)]
        kind, values = "choices", [{"choices": names}] if names else []
    return [{"from_name": "label", "to_name": "text", "type": kind, "value": value} for value in values]


@contextmanager
def label_studio(program: str, folder: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, password = secrets.token_hex(20), secrets.token_hex(12)
    options = ["--no-browser", "--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", str(folder)]
    account = ["--username", USER, "--password", password, "--user-token", token, "--enable-legacy-api-token"]
    offline = {
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [program, "start", *options, *account], env=os.environ | offline, stdout=log, stderr=log
        )
    try:
        headers = {"Authorization": f"Token {token}"}
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}", headers=headers, timeout=300, trust_env=False
        ) as api:
            while server.poll() is None and not is_up(api):
                time.sleep(2)
            if server.poll() is not None:
                raise SystemExit((folder / "server.log").read_text())
            yield api
    finally:
        server.terminate()
        server.wait()


def is_up(api: httpx.Client) -> bool:
    with suppress(httpx.TransportError):
        return api.get("/health").is_success
    return False


def new_project(task: str, path: Path) -> Project:
    data = pd.DataFrame({"text": TEXTS})
    return Project.create(data, path, task=task, classes=CLASSES[task], embed="none", strategy="random")


def upload(api: httpx.Client, project: Project, n: int, tasks: Path) -> int:
    """Returns the number of the Label Studio project."""
    project.ask(n, tasks)
    config = {"title": tasks.stem, "label_config": tasks.with_suffix(".xml").read_text("utf-8")}
    number = api.post("/api/projects", json=config).raise_for_status().json()["id"]
    api.post(f"/api/projects/{number}/import", json=json.loads(tasks.read_text())).raise_for_status()
    return number


def download(api: httpx.Client, number: int, path: Path, every_task: bool = False) -> Path:
    query = {"exportType": path.suffix[1:].upper(), "download_all_tasks": every_task}
    path.write_bytes(api.get(f"/api/projects/{number}/export", params=query).raise_for_status().content)
    return path


def round_trip(api: httpx.Client, task: str, folder: Path) -> None:
    number = upload(api, new_project(task, folder / f"{task}.metaal"), N_ROWS, folder / f"{task}.json")
    for item in json.loads(download(api, number, folder / "open.json", every_task=True).read_bytes()):
        annotation = {"result": results(task, int(item["data"]["metaal_id"]))}
        api.post(f"/api/tasks/{item['id']}/annotations", json=annotation).raise_for_status()
    for form in ("json", "csv"):
        project = new_project(task, folder / f"{task}-{form}.metaal")
        project.tell(download(api, number, folder / f"{task}-export.{form}"))
        told = project.history()
        exact = sum(
            label == true_label(task, int(id)) for id, label in zip(told["id"], told["label"], strict=True)
        )
        print(
            f"{task:<15} {form:<5} {exact} exact, {len(told) - exact} wrong, {N_ROWS - len(told)} unanswered",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("program", help="the label-studio command")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, label_studio(arguments.program, Path(folder)) as api:
        for task in CLASSES:
            round_trip(api, task, Path(folder))


if __name__ == "__main__":
    main()
