"""Tables about a project's answers: their history, the disagreements and the likely mistakes."""

import pandas as pd

from metaal.project.base import ProjectBase
from metaal.project.exchange.batches import batch
from metaal.project.exchange.columns import label_cells, with_predictions
from metaal.project.mistakes import likely_mistakes
from metaal.project.store import history
from metaal.project.store.state import rows_that_are


def mistaken_rows(project: ProjectBase) -> pd.DataFrame:
    """The likely mistakes as a batch, with the labels that they have."""
    found = likely_mistakes(project)
    frame = batch(project.table, project.layout, [it.row for it in found])
    frame[project.layout.label_heading] = label_cells([it.label for it in found])
    return with_predictions(
        frame, label_cells([it.suggested for it in found]), [it.confidence for it in found]
    )


def disputed_rows(project: ProjectBase) -> pd.DataFrame:
    with project.database.reading() as db:
        standings = history.standings(db, rows_that_are(db, "disputed"))
    ids = project.table.ids(list(standings))
    opinions = [
        (id, it.who, it.state, it.label)
        for id, row in zip(ids, standings.values(), strict=True)
        for it in row.deciding
    ]
    return pd.DataFrame(opinions, columns=["id", "who", "state", "label"])


def history_rows(project: ProjectBase) -> pd.DataFrame:
    with project.database.reading() as db:
        events = history.everything(db)
    return pd.DataFrame(events, columns=history.COLUMNS).astype({"undone": bool})
