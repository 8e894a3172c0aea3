"""`metaal label --host`, reached from another computer: a second network namespace."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import pytest

from .browsers import Chromium
from .servers import standing

HOST, GUEST = "192.0.2.1", "192.0.2.2"


def ip(command):
    subprocess.run(["ip", *command.split()], check=True, capture_output=True, text=True)


@pytest.fixture
def computers():
    """The commands that run a program in each of two namespaces, which are linked only to each other."""
    if not shutil.which("ip") or os.geteuid() != 0:
        pytest.skip("Making a network namespace takes root and iproute2.")
    host, guest = (f"metaal-{name}-{os.getpid()}" for name in ("host", "guest"))
    with ExitStack() as stack:
        try:
            for name in (host, guest):
                ip(f"netns add {name}")
                stack.callback(ip, f"netns delete {name}")
            ip(f"-n {host} link add name wire type veth peer name wire netns {guest}")
        except subprocess.CalledProcessError as error:
            pytest.skip(f"This system allows no linked network namespaces: {error.stderr}")
        for name, address in {host: HOST, guest: GUEST}.items():
            ip(f"-n {name} address add {address}/24 dev wire")
            ip(f"-n {name} link set wire up")
            ip(f"-n {name} link set lo up")
        yield [["ip", "netns", "exec", name] for name in (host, guest)]


@contextmanager
def sharing(on_host, project, *options):
    command = [
        *on_host,
        sys.executable,
        "-m",
        "metaal",
        "label",
        project.path,
        "--host",
        HOST,
        "--no-browser",
    ]
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.send_signal(signal.SIGINT)


def test_a_shared_link_survives_a_restart_until_it_is_revoked(
    computers, create, playwright, chromium_path, tmp_path
):
    project, (on_host, on_guest) = create(), computers
    launcher = tmp_path / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {shlex.join([*on_guest, chromium_path])} --no-proxy-server "$@"\n')
    launcher.chmod(0o755)
    with ExitStack() as stack:
        browser = Chromium(playwright, launcher)
        stack.callback(browser.close)
        tab = browser.new_tab(browser.new_profile())
        with sharing(on_host, project) as link:
            tab.goto(link)
            tab.sees("dialog", "What is your name?")
            tab.press(*"guest", "Enter")
            given = {tab.answer("1"): "low"}
            tab.saved()
        given[tab.answer("2")] = "high"
        tab.sees("#connection", "1 answer is kept")

        with sharing(on_host, project) as link_after_restart:
            assert link_after_restart == link
            tab.saved()
            token = project.token(renew=True)
            given[tab.answer("1")] = "low"
            tab.sees("#connection", "revoked")
            tab.goto(link)
            tab.sees("p", "revoked")
            assert len(standing(project)) == 2
            tab.goto(f"{link.partition('?')[0]}?token={token}")
            tab.row()
    assert standing(project) == given and set(project.history()["who"]) == {"guest"}
