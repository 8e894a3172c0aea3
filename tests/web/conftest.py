import os
import shutil
from contextlib import ExitStack

import pandas as pd
import pytest

from metaal import Project

from .browsers import Chromium, Firefox
from .servers import Server


def pytest_generate_tests(metafunc):
    """Tests run in Chromium, and in Firefox too if they are marked so."""
    if "browser" in metafunc.fixturenames:
        in_both = metafunc.definition.get_closest_marker("firefox_too")
        metafunc.parametrize("browser", ["chromium", "firefox"] if in_both else ["chromium"], indirect=True)


def find_program(*names):
    missing = pytest.fail if os.environ.get("METAAL_REQUIRE_BROWSER") == "1" else pytest.skip
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"This test needs {names[0]} on the PATH. On Debian: apt-get install {names[0]}")


@pytest.fixture(scope="package")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def chromium_path():
    return find_program("chromium", "chromium-browser")


@pytest.fixture(scope="package")
def chromium(chromium_path, playwright):
    browser = Chromium(playwright, chromium_path)
    yield browser
    browser.close()


@pytest.fixture(scope="package")
def firefox(tmp_path_factory):
    browser = Firefox(find_program("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox"))
    yield browser
    browser.close()


@pytest.fixture
def browser(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def create(tmp_path):
    """Makes a project: by default of 60 numbers, of which a row's id tells whether it is low or high."""

    def create(data=None, name="project", **options):
        data = pd.DataFrame({"x": [row / 7 for row in range(60)]}) if data is None else data
        defaults = {"classes": ["low", "high"], "embed": "none"}
        if "task" not in options and "find" not in options:
            defaults |= {"strategy": "margin", "learner": "logistic"}
        return Project.create(data, tmp_path / f"{name}.metaal", **defaults | options)

    return create


@pytest.fixture
def serve():
    def serve(project, shared=False):
        server = Server(project, shared)
        stack.callback(server.stop)
        return server

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def visit(browser, serve):
    """Opens a link in a profile of its own, or in a tab `beside` another. A script's error fails the test."""
    tabs = []

    def visit(link, beside=None, **options):
        profile = beside.profile if beside else browser.new_profile(**options)
        if not beside:
            stack.callback(browser.close_profile, profile)
        tab = browser.new_tab(profile)
        tab.profile = profile
        tab.goto(link)
        tabs.append(tab)
        return tab

    with ExitStack() as stack:
        yield visit
        assert not [problem for tab in tabs for problem in tab.run("window.problems ?? []")]


@pytest.fixture
def open_page(serve, visit):
    """Serves a project, and gives a tab on it."""
    return lambda project, **options: visit(serve(project).link, **options)
