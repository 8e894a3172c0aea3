"""Saying no: as JSON to the page's scripts, and as a page to a person who followed a link."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from metaal.errors import MetaalError
from metaal.project import Conflict, Unavailable

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>metaal</title>
<link rel="stylesheet" href="/styles/base.css">
<body class="refusal"><h1>This page can't be opened</h1><p>{message}</p></body>
</html>"""


def refusal(request: Request, status: int, message: str) -> Response:
    if request.url.path.startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return HTMLResponse(_PAGE.format(message=escape(message)), status)


def refusal_for(request: Request, error: MetaalError) -> Response:
    """The page gives a request up after a 400 or a 409. After any other status it tries again."""
    if isinstance(error, Unavailable):
        status = 503
    elif isinstance(error, Conflict):
        # An answer for another project must wait until that project is served here again.
        status = 412 if error.kind == "project" else 409
    else:
        status = 400
    return refusal(request, status, str(error))
