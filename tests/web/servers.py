"""A server for a test to stop and start, behind a network that the test can break."""

import asyncio
import socket
import threading

import uvicorn
from starlette.responses import Response

from metaal.web import make_app


class Server:
    """`faults` maps a route, or "*" for all, to what happens to its requests.

    "hang": no reply until the fault is lifted, and then an error. "delay": it goes through once the fault is
    lifted. "fail": an error at once. "lose": it goes through, and an error comes in the place of its reply.
    """

    def __init__(self, project, shared=False):
        self.port, self.shared, self.faults, self.requests = 0, shared, {}, []
        self.start(project)

    @property
    def link(self):
        return f"http://127.0.0.1:{self.port}/"

    def start(self, project):
        self.app = make_app(project, self.shared)
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        self.server = uvicorn.Server(uvicorn.Config(self._network, interface="asgi3", log_level="warning"))
        self.thread = threading.Thread(target=self.server.run, args=[[listener]])
        self.thread.start()

    def stop(self):
        self.faults.clear()
        self.server.should_exit = True
        self.thread.join()

    def _fault(self, route):
        return self.faults.get(route) or self.faults.get("*")

    async def _network(self, scope, receive, send):
        _, is_api, route = scope.get("path", "").partition("/api/")
        fault = is_api and self._fault(route)
        self.requests.append(route)
        while fault in ("hang", "delay") and self._fault(route) == fault:
            await asyncio.sleep(0.02)
        if fault == "lose":
            await self.app(scope, receive, lambda _: asyncio.sleep(0))
        await (Response(status_code=502) if fault in ("hang", "fail", "lose") else self.app)(
            scope, receive, send
        )


def standing(project):
    """The latest answer for each id, by the project's own history."""
    history = project.history().query("not undone")
    return dict(zip(history["id"], history["label"].fillna(history["state"]), strict=True))
