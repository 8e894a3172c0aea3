"""Who is asking. Every request names its project, its tab and its labeler."""

from typing import Annotated

from fastapi import Depends, Query, Request

from metaal.project import Project, Session

SECONDS_TO_RETURN = 60
"""How long a tab keeps its rows once it has closed or the server has stopped: enough to reload or restart."""


def _session(
    request: Request,
    project: str,
    tab: Annotated[str, Query(pattern=r"^\w{1,40}$")],
    who: Annotated[str, Query(min_length=1, max_length=100)],
) -> Session:
    session = Session(request.app.state.project, who, tab, project)
    request.app.state.sessions[tab] = session
    return session


TheSession = Annotated[Session, Depends(_session)]


async def _project(request: Request, _: TheSession) -> Project:
    return request.app.state.project


TheProject = Annotated[Project, Depends(_project)]
"""The project, once the request's session has shown that it is the one meant."""
