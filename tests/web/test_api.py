"""The routes and their guard, without a browser."""

import socket
import uuid

import pytest
from fastapi.testclient import TestClient
from typer.testing import CliRunner

import metaal.web
from metaal import MetaalError
from metaal.cli import app
from metaal.web import make_app, serve
from metaal.web.server import link_to


@pytest.fixture
def project(create):
    return create()


def client_for(project, address="http://localhost:8377", **options):
    client = TestClient(make_app(project, **options), address)
    client.params = {"project": project.id, "tab": "a", "who": "someone"}
    return client


@pytest.fixture
def client(project):
    return client_for(project)


def answer(client, **body):
    return client.post(
        "/api/answer", json={"request": uuid.uuid4().hex, "row": 1, "label": "low", "seen": 0} | body
    )


def test_a_row_tells_why_it_was_chosen_only_once_it_is_answered(client):
    cards = client.post("/api/batch", json={}).json()
    apart_from_content = [{**card, "row": 0, "id": "", "fields": []} for card in cards]
    assert apart_from_content == apart_from_content[:1] * 10
    reasons = [answer(client, row=card["row"]).json()["cards"][0]["answer"]["reason"] for card in cards]
    assert sum("to measure" in reason for reason in reasons) == 1


def test_every_route_that_takes_a_change_refuses_a_tab_of_another_project(client):
    client.params = client.params.set("project", "another")
    routes = [path for path, methods in client.app.openapi()["paths"].items() if "post" in methods]
    assert len(routes) > 15 and {client.post(path, json={}).status_code for path in routes} == {412}


def test_once_the_server_has_stopped_its_rows_soon_go_to_others(client, project, monkeypatch):
    monkeypatch.setattr("metaal.web.app.SECONDS_TO_RETURN", 0)
    with client:
        client.post("/api/batch", json={})
        assert project.counts().pending == 10
    assert len(project.ask(100)) == 60


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"row": 60}, "no row 60"),
        ({"label": "lwo"}, "lwo"),
        ({"label": ["low"]}, "low"),
        ({"seen": -1}, "seen"),
    ],
)
def test_a_bad_answer_is_refused(client, project, body, cause):
    reply = answer(client, **body)
    assert reply.status_code == 400 and cause in reply.json()["error"]
    assert project.history().empty


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.com"},
        {"Host": "localhost.example.com:8377"},
        {"Origin": "http://example.com"},
        {"Origin": "http://localhost:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_hosts_and_origins_are_refused(client, project, headers):
    client.headers.update(headers)
    assert answer(client).status_code == client.get("/api/about").status_code == 403
    assert project.history().empty


def test_links_name_the_address_and_the_token():
    assert link_to("127.0.0.1", 80, None) == "http://127.0.0.1:80/"
    assert link_to("::1", 80, None) == "http://[::1]:80/"
    assert link_to("0.0.0.0", 80, "abc") == f"http://{socket.gethostname()}:80/?token=abc"


def test_a_port_that_is_taken_is_named(project):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(MetaalError, match="another --host or --port"),
    ):
        serve(project, port=taken.getsockname()[1])


def test_a_shared_page_needs_the_current_token(project, monkeypatch):
    client = client_for(project, "http://office.example:8377", shared=True)
    assert [client.get(path).status_code for path in ("/", "/api/about", "/scripts/main.js")] == [401] * 3
    dead = client.get("/", params={"token": "gueß"})
    assert dead.status_code == 401 and dead.headers["content-type"].startswith("text/html")
    assert client.get("/", params={"token": project.token()}).url == "http://office.example:8377/"
    assert client.get("/api/about").json()["host"] is None and answer(client).status_code == 200

    monkeypatch.setattr(metaal.web, "serve", lambda *_, **__: None)
    assert CliRunner().invoke(app, ["label", str(project.path), "--new-link"]).exit_code == 0
    assert answer(client, row=2).status_code == 401


@pytest.mark.parametrize("path", ["/%2e%2e/app.py", "/..%2fapp.py", "/project.metaal", "/docs"])
def test_no_other_file_is_served(client, path):
    assert client.get(path).status_code == 404


def test_half_an_emoji_is_shown_as_a_question_mark(create, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"post": "cut \\ud83d"}\n{"post": "cut \\ud83d"}')
    client = client_for(create(tmp_path / "posts.jsonl"))
    assert client.post("/api/batch", json={}).json()[0]["fields"] == [["post", "cut ?"]]


def test_a_huge_request_is_refused(client):
    assert answer(client, label="x" * 2_000_000).status_code == 413
