"""The labeling page."""

from metaal.web.app import make_app
from metaal.web.server import serve

__all__ = ["make_app", "serve"]
