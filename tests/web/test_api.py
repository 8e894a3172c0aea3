import time

import pytest
from fastapi.testclient import TestClient

from metaal.web import desk, make_app
from metaal.web.server import invitation


@pytest.fixture
def project(create):
    return create()


@pytest.fixture
def client(project):
    return TestClient(make_app(project), "http://localhost:8377")


def post(client, route, tab="a", **body):
    return client.post(f"/api/{route}", json={"tab": tab, "who": "someone", **body})


def rows(client, tab="a", **body):
    return [card["row"] for card in post(client, "batch", tab, **body).json()["cards"]]


def test_tabs_and_the_command_line_get_different_rows_and_a_tab_keeps_its_own(client, project):
    first, second, by_file = rows(client), rows(client, "b"), project.ask(10).index
    ahead = rows(client, showing=first)
    assert len({*first, *second, *by_file, *ahead}) == 40
    assert rows(client) == first


def test_a_row_tells_why_it_was_chosen_only_once_it_is_answered(client, project):
    project.configure(strategy="learned")
    cards = post(client, "batch").json()["cards"]
    assert all(
        card["answer"] is None and set(card) == {"row", "id", "fields", "pictures", "answer"}
        for card in cards
    )
    reasons = [
        post(client, "answer", row=card["row"], label="low").json()["answer"]["reason"] for card in cards
    ]
    assert all(reasons) and reasons.count("drawn at random, to measure accuracy") == 1


def test_undo_takes_back_only_what_this_tab_did(client, project):
    post(client, "answer", row=1, label="low")
    post(client, "answer", "b", row=2, label="high")
    assert [card["row"] for card in post(client, "undo").json()["cards"]] == [1]
    assert project.status().classes == {"low": 0, "high": 1}


def test_the_rows_of_a_forgotten_tab_go_to_others_but_those_of_a_file_do_not(client, project, monkeypatch):
    rows(client)
    project.ask(5)
    later = time.time() + desk.SECONDS_HELD + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(project.ask(100)) == 55


def test_stopping_the_server_releases_its_rows(client, project):
    project.ask(5)
    with client:
        rows(client)
    assert project.status().pending == 5


def test_the_history_comes_in_pages_and_by_class(client, project):
    project.tell(range(30), ["low"] * 25 + ["high"] * 5)
    first = client.get("/api/history").json()
    second = client.get("/api/history", params={"before": first[-1]["answer"]["event"]}).json()
    assert [card["row"] for card in first + second] == list(range(29, -1, -1))
    assert len(client.get("/api/history", params={"only": "high"}).json()) == 5


@pytest.mark.parametrize("body", [{"row": 60, "label": "low"}, {"row": 1, "label": "lwo"}, {"row": 1}])
def test_a_bad_answer_is_refused(client, project, body):
    reply = post(client, "answer", **body)
    assert reply.status_code == 400 and "There is no" in reply.json()["error"]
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
    assert post(client, "answer", row=1, label="low").status_code == 403
    assert client.get("/api/history").status_code == 403
    assert project.history().empty


def test_only_loopback_goes_without_a_token():
    assert invitation("127.0.0.1", 80) == (None, "http://127.0.0.1:80/")
    assert invitation("::1", 80) == (None, "http://[::1]:80/")
    token, link = invitation("0.0.0.0", 80)
    assert len(token) >= 32 and link.endswith(f"?token={token}")


def test_the_link_with_the_token_lets_a_browser_in(project):
    client = TestClient(make_app(project, token="secret"), "http://office.example:8377")
    assert [client.get(path).status_code for path in ("/", "/api/history", "/?token=gueß")] == [401] * 3
    assert client.get("/?token=secret").url == "http://office.example:8377/"
    assert post(client, "answer", row=1, label="low").status_code == 200


@pytest.mark.parametrize("path", ["/%2e%2e/app.py", "/..%2fapp.py", "/project.metaal", "/docs"])
def test_no_other_file_is_served(client, path):
    assert client.get(path).status_code == 404


def test_half_an_emoji_is_shown_as_a_question_mark(create, tmp_path):
    (tmp_path / "posts.jsonl").write_text('{"post": "cut \\ud83d"}\n{"post": "cut \\ud83d"}')
    client = TestClient(make_app(create(tmp_path / "posts.jsonl")), "http://localhost")
    assert post(client, "batch").json()["cards"][0]["fields"] == [["post", "cut ?"]]


def test_a_huge_request_is_refused(client):
    assert post(client, "answer", row=1, label="x" * 200_000).status_code == 413
