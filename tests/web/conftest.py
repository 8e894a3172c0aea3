import os
import shutil
import socket
import threading
from contextlib import ExitStack

import pandas as pd
import pytest
import uvicorn

from metaal import Project
from metaal.web import make_app


@pytest.fixture
def create(tmp_path):
    def create(data=None, **options):
        data = pd.DataFrame({"x": [row / 7 for row in range(60)]}) if data is None else data
        options = {"classes": ["low", "high"], "strategy": "margin", "learner": "logistic"} | options
        return Project.create(data, tmp_path / "project.metaal", **options)

    return create


@pytest.fixture(scope="session")
def browser():
    missing = pytest.fail if os.environ.get("METAAL_REQUIRE_BROWSER") == "1" else pytest.skip
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        missing("The page's tests need Chromium on the PATH. On Debian: apt-get install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def open_page(browser):
    """Serves a project and opens it. An error in a script, or a request to elsewhere, fails the test."""
    problems = []

    def open_page(project):
        listener = socket.create_server(("127.0.0.1", 0))
        link = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server = uvicorn.Server(uvicorn.Config(make_app(project), log_level="warning"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        page = stack.enter_context(browser.new_page())
        page.on("pageerror", problems.append)
        page.on("request", lambda it: it.url.startswith((link, "data:")) or problems.append(it.url))
        page.goto(link)
        page.wait_for_selector(".card")
        return page

    with ExitStack() as stack:
        yield open_page
    assert not problems
