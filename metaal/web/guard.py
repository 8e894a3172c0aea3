"""Who may talk to the page."""

import re
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_REQUEST_BYTES = 100_000
_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses other sites, and either other host names or, if there is a token, those who lack it."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        own_reply = self._check(Request(scope)) if scope["type"] == "http" else None
        await (own_reply or self.app)(scope, receive, send_with_headers)

    def _check(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "")
        # Another site can point its own name at this computer, and would then count as the same origin.
        if self.token is None and not _LOOPBACK.fullmatch(host):
            return refusal(
                403, "This page answers only to localhost. To share it, run `metaal label --host`."
            )
        foreign = headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}")
        if foreign or (
            headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.url.path != "/"
        ):
            return refusal(
                403,
                "This page takes no requests from other sites. Open the link that `metaal label` printed.",
            )
        length = headers.get("content-length", "0")
        if "transfer-encoding" in headers or not length.isdecimal() or int(length) > MAX_REQUEST_BYTES:
            return refusal(
                413, f"A request must state its length, which may be up to {MAX_REQUEST_BYTES:,} bytes."
            )
        return self._check_token(request, self.token) if self.token else None

    @staticmethod
    def _check_token(request: Request, token: str) -> Response | None:
        def is_token(text: str) -> bool:
            return secrets.compare_digest(text.encode(), token.encode())

        # Browsers share cookies between ports, and two projects may be open at once.
        cookie = f"metaal-{request.url.port}"
        if is_token(request.query_params.get("token", "")):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(cookie, token, httponly=True)
            return welcome
        if is_token(request.cookies.get(cookie, "")):
            return None
        return refusal(401, "Open the whole link that `metaal label` printed, with its token.")


def refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status)
