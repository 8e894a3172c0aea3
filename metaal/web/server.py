"""Running the page."""

import gc
import secrets
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from metaal.errors import MetaalError
from metaal.project import Project
from metaal.web.app import make_app

USUAL_PORT = 8377


def serve(
    project: Project, host: str = "127.0.0.1", port: int | None = None, open_browser: bool = True
) -> None:
    """Serve the page until Ctrl+C."""
    # Saving an answer gives up the interpreter dozens of times, and a fit would keep it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    # A full garbage collection stops every thread for 0.1 s, and the first fit's imports would set off two.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    with _listen(host, port) as listener:
        token, link = invitation(*listener.getsockname()[:2])
        print(f"Labeling {project.database.path.name} at {link}\nPress Ctrl+C to stop.", flush=True)
        if open_browser:
            # A text-mode browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(make_app(project, token), log_level="warning", proxy_headers=False)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def invitation(address: str, port: int) -> tuple[str | None, str]:
    """The token that a page at this address needs, if any, and the link to it."""
    ip = ip_address(address)
    name = socket.gethostname() if ip.is_unspecified else f"[{ip}]" if ip.version == 6 else ip
    token = None if ip.is_loopback else secrets.token_urlsafe(24)
    return token, f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, USUAL_PORT if port is None else port), family=family)
    except OSError as error:
        if port is None:
            return _listen(host, 0)
        raise MetaalError(
            f"Can't listen on {host}: {error.strerror}. Try another --host or --port."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
