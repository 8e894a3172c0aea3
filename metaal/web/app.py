"""The page as a web application: its files, its routes, and how it reports errors."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from metaal.errors import MetaalError
from metaal.project import Project
from metaal.web import labeling, managing
from metaal.web.guard import Guard
from metaal.web.refusals import refusal, refusal_for
from metaal.web.visits import SECONDS_TO_RETURN

# Windows takes media types from its registry, which often calls scripts plain text. Browsers won't run those.
mimetypes.add_type("text/javascript", ".js")


def make_app(project: Project, shared: bool = False) -> FastAPI:
    """The page for a project. A `shared` one needs its token, and any other a loopback host name."""
    app = FastAPI(openapi_url=None, lifespan=_lifespan)
    app.state.project = project
    app.state.shared = shared
    app.state.sessions = {}
    app.add_middleware(Guard, project=project, shared=shared)
    app.exception_handler(MetaalError)(refusal_for)
    app.exception_handler(RequestValidationError)(_malformed)
    app.include_router(labeling.routes, prefix="/api")
    app.include_router(managing.routes, prefix="/api")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    with suppress(MetaalError):  # If the file is out of reach, the holds run out by themselves.
        for session in app.state.sessions.values():
            session.leave(SECONDS_TO_RETURN)


def _malformed(request: Request, error: RequestValidationError) -> Response:
    problem = error.errors()[0]
    return refusal(request, 400, f"The request's {problem['loc'][-1]} is wrong. {problem['msg']}.")
