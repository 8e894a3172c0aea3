"""Running the page."""

import gc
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

# Tried in this order, so that a second project's link stays the same from day to day too. 0 is any free port.
USUAL_PORTS = [*range(8377, 8387), 0]


def serve(
    project: Project, host: str = "127.0.0.1", port: int | None = None, open_browser: bool = True
) -> None:
    """Serve the page until Ctrl+C."""
    # Saving an answer gives up the interpreter dozens of times, and a fit would keep it for 5 ms each time.
    sys.setswitchinterval(0.0005)
    # A full garbage collection stops every thread for 0.1 s, and the first fit's imports would set off two.
    gc.set_threshold(*gc.get_threshold()[:2], 1000)
    with _listen(host, USUAL_PORTS if port is None else [port]) as listener:
        address, bound_port = listener.getsockname()[:2]
        shared = not ip_address(address).is_loopback
        link = link_to(address, bound_port, project.token() if shared else None)
        print(f"Labeling {project.path.name} at {link}\nPress Ctrl+C to stop.", flush=True)
        threading.Thread(target=project.warm_up, daemon=True).start()
        if open_browser:
            # A text-mode browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        config = uvicorn.Config(make_app(project, shared), log_level="warning", proxy_headers=False)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def link_to(address: str, port: int, token: str | None) -> str:
    ip = ip_address(address)
    written = f"[{ip}]" if ip.version == 6 else str(ip)
    name = socket.gethostname() if ip.is_unspecified else written
    return f"http://{name}:{port}/" + (f"?token={token}" if token else "")


def _listen(host: str, ports: list[int]) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            listener = socket.create_server((host, port), family=family)
        except OSError as error:
            reason = error.strerror
            continue
        # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    raise MetaalError(f"Can't listen on {host}: {reason}. Try another --host or --port.")
