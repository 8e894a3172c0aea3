"""A labeling project: one SQLite file with the data, the policy and every answer."""

from metaal.project.cards import Card
from metaal.project.project import Project
from metaal.project.recording import Conflict
from metaal.project.results import Status
from metaal.project.session import Saved, Session
from metaal.project.settings import Settings
from metaal.project.store.database import Unavailable

__all__ = ["Card", "Conflict", "Project", "Saved", "Session", "Settings", "Status", "Unavailable"]
