"""Who may talk to the page."""

import re
import secrets

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from metaal.errors import MetaalError
from metaal.project import Project
from metaal.web.refusals import refusal, refusal_for

MAX_REQUEST_BYTES = 1_000_000
COOKIE_SECONDS = 365 * 24 * 3600
_LOOPBACK = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?")
_PUBLIC = {"/styles/base.css"}  # A refusal is a page too.
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """Refuses other sites, and either other host names or, on a shared page, those who lack the token."""

    def __init__(self, app: ASGIApp, project: Project, shared: bool) -> None:
        self.app, self.project, self.shared = app, project, shared

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        own_reply = await self._check(Request(scope)) if scope["type"] == "http" else None
        await (own_reply or self.app)(scope, receive, send_with_headers)

    async def _check(self, request: Request) -> Response | None:
        # Another site can point its own name at this computer, and would then count as the same origin.
        if not self.shared and not _LOOPBACK.fullmatch(request.headers.get("host", "")):
            return refusal(request, 403, "It answers only to localhost. To share it, start it with --host.")
        if _is_from_another_site(request):
            return refusal(request, 403, "It takes no requests from other sites. Open its own link.")
        if not _has_fair_length(request):
            limit = f"A request must state its length, which may be up to {MAX_REQUEST_BYTES:,} bytes."
            return refusal(request, 413, limit)
        if self.shared and request.url.path not in _PUBLIC:
            return await self._check_token(request)
        return None

    async def _check_token(self, request: Request) -> Response | None:
        try:
            # Read for each request, so that a link can be revoked while the page is served.
            token = await run_in_threadpool(self.project.token)
        except MetaalError as error:
            return refusal_for(request, error)
        # Browsers share cookies between ports, and two projects may be open at once.
        cookie = f"metaal-{self.project.id}"
        if _matches(request.query_params.get("token", ""), token):
            welcome = RedirectResponse("/", 303)
            welcome.set_cookie(cookie, token, max_age=COOKIE_SECONDS, httponly=True)
            return welcome
        if _matches(request.cookies.get(cookie, ""), token):
            return None
        message = (
            "This link is incomplete, revoked, or for another project. Ask its sender for the current one."
        )
        return refusal(request, 401, message)


def _is_from_another_site(request: Request) -> bool:
    host, origin = request.headers.get("host"), request.headers.get("origin")
    if origin not in (None, f"http://{host}", f"https://{host}"):
        return True
    # The link itself may be followed from anywhere, such as a mail or a chat.
    return request.url.path != "/" and request.headers.get("sec-fetch-site") in ("cross-site", "same-site")


def _has_fair_length(request: Request) -> bool:
    length = request.headers.get("content-length", "0")
    return (
        "transfer-encoding" not in request.headers and length.isdecimal() and int(length) <= MAX_REQUEST_BYTES
    )


def _matches(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(), token.encode())
