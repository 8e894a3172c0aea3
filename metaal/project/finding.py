"""Finding the rows of one class: the project's two classes, and how far the search has come."""

from dataclasses import replace
from sqlite3 import Connection
from typing import TYPE_CHECKING

from metaal.errors import unknown
from metaal.project.current import ProjectState
from metaal.project.settings import Layout
from metaal.project.store.classes import Classes
from metaal.spelling import class_key

if TYPE_CHECKING:
    from metaal.objectives.finding_progress import FindingProgress

OPPOSITES = {"include": "exclude", "included": "excluded", "relevant": "irrelevant", "yes": "no", "1": "0"}


def with_finding_classes(db: Connection, layout: Layout) -> Layout:
    """Once the first labels are in, see to it that there is the class to find, and one for the other rows."""
    if layout.find is None:
        return layout
    classes = Classes(db)
    if len(classes.names) > 1 and not classes.find(layout.find):
        raise unknown("class", layout.find, classes.names)
    if not classes.find(layout.find):
        classes.add(layout.find)
    if len(classes.names) == 1:
        classes.add(OPPOSITES.get(class_key(layout.find), "other"))
    return replace(layout, find=classes.require(layout.find))


def finding_progress(state: ProjectState) -> "FindingProgress | None":
    """None unless the project finds a class. Rejected rows are no part of the pool."""
    layout, settings, rows = state.layout, state.settings, state.rows
    if layout.find is None:
        return None
    import numpy as np

    from metaal.objectives.finding_progress import FindingProgress
    from metaal.objectives.recall import Reading

    reading = Reading(
        relevant=np.array([rows.labels[row] == layout.find for row in state.reading_order], bool),
        asked=np.array(list(state.reading_order.values()), bool),
        n_unread=state.n_open + len(rows.pending),
        # Like a skipped row, a disputed one may be relevant however far down the ranking the rest are.
        n_skipped=len(rows.skipped) + len(rows.disputed),
    )
    return FindingProgress(reading, layout.find, settings.recall, settings.stop, len(rows.pending))
