"""The page's HTTP interface. Rows and pictures come from the project file; no route takes a path."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from metaal.errors import MetaalError
from metaal.project import Project
from metaal.project.ledger import Author
from metaal.web.desk import Card, Desk
from metaal.web.guard import Guard, refusal


def make_app(project: Project, token: str | None = None) -> FastAPI:
    """The page for a project. Without a token, it answers only to loopback host names."""
    app = FastAPI(openapi_url=None, lifespan=_lifespan)
    app.state.desk = Desk(project)
    app.add_middleware(Guard, token=token)
    app.add_exception_handler(MetaalError, lambda _, error: refusal(400, str(error)))
    app.include_router(api)
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    yield
    app.state.desk.close()


async def _desk(request: Request) -> Desk:
    return request.app.state.desk


TheDesk = Annotated[Desk, Depends(_desk)]
api = APIRouter(prefix="/api")


class Visit(BaseModel):
    tab: str = Field(pattern=r"^\w{1,40}$")
    who: str = Field(min_length=1, max_length=100)

    @property
    def author(self) -> Author:
        return Author(self.who, f"page {self.tab}")


class BatchWish(Visit):
    showing: list[int] = []


class Reply(Visit):
    row: int
    state: Literal["labeled", "skipped", "rejected"] = "labeled"
    label: str = ""


class ClassChange(BaseModel):
    name: str
    old: str | None = None


class Reopening(BaseModel):
    state: Literal["pending", "skipped"]


@api.get("/project")
def describe(desk: TheDesk) -> dict[str, Any]:
    project = desk.project
    about = {"name": project.database.path.stem, "form": project.layout.form, "rows": project.layout.n_rows}
    prose = [name for name, kind in project.layout.kinds.items() if kind == "text"]
    return about | {"prose": prose, "who": project.author.who, "counts": desk.counts()}


@api.post("/batch")
def batch(desk: TheDesk, wish: BatchWish) -> dict[str, Any]:
    return desk.batch(wish.author, wish.showing)


@api.post("/answer")
def answer(desk: TheDesk, reply: Reply) -> dict[str, Any]:
    return desk.answer(reply.author, reply.row, reply.state, reply.label)


@api.post("/undo")
def undo(desk: TheDesk, visit: Visit) -> dict[str, Any]:
    return {"cards": desk.undo(visit.author), "counts": desk.counts()}


@api.post("/classes")
def change_class(desk: TheDesk, change: ClassChange) -> dict[str, Any]:
    if change.old is None:
        desk.project.add_class(change.name)
    else:
        desk.project.rename_class(change.old, change.name)
    return desk.counts()


@api.post("/reopen")
def reopen(desk: TheDesk, which: Reopening) -> int:
    return desk.project.release() if which.state == "pending" else desk.project.put_back()


@api.get("/history")
def history(
    desk: TheDesk, before: Annotated[int | None, Query(ge=0, lt=2**62)] = None, only: str | None = None
) -> list[Card]:
    return desk.history(before, only)


@api.get("/mistakes")
def mistakes(desk: TheDesk) -> list[Card]:
    return desk.mistakes()
