"""A labeling project: one SQLite file with the data, the policy and every answer."""

from metaal.project.project import Project

__all__ = ["Project"]
