"""The routes for the project as a whole: its status, classes, settings and export."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import BaseModel
from starlette.background import BackgroundTask

from metaal.web.visits import TheProject

routes = APIRouter()


class ClassName(BaseModel):
    name: str


class NewClass(ClassName):
    sure: bool = False
    """Add it even if it looks like a typo of another class."""


class Renaming(ClassName):
    to: str
    merge: bool = False


class Description(ClassName):
    description: str


class Settings(BaseModel):
    """The settings that the page may change. Those that a request leaves out stay as they are."""

    guidelines: str = ""
    keywords: list[str] = []
    budget: int | None = None
    # The other stopping rules can only be removed.
    target: None = None
    stable: None = None
    recall: None = None


class Export(BaseModel):
    format: Literal["csv", "xlsx", "jsonl", "parquet", "ris"]


@routes.post("/status")
def status(project: TheProject) -> Any:
    now = project.status(quick=True)
    return now.to_dict() | {"remarks": now.remarks, "progress": project.progress()}


@routes.post("/classes/add")
def add_class(project: TheProject, new: NewClass) -> Any:
    lookalike = None if new.sure else project.similar_class(new.name)
    if lookalike is None:
        project.add_class(new.name)
    return {"lookalike": lookalike, "counts": project.counts()}


@routes.post("/classes/rename")
def rename_class(project: TheProject, renaming: Renaming) -> Any:
    project.rename_class(renaming.name, renaming.to, merge=renaming.merge)
    return {"counts": project.counts()}


@routes.post("/classes/describe")
def describe_class(project: TheProject, described: Description) -> Any:
    project.describe_class(described.name, described.description)
    return {"counts": project.counts()}


@routes.post("/classes/delete")
def delete_class(project: TheProject, which: ClassName) -> Any:
    project.delete_class(which.name)
    return {"counts": project.counts()}


@routes.post("/settings")
def change_settings(project: TheProject, settings: Settings) -> Any:
    project.configure(**settings.model_dump(exclude_unset=True))
    return {"counts": project.counts()}


@routes.post("/release")
def release(project: TheProject) -> Any:
    project.release()
    return {"counts": project.counts()}


@routes.post("/put-back")
def put_back(project: TheProject) -> Any:
    project.put_back()
    return {"counts": project.counts()}


@routes.post("/export")
def export(project: TheProject, wanted: Export) -> FileResponse:
    folder = TemporaryDirectory()
    path = Path(folder.name, f"export.{wanted.format}")
    project.export(path)
    return FileResponse(path, background=BackgroundTask(folder.cleanup))
