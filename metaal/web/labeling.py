"""The routes that hand out rows and take answers. The project decides; they only carry its decisions."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, JsonValue

from metaal.web.visits import SECONDS_TO_RETURN, TheProject, TheSession

LIST_LENGTH = 20
routes = APIRouter()

Number = Annotated[int, Field(ge=0, lt=2**53)]
State = Literal["labeled", "skipped", "rejected"]


class Batch(BaseModel):
    n: int = Field(10, ge=1, le=100)
    showing: list[Number] = []


class Change(BaseModel):
    request: str = Field(pattern=r"^\w{1,64}$")
    """Made up by the tab. A change that arrives twice under one name is made once."""


class Answer(Change):
    row: Number
    state: State = "labeled"
    label: JsonValue = None
    seen: Number
    """The version of the row that the tab showed."""


class Undo(Change):
    of: str | None = None
    """The request to take back. By default, this person's latest answer."""


class Row(BaseModel):
    row: Number


class HistoryFilter(BaseModel):
    before: Number | None = None
    only: str | None = None
    state: State | None = None


class Search(BaseModel):
    query: str = Field(max_length=1000)
    by: Literal["words", "meaning"] = "words"


@routes.get("/about")
def about(request: Request) -> Any:
    """What a tab needs to know first. On a shared page, nobody is taken for the host."""
    project = request.app.state.project
    host = None if request.app.state.shared else project.author.who
    return asdict(project.about()) | {"host": host, "counts": project.counts()}


@routes.post("/batch")
def batch(session: TheSession, wanted: Batch) -> Any:
    return session.next_rows(wanted.n, wanted.showing)


@routes.post("/renew")
def renew(session: TheSession, project: TheProject) -> Any:
    return {"held": session.renew(), "counts": project.counts()}


@routes.post("/leave")
def leave(session: TheSession) -> None:
    session.leave(SECONDS_TO_RETURN)


@routes.post("/answer")
def answer(session: TheSession, project: TheProject, given: Answer) -> Any:
    saved = session.answer(given.request, given.row, given.state, given.label, seen=given.seen)
    return {"outcome": saved.outcome, "cards": [saved.card], "counts": project.counts()}


@routes.post("/undo")
def undo(session: TheSession, project: TheProject, wanted: Undo) -> Any:
    return {"cards": session.undo(wanted.request, wanted.of), "counts": project.counts()}


@routes.post("/row")
def row(session: TheSession, which: Row) -> Any:
    return session.cards([which.row])


@routes.post("/history")
def history(session: TheSession, wanted: HistoryFilter) -> Any:
    return session.history(before=wanted.before, only=wanted.only, state=wanted.state, n=LIST_LENGTH)


@routes.post("/disagreements")
def disagreements(session: TheSession) -> Any:
    return session.disagreements(n=LIST_LENGTH)


@routes.post("/mistakes")
def mistakes(session: TheSession) -> Any:
    return session.mistakes(n=LIST_LENGTH)


@routes.post("/search")
def search(session: TheSession, wanted: Search) -> Any:
    return session.search(wanted.query, by=wanted.by, n=LIST_LENGTH)


@routes.post("/similar")
def similar(session: TheSession, which: Row) -> Any:
    return session.similar(which.row, n=LIST_LENGTH)
